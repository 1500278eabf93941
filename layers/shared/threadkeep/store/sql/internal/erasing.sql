-- Detaches an erased scope, and tells which imported records its erasure covers.

-- Detaches the scope from its name, so that nothing can read it from here on; clear_erased then deletes its rows.
create or replace function detach_scope(p_scope jsonb, p_at timestamptz) returns json
language plpgsql set enable_seqscan = off as $$
declare
    s scopes := open_scope(p_scope, 'infinity');
begin
    -- A request that was accepted while this one waited for the lock has read what is now erased.
    perform add_tombstones(array[s.digest], p_at + (clock_timestamp() - statement_timestamp()));
    update tombstones set shared = s.shared, learn = s.learn where digest = s.digest;
    delete from people where scope_id = s.id;
    -- The hash stands in for the name, so that a repeated erasure finds what an earlier one has yet to clear.
    update scopes set digest = null, tenant = null, name = encode(s.digest, 'hex'), last_failure = null where id = s.id;
    return json_build_object(
        'uncleared', array(select id from scopes where tenant is null and name = encode(s.digest, 'hex') order by id desc),
        'scope_id', s.id, 'purge', require_purge(s), 'messages', s.message_count,
        'memories', (select count(*) from memories where scope_id = s.id));
end $$;

-- The key in `erasures` for a row that was dated later than its erasure.
create or replace function erased_date_digest(p_scope bytea, p_created_at timestamptz) returns bytea
language sql stable as $$ select tombstone_for(p_scope, 'date', microseconds(p_created_at)::text) $$;

-- Whether an erasure at p_erased_at covers a record. `said_at` is its earliest date; without one, it may be as old.
create or replace function erasure_covers(
    p_scope bytea, p_erased_at timestamptz, p_exported_at timestamptz, p_record jsonb
) returns boolean language sql stable as $$
    select p_record->>'said_at' is null
        or least((p_record->>'said_at')::timestamptz, p_exported_at) <= p_erased_at
        or exists (select from erasures where digest = erased_date_digest(p_scope, (p_record->>'created_at')::timestamptz))
$$;
