-- Withdraws messages, with what rested on them alone. For an import, it also forgets memories with their sources.
create or replace function forget(p_scope bytea, p_memories jsonb, p_messages jsonb, p_at timestamptz) returns json
language plpgsql set enable_seqscan = off as $$
declare
    s scopes := lock_scope(p_scope);
    v_message_ids text[] := array(select jsonb_array_elements_text(p_messages));
    v_messages bigint[] := array(select seq from messages where scope_id = s.id and id = any(v_message_ids));
    v_memories bigint[] := array(
        select seq from memories
        where scope_id + 0 = s.id and id = any(array(select jsonb_array_elements_text(p_memories)::uuid)));
    v_versions bigint[] := versions_of(s.id, v_memories);
begin
    -- Also for a message that is not here: it may be waiting on the queue.
    perform bury(array(select tombstone_for(p_scope, 'message', unnest(v_message_ids))), p_at);
    if s.id is null then  -- The cache may hold the queued messages all the same.
        perform bury(array[tombstone_for(p_scope, 'forget', '')], now());
        s.digest := p_scope;
        s.version := microseconds(now());
        return json_build_object('count', 0, 'purge', require_purge(s));
    end if;
    perform hide_versions(s, v_versions, p_at);
    perform drop_memories(s.id, v_versions);
    perform delete_messages(s, v_messages);
    update scopes set forgot_version = version where id = s.id and (v_memories <> '{}' or v_message_ids <> '{}');
    return json_build_object('count', cardinality(v_memories) + cardinality(v_messages), 'purge', require_purge(s));
end $$;
