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
