-- Stores turns, and reads what must be known before answering one.

-- Stores a turn, and creates its scope if need be. With a known version, the caller wants to refill the cache. If
-- nothing else was written since that version, it can extend the window that it has; otherwise it gets a fresh
-- snapshot.
create or replace function append_turn(p_scope jsonb, p_turn jsonb, p_known_version bigint) returns jsonb
language plpgsql set enable_seqscan = off as $$
declare
    s scopes := open_scope(p_scope, (p_turn->>'accepted_at')::timestamptz);
    v_result jsonb;
    v_thread_id bigint;
    v_whole boolean;
begin
    perform refuse_if_thread_deleted(s, p_turn);
    v_result := store_turn(s, p_turn);
    if p_known_version is null or v_result ? 'conflicts' then
        return v_result;
    end if;
    v_thread_id := (select id from threads where scope_id = s.id and name = p_turn->>'thread');
    v_whole := (v_result->>'stored')::integer = jsonb_array_length(p_turn->'messages')
        and (v_result->>'hidden')::boolean is not true;
    if v_whole and s.previous_version = p_known_version and s.forgot_version <= p_known_version then
        return v_result || jsonb_build_object(
            'version', s.version, 'shared', s.shared, 'window_size', window_size(s.id, v_thread_id));
    end if;
    return v_result || jsonb_build_object(
        'snapshot', snapshot(s, window_seqs(s.id, v_thread_id)),
        -- Of two requests with one id, the answer stored first is the answer.
        'answer', (select content from messages where scope_id = s.id and id = p_turn->'messages'->-1->>'id'));
end $$;

-- What must be known before a message is answered: was it sent before, and does its author have a list open?
create or replace function exchange_state(p_scope bytea, p_exchange jsonb) returns json
language plpgsql stable set enable_seqscan = off as $$
begin
    return (
        select json_build_object(
            'shared', coalesce(s.shared, erased.shared, false),
            'learn', coalesce(s.learn, not s.shared, erased.learn, not erased.shared, true),
            'conflicts', m.seq is not null
                and (m.thread_id, m.role, m.content) is distinct from (t.id, 'user', p_exchange->>'content')
                or answer.role is not distinct from 'user',  -- Or a user's words would pass for our answer.
            'answer', case when m.seq is not null then answer.content end,
            'offer', (select offer from offers
                      where thread_id = t.id and author = coalesce(p_exchange->>'author', '') and expires_at > now()))
        from (select) one
        left join (select * from scopes where digest = p_scope limit 1) s on true
        left join lateral (select * from tombstones where digest = p_scope and s.id is null limit 1) erased on true
        left join threads t on t.scope_id = s.id and t.name = p_exchange->>'thread'
        left join messages m on m.scope_id = s.id and m.id = p_exchange->>'id'
        left join lateral (
            select role, content from messages where scope_id = s.id and id = p_exchange->>'answer_id' limit 1
        ) answer on true);
end $$;

-- Closes the list that "forget …" showed to this author.
create or replace function close_offer(p_scope bytea, p_thread text, p_author text) returns void
language plpgsql set enable_seqscan = off as $$
begin
    delete from offers o using threads t, scopes s
    where s.digest = p_scope and t.scope_id = s.id and t.name = p_thread and o.thread_id = t.id
      and o.author = coalesce(p_author, '');
end $$;
