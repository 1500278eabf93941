-- Takes a matter out of a scope, and nothing else. p_plan is a `Plan` of search/matter.py. With p_delete its messages are
-- deleted, and otherwise hidden. Unless p_anyway, a plan made before the scope's memories last changed is refused: null.
create or replace function forget_matter(p_scope bytea, p_plan jsonb, p_delete boolean, p_anyway boolean, p_at timestamptz)
returns bigint language plpgsql set enable_seqscan = off as $$
declare
    s scopes := lock_scope(p_scope);
    v_memories bigint[] := array(select jsonb_array_elements_text(p_plan->'memories')::bigint);
    v_messages bigint[] := array(select jsonb_array_elements_text(p_plan->'messages')::bigint) || sources_of(s.id, v_memories);
    v_teaching backlog[] := array(
        select jsonb_populate_record(b, jsonb_build_object('remainder', value, 'done_chars', 0))
        from jsonb_each_text(p_plan->'remainders'),
             lateral (select * from backlog where scope_id = s.id and seq = key::bigint limit 1) b);
begin
    if s.id is null then  -- It was erased meanwhile.
        return 0;
    elsif s.memories_version <> (p_plan->>'memories_version')::bigint and not p_anyway then
        return null;
    end if;
    perform await_answers(s, v_messages);
    v_messages := v_messages || answers_to(s.id, v_messages);
    perform hide_versions(s, v_memories, p_at);
    -- An answer that came since the plan was made may repeat the matter.
    perform hide_messages(s.id, v_messages || array(
        select seq from messages
        where scope_id = s.id and seq > (p_plan->>'last_seq')::bigint and role = 'assistant' and not command));
    insert into backlog select * from unnest(v_teaching) on conflict do nothing;
    perform drop_memories(s.id, v_memories);
    update memory_sources link set quote = null
    from jsonb_to_recordset(p_plan->'quotes') quoted (memory bigint, message bigint)
    where link.scope_id = s.id and link.memory_seq = quoted.memory and link.message_seq = quoted.message;
    perform bury(array(select tombstone_for(s.digest, 'word', jsonb_array_elements_text(p_plan->'words'))), p_at);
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
            where buried_since(tombstone_for(p_scope, 'word', term), p_at));
end $$;
