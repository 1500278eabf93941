-- Erases a whole scope: first its name, at once, and then its rows, in parts.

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
    select erased_date_digest(v_digest, created_at), v_at from (
        select created_at from messages where scope_id = v_scope_id
        union all select created_at from memories where scope_id = v_scope_id
        union all select created_at from removals where scope_id = v_scope_id
    ) dated where created_at > v_at
    on conflict (digest) do update set erased_at = greatest(erasures.erased_at, excluded.erased_at);
    return v_result;
end $$;

-- Deletes a bounded part of an erased scope, newest first, and says whether all of it is gone. Of a scope in use, it
-- deletes a part of the deleted threads.
create or replace function clear_erased(p_scope_id bigint) returns boolean
language plpgsql set enable_seqscan = off as $$
declare
    v_last bigint;
    v_first bigint;
begin
    select last_seq into v_last from scopes where id = p_scope_id and digest is null for update;
    if not found then
        return clear_deleted_threads(p_scope_id)->>'finished';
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

-- Whether someone had the scope erased, or a thread with one of these marks deleted, at or after this time.
create or replace function was_erased_since(p_scope bytea, p_thread_marks jsonb, p_at timestamptz) returns json
language plpgsql stable as $$
begin
    return to_json(exists (
        select from erasures where erased_at >= p_at and digest = any(p_scope || array(
            select tombstone_for(p_scope, 'chain', jsonb_array_elements_text(p_thread_marks))))));
end $$;
