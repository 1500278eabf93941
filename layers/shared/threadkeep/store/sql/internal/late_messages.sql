-- Keeps what was forgotten from coming back in a message that was on its way, or in an answer. The caller holds the
-- scope's lock.

-- Hides those of a turn's messages, just stored from seq p_first on, that may repeat something forgotten. Within an
-- hour of a forget it answers `hidden`: whether any had one of the forgotten words.
create or replace function hide_repeats_of_forgotten(s scopes, p_turn jsonb, p_new jsonb, p_first bigint) returns jsonb
language plpgsql as $$
declare
    v_accepted_at timestamptz := p_turn->>'accepted_at';
    v_count integer := jsonb_array_length(p_new);
    v_result jsonb := '{}';
begin
    -- An answer that was being written during a forget may repeat what is gone, and no list has offered it.
    if p_turn->>'answered_from' is not null
        and coalesce(nullif((p_turn->>'answered_from')::bigint, 0), microseconds(v_accepted_at)) < s.forgot_version
        and p_new->-1->>'role' = 'assistant'
    then
        perform hide_messages(s.id, array[p_first + v_count - 1]);
    end if;
    if s.forgot_version > microseconds(v_accepted_at - interval '1 hour')
        and not (p_turn->>'command')::boolean and not (p_turn->>'held')::boolean
    then
        v_result := jsonb_build_object('hidden', hide_forgotten_words(s, p_new, p_first, v_accepted_at));
    end if;
    if s.forgot_version > microseconds(v_accepted_at) and p_new @? '$[*].quoted_ids[*]' then
        perform drop_quotes_of(s.id, array(
            select id #>> '{}' from jsonb_path_query(p_new, '$[*].quoted_ids[*]') id
            where has_tombstone_since(tombstone_for(s.digest, 'message', id #>> '{}'), v_accepted_at)), 'infinity');
    end if;
    if p_new->0->>'role' = 'assistant' then
        perform hide_late_answer(s, p_turn->>'thread', p_first, v_count);
    end if;
    return v_result;
end $$;

-- Hides those of a turn's messages, just stored, that hold a rare word of a matter that was forgotten: a user's message
-- that was accepted before the forget, and an answer within an hour after it, unless a user has used the word again.
-- One that came with a `remainder` still has that extracted.
create or replace function hide_forgotten_words(s scopes, p_messages jsonb, p_first bigint, p_accepted_at timestamptz)
returns boolean language plpgsql as $$
declare
    v_use record;
    v_hidden bigint[];
    v_unextracted backlog[];
begin
    for v_use in
        select p_first + n - 1 as seq, message->>'role' as role, term::text, t.buried_at
        from jsonb_array_elements(p_messages) with ordinality new (message, n),
             unnest(terms_given(message) || trace_terms_given(message)) term,
             lateral (select * from tombstones where digest = tombstone_for(s.digest, 'word', term::text) limit 1) t
        where t.buried_at > p_accepted_at - interval '1 hour' order by n
    loop
        if v_use.role = 'user' and v_use.buried_at < p_accepted_at then
            perform add_tombstones(array[tombstone_for(s.digest, 'word used again', v_use.term)], p_accepted_at);
        elsif not has_tombstone_since(tombstone_for(s.digest, 'word used again', v_use.term), v_use.buried_at) then
            v_hidden := v_hidden || v_use.seq;
        end if;
    end loop;
    if v_hidden is not null then
        v_unextracted := array(
            select jsonb_populate_record(b, jsonb_build_object('remainder', rest))
            from backlog b, lateral (select p_messages->(b.seq - p_first)::integer->>'remainder') given (rest)
            where scope_id = s.id and seq = any(v_hidden) and rest is not null);
        perform hide_messages(s.id, v_hidden);
        insert into backlog select * from unnest(v_unextracted);
    end if;
    return v_hidden is not null;
end $$;

-- Leaves a tombstone for each thread in which one of these messages has no answer yet. A bot with its own model may be
-- writing its answer to one of these messages right now. The tombstone is dated like the thread's last message, so it
-- lapses as soon as another comes.
create or replace function mark_unanswered(s scopes, p_seqs bigint[]) returns void
language plpgsql as $$
begin
    perform add_tombstones(array[tombstone_for(s.digest, 'question', t.name)],
                           to_timestamp((select max(place) from messages where thread_id = t.id) / 1e6))
    from threads t
    where t.id = any(array(
        select thread_id from messages
        where scope_id = s.id and seq = any(p_seqs) and role = 'user' and not command
          and answers_to(s.id, array[seq]) = '{}'));
end $$;

-- Hides an answer to a message that was removed while the answer was being written. For a turn, just stored, that
-- opens with the bot's messages.
create or replace function hide_late_answer(s scopes, p_thread text, p_first bigint, p_count integer) returns void
language plpgsql set enable_sort = off as $$
declare
    v_place_before bigint := (
        select earlier.place from messages first, lateral (
            select place from messages
            where thread_id = first.thread_id and (place, seq) < (first.place, first.seq) and not command
            order by place desc, seq desc limit 1
        ) earlier
        where first.scope_id = s.id and first.seq = p_first);
    v_erased_at timestamptz := (select buried_at from tombstones where digest = s.digest);
begin
    if has_tombstone_since(tombstone_for(s.digest, 'question', p_thread),
                           greatest(to_timestamp(v_place_before / 1e6), v_erased_at, 'epoch'))
    then
        perform hide_messages(s.id, array(select generate_series(p_first, coalesce(
            (select min(seq) from messages where scope_id = s.id and seq > p_first and role = 'user'),
            p_first + p_count) - 1)));
    end if;
end $$;
