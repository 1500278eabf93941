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

-- Deletes hidden messages. One that has other facts yet to teach is cut down to those, under a new id.
create or replace function delete_keeping_memories(s scopes, p_seqs bigint[], p_at timestamptz) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_teaching bigint[] := array(select seq from backlog where scope_id = s.id and seq = any(p_seqs));
begin
    update memories set standalone = true
    where scope_id = s.id and not standalone and seq = any(array(
        select memory_seq from memory_sources where scope_id = s.id and message_seq = any(p_seqs)));
    perform bury(array(
        select tombstone_for(s.digest, 'message', id) from messages where scope_id = s.id and seq = any(p_seqs)), p_at);
    perform record_removal(s.id, 'message', message_hash(id), created_at, p_at)
    from messages where scope_id = s.id and seq = any(v_teaching);
    -- As a chat platform's edit is named, so that withdrawing the message there takes this too.
    update messages m
    set id = left(id, 170) || '@rest' || seq, terms = null,
        content = (select remainder from backlog where scope_id = s.id and seq = m.seq)
    where scope_id = s.id and seq = any(v_teaching);
    perform drop_messages(s.id, array(select unnest(p_seqs) except select unnest(v_teaching)));
end $$;

-- Of these terms, the rare words of what was forgotten since that moment.
create or replace function words_forgotten_since(p_scope bytea, p_terms jsonb, p_at timestamptz) returns json
language plpgsql stable set enable_seqscan = off as $$
begin
    return (select coalesce(json_agg(term::integer), '[]') from jsonb_array_elements_text(p_terms) term
            where buried_since(tombstone_for(p_scope, 'word', term), p_at));
end $$;

-- Hides those of a turn's messages, just stored, that hold a rare word of a matter that was forgotten: a user's message
-- that was accepted before the forget, and an answer within an hour after it, unless a user has used the word again.
-- One that came with a `remainder` still has that extracted.
create or replace function hide_forgotten_words(s scopes, p_messages jsonb, p_first bigint, p_accepted_at timestamptz)
returns boolean language plpgsql as $$
declare
    v_use record;
    v_hidden bigint[];
    v_teaching backlog[];
begin
    for v_use in
        select p_first + n - 1 as seq, message->>'role' as role, term::text, t.buried_at
        from jsonb_array_elements(p_messages) with ordinality new (message, n), unnest(terms_given(message)) term,
             lateral (select * from tombstones where digest = tombstone_for(s.digest, 'word', term::text) limit 1) t
        where t.buried_at > p_accepted_at - interval '1 hour' order by n
    loop
        if v_use.role = 'user' and v_use.buried_at < p_accepted_at then
            perform bury(array[tombstone_for(s.digest, 'word used again', v_use.term)], p_accepted_at);
        elsif not buried_since(tombstone_for(s.digest, 'word used again', v_use.term), v_use.buried_at) then
            v_hidden := v_hidden || v_use.seq;
        end if;
    end loop;
    if v_hidden is not null then
        v_teaching := array(
            select jsonb_populate_record(b, jsonb_build_object('remainder', rest))
            from backlog b, lateral (select p_messages->(b.seq - p_first)::integer->>'remainder') given (rest)
            where scope_id = s.id and seq = any(v_hidden) and rest is not null);
        perform hide_messages(s.id, v_hidden);
        insert into backlog select * from unnest(v_teaching);
    end if;
    return v_hidden is not null;
end $$;
