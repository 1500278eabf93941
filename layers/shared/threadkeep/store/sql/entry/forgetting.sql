-- Forgets messages, memories and topics.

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
    perform add_tombstones(array(select tombstone_for(p_scope, 'message', unnest(v_message_ids))), p_at);
    if s.id is null then
        return json_build_object('count', 0, 'purge', forget_in_unknown_scope(p_scope));
    end if;
    perform hide_sources(s, v_versions, p_at);
    perform drop_memories(s.id, v_versions);
    perform delete_messages(s, v_messages);
    perform drop_quotes_of(s.id, v_message_ids, 'infinity');
    update scopes set forgot_version = version where id = s.id and (v_memories <> '{}' or v_message_ids <> '{}');
    return json_build_object('count', cardinality(v_memories) + cardinality(v_messages), 'purge', require_purge(s));
end $$;

-- Takes one topic out of a scope, and nothing else: p_plan lists its memories, messages, quotes and rare words. With
-- p_delete the messages are deleted, and otherwise hidden. Unless p_anyway, a plan made before the scope's memories
-- last changed is refused: null.
create or replace function forget_matter(p_scope bytea, p_plan jsonb, p_delete boolean, p_anyway boolean, p_at timestamptz)
returns bigint language plpgsql set enable_seqscan = off as $$
declare
    s scopes := lock_scope(p_scope);
    v_memories bigint[] := array(select jsonb_array_elements_text(p_plan->'memories')::bigint);
    v_messages bigint[] := array(select jsonb_array_elements_text(p_plan->'messages')::bigint) || sources_of(s.id, v_memories);
    v_unextracted backlog[] := array(
        select jsonb_populate_record(b, jsonb_build_object('remainder', value, 'done_chars', 0))
        from jsonb_each_text(p_plan->'remainders'),
             lateral (select * from backlog where scope_id = s.id and seq = key::bigint limit 1) b);
begin
    if s.id is null then  -- It was erased meanwhile.
        return 0;
    elsif s.memories_version <> (p_plan->>'memories_version')::bigint and not p_anyway then
        return null;
    end if;
    perform mark_unanswered(s, v_messages);
    v_messages := v_messages || answers_to(s.id, v_messages);
    perform hide_sources(s, v_memories, p_at);
    -- An answer that came since the plan was made may repeat the matter.
    perform hide_messages(s.id, v_messages || array(
        select seq from messages
        where scope_id = s.id and seq > (p_plan->>'last_seq')::bigint and role = 'assistant' and not command));
    insert into backlog select * from unnest(v_unextracted) on conflict do nothing;
    perform drop_memories(s.id, v_memories);
    update memory_sources link set quote = null
    from jsonb_to_recordset(p_plan->'quotes') quoted (memory bigint, message bigint)
    where link.scope_id = s.id and link.memory_seq = quoted.memory and link.message_seq = quoted.message;
    -- A tool may have told the matter before anyone spoke of it. Then its trace goes, and the answer stays.
    update messages set trace = null, trace_terms = null
    where scope_id = s.id and trace is not null and trace_terms && translate(p_plan->>'words', '[]', '{}')::integer[];
    perform add_tombstones(array(select tombstone_for(s.digest, 'word', jsonb_array_elements_text(p_plan->'words'))), p_at);
    if p_delete then
        perform delete_keeping_memories(s, v_messages, p_at);
    end if;
    update scopes set forgot_version = version where id = s.id;
    return require_purge(s);
end $$;

-- Of these terms, the rare words of what was forgotten since that moment.
create or replace function words_forgotten_since(p_scope bytea, p_terms jsonb, p_at timestamptz) returns json
language plpgsql stable set enable_seqscan = off as $$
begin
    return (select coalesce(json_agg(term::integer), '[]') from jsonb_array_elements_text(p_terms) term
            where has_tombstone_since(tombstone_for(p_scope, 'word', term), p_at));
end $$;
