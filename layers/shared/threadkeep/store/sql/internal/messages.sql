-- The one way in for messages; the caller holds the scope's lock.
-- p_turn is a `Turn` of models.py, with the passages of each message.
create or replace function store_turn(s scopes, p_turn jsonb) returns jsonb
language plpgsql set enable_seqscan = off as $$
declare
    v_accepted_at timestamptz := p_turn->>'accepted_at';
    v_late boolean := p_turn->>'late';
    v_learn boolean := coalesce((p_turn->>'learn')::boolean, s.learn, not s.shared);
    v_command boolean := p_turn->>'command';
    v_held boolean := p_turn->>'held';
    v_place bigint := microseconds(v_accepted_at);
    v_thread_id bigint := (select id from threads where scope_id = s.id and name = p_turn->>'thread');
    v_conflicts jsonb;
    v_deleted text[];
    v_is_repeat boolean;
    v_new jsonb;
    v_count integer;
    v_result jsonb;
begin
    with given as (
        select g.message, g.n, m.seq is not null as known,
               m.seq is not null and not (g.message->>'is_answer')::boolean
                   and (m.thread_id, m.role, m.content)
                       is distinct from (v_thread_id, g.message->>'role', g.message->>'content') as conflicts,
               buried_since(tombstone_for(s.digest, 'message', g.message->>'id'), v_accepted_at) as deleted
        from jsonb_array_elements(p_turn->'messages') with ordinality g (message, n)
        left join lateral (select * from messages where scope_id = s.id and id = g.message->>'id' limit 1) m on true
    )
    select jsonb_agg(message->'id') filter (where conflicts and not deleted), bool_or(known),
           array_agg(message->>'id') filter (where deleted),
           coalesce(jsonb_agg(message order by n) filter (where not known), '[]')
    into v_conflicts, v_is_repeat, v_deleted, v_new from given;

    if v_conflicts is not null then
        return jsonb_build_object('conflicts', v_conflicts);
    end if;
    if v_deleted is not null then
        -- Our answer to a deleted message may repeat it.
        v_deleted := v_deleted || array(
            select m->>'id' from jsonb_array_elements(v_new) m where (m->>'is_answer')::boolean);
        -- A repeat leaves them out. Otherwise they are stored and deleted below, which also hides the answers to them.
        if v_is_repeat then
            v_new := (select coalesce(jsonb_agg(m order by n), '[]')
                      from jsonb_array_elements(v_new) with ordinality new (m, n) where m->>'id' <> all(v_deleted));
            v_deleted := null;
        end if;
    end if;
    if v_late and v_is_repeat then
        -- The write that its caller gave up on, or the caller's retry, came through after later turns.
        update messages set place = v_place
        where scope_id = s.id and place > v_place
          and id = any(array(select m->>'id' from jsonb_array_elements(p_turn->'messages') m));
    end if;
    v_count := jsonb_array_length(v_new);
    if v_count = 0 then
        -- A repeated "forget …" shows a fresh list, and the numbers must mean what was last shown.
        perform open_offer(v_thread_id, p_turn);
        return jsonb_build_object('scope_id', s.id, 'stored', 0, 'work', false);
    end if;

    if v_thread_id is null then
        insert into threads (scope_id, name) values (s.id, p_turn->>'thread') returning id into v_thread_id;
    else
        update threads set last_stored_at = now() where id = v_thread_id;
    end if;
    if not v_late then
        v_place := greatest(v_place, s.last_place);
    end if;
    update scopes
    set last_seq = last_seq + v_count, message_count = message_count + v_count,
        last_place = greatest(last_place, v_place)
    where id = s.id returning last_seq - v_count into s.last_seq;

    insert into messages (
        scope_id, seq, thread_id, place, created_at, learn, command, id, role, author, timezone, content, terms)
    select s.id, s.last_seq + n, v_thread_id, v_place, (m->>'created_at')::timestamptz, v_learn and not v_command,
           v_command, m->>'id', m->>'role', m->>'author', coalesce(m->>'timezone', p_turn->>'timezone'),
           m->>'content', case when v_command or not v_learn then terms_given(m) end
    from jsonb_array_elements(v_new) with ordinality new (m, n);

    -- Once a person has moved on, a later "2" must not delete anything.
    delete from offers
    where thread_id = v_thread_id and (not v_late or expires_at < v_accepted_at + interval '15 minutes') and author in (
        select coalesce(m->>'author', '') from jsonb_array_elements(v_new) m where m->>'role' = 'user');
    perform open_offer(v_thread_id, p_turn);

    v_result := jsonb_build_object(
        'scope_id', s.id, 'stored', v_count - coalesce(cardinality(v_deleted), 0), 'work', v_learn and not v_command);
    if v_learn and not v_command then
        v_result := v_result || jsonb_build_object('behind', (
            select count(*) = 16 from (
                select from passages where scope_id = s.id and indexed = any('{f,t}') and model = 0 limit 16
            ) unembedded));
        perform index_passages(s.id, (
            select jsonb_agg(jsonb_build_object('seq', s.last_seq + n, 'passages', m->'passages'))
            from jsonb_array_elements(v_new) with ordinality new (m, n)));
        insert into backlog (scope_id, seq, thread_id, state)
        select s.id, seq, v_thread_id, case when v_held then 'held' else 'waiting' end::backlog_state
        from generate_series(s.last_seq + 1, s.last_seq + v_count) seq;
        v_result := v_result || jsonb_build_object('due', release_overflow(s.id, v_thread_id));
    end if;

    -- An answer that was being written during a forget may repeat what is gone, and no list has offered it.
    if p_turn->>'answered_from' is not null
        and coalesce(nullif((p_turn->>'answered_from')::bigint, 0), microseconds(v_accepted_at)) < s.forgot_version
        and v_new->-1->>'role' = 'assistant'
    then
        perform hide_messages(s.id, array[s.last_seq + v_count]);
    end if;
    if s.forgot_version > microseconds(v_accepted_at - interval '1 hour') and not v_command and not v_held then
        v_result := v_result || jsonb_build_object(
            'hidden', hide_forgotten_words(s, v_new, s.last_seq + 1, v_accepted_at));
    end if;
    if v_new->0->>'role' = 'assistant' then
        perform hide_awaited_answer(s, p_turn->>'thread', s.last_seq + 1, v_count);
    end if;
    if v_deleted is not null then
        perform delete_messages(s, array(select seq from messages where scope_id = s.id and id = any(v_deleted)));
    end if;
    return v_result;
end $$;

-- The terms that came with a new message, by themselves or in its passages. Null if it came with neither.
create or replace function terms_given(p_message jsonb) returns integer[]
language sql immutable as $$
    select case when p_message ?| '{terms,passages}' then array(
        select distinct term::integer
        from jsonb_path_query(coalesce(p_message->'passages', p_message), '$[*].terms[*]') term) end
$$;

create or replace function open_offer(p_thread_id bigint, p_turn jsonb) returns void
language plpgsql as $$
begin
    if p_thread_id is not null and p_turn->>'offer' is not null then
        insert into offers
        values (p_thread_id, coalesce(p_turn->'messages'->0->>'author', ''), p_turn->'offer', now() + interval '15 minutes')
        on conflict (thread_id, author) do update set offer = excluded.offer, expires_at = excluded.expires_at;
    end if;
end $$;

-- Past 18 waiting messages, all but the newest 12 become due for extraction.
create or replace function release_overflow(p_scope_id bigint, p_thread_id bigint) returns boolean
language plpgsql as $$
declare
    v_waiting bigint[] := array(
        select seq from backlog where state = 'waiting' and scope_id = p_scope_id and thread_id = p_thread_id
        order by seq desc);
begin
    if cardinality(v_waiting) <= 18 then
        return false;
    end if;
    update backlog set state = 'due', since = now() where scope_id = p_scope_id and seq = any(v_waiting[13:]);
    return true;
end $$;

create or replace function message_json(m messages, p_thread text, p_content text) returns json
language sql stable as $$
    select json_build_object(
        'id', m.id, 'role', m.role, 'content', p_content, 'author', m.author, 'created_at', m.created_at,
        'thread', p_thread, 'forgotten', m.forgotten, 'command', m.command)
$$;
