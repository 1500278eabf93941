-- Detaches the scope from its name, so that nothing can read it from here on; clear_erased then deletes its rows.
create or replace function detach_scope(p_scope jsonb, p_at timestamptz) returns json
language plpgsql set enable_seqscan = off as $$
declare
    s scopes := open_scope(p_scope, 'infinity');
begin
    -- A request that was accepted while this one waited for the lock has read what is now erased.
    perform bury(array[s.digest], p_at + (clock_timestamp() - statement_timestamp()));
    update tombstones set shared = s.shared, learn = s.learn where digest = s.digest;
    -- The hash stands in for the name, so that a repeated erasure finds what an earlier one has yet to clear.
    update scopes set digest = null, tenant = null, name = encode(s.digest, 'hex'), last_failure = null where id = s.id;
    return json_build_object(
        'uncleared', array(select id from scopes where tenant is null and name = encode(s.digest, 'hex') order by id desc),
        'scope_id', s.id, 'purge', require_purge(s), 'messages', s.message_count,
        'memories', (select count(*) from memories where scope_id = s.id));
end $$;

create or replace function erased_date(p_scope bytea, p_created_at timestamptz) returns bytea
language sql stable as $$ select tombstone_for(p_scope, 'date', microseconds(p_created_at)::text) $$;

-- Erases a scope at someone's wish, and records that for good, so that no import refills it.
create or replace function erase_scope(p_scope jsonb, p_at timestamptz) returns json
language plpgsql set enable_seqscan = off as $$
declare
    v_digest bytea := decode(p_scope->>'digest', 'hex');
    v_result json := detach_scope(p_scope, p_at);
    v_scope_id bigint := v_result->>'scope_id';
    v_at timestamptz := (select buried_at from tombstones where digest = v_digest);
begin
    insert into erasures
    select v_digest, v_at
    union
    -- A wrong clock or time zone dates things ahead, and they must not pass for what was said since.
    select erased_date(v_digest, created_at), v_at from (
        select created_at from messages where scope_id = v_scope_id
        union all select created_at from memories where scope_id = v_scope_id
        union all select created_at from removals where scope_id = v_scope_id
    ) dated where created_at > v_at
    on conflict (digest) do update set erased_at = greatest(erasures.erased_at, excluded.erased_at);
    return v_result;
end $$;

-- Whether an erasure at p_erased_at covers a record. `said_at` is its earliest date; without one, it may be as old.
create or replace function erasure_covers(
    p_scope bytea, p_erased_at timestamptz, p_exported_at timestamptz, p_record jsonb
) returns boolean language sql stable as $$
    select p_record->>'said_at' is null
        or least((p_record->>'said_at')::timestamptz, p_exported_at) <= p_erased_at
        or exists (select from erasures where digest = erased_date(p_scope, (p_record->>'created_at')::timestamptz))
$$;

-- Deletes a bounded part of an erased scope, newest first, and says whether all of it is gone.
create or replace function clear_erased(p_scope_id bigint) returns boolean
language plpgsql set enable_seqscan = off as $$
declare
    v_last bigint;
    v_first bigint;
begin
    select last_seq into v_last from scopes where id = p_scope_id and digest is null for update;
    if not found then
        return true;
    end if;
    v_first := greatest(1, v_last - 4999);
    perform drop_passages(p_scope_id, array(select generate_series(v_first, v_last)));
    delete from memories where scope_id = p_scope_id and seq >= v_first;
    delete from messages where scope_id = p_scope_id and seq >= v_first;
    if v_first = 1 then
        delete from scopes where id = p_scope_id;
        return true;
    end if;
    update scopes set last_seq = v_first - 1 where id = p_scope_id;
    return false;
end $$;
