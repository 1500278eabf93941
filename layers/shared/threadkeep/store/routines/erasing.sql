-- Detaches the scope from its name, so that nothing can read it from here on; clear_erased then deletes its rows.
create or replace function erase_scope(p_scope jsonb, p_at timestamptz) returns json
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
