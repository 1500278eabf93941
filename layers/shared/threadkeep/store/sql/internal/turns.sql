-- The one way in for messages: store_turn, and then its steps in order. The caller holds the scope's lock.

-- Stores a turn's new messages. p_turn is a `Turn`, with the passages of each message. Returns `conflicts`, the ids
-- that other messages already have, or else how many were `stored` and what work that leaves.
create or replace function store_turn(s scopes, p_turn jsonb) returns jsonb
language plpgsql set enable_seqscan = off as $$
declare
    v_learn boolean := coalesce((p_turn->>'learn')::boolean, s.learn, not s.shared)
        and not (p_turn->>'command')::boolean;
    v_thread_id bigint := (select id from threads where scope_id = s.id and name = p_turn->>'thread');
    v_repeated messages := repeated_question(s, v_thread_id, p_turn);
    v_given record := compare_with_stored(s, v_thread_id, without_question(p_turn, v_repeated));
    v_new jsonb := v_given.new_messages;
    v_has_offer boolean := p_turn->>'offer' is not null;
    v_first bigint;
    v_result jsonb;
begin
    if v_given.conflicts is not null then
        return jsonb_build_object('conflicts', v_given.conflicts);
    end if;
    if v_given.is_repeat and (p_turn->>'late')::boolean then
        perform move_to_accepted_time(s.id, p_turn);
    end if;
    if p_turn->>'position' is not null and p_turn->'messages'->-1->>'trace' is not null then
        perform hold_trace(s, coalesce(v_repeated.id, p_turn->'messages'->0->>'id'), p_turn);
    end if;
    if v_new = '[]' then
        if v_has_offer then  -- A repeated "forget …" shows a fresh list, and the numbers must mean what was last shown.
            perform open_offer(v_thread_id, p_turn);
        end if;
        return jsonb_build_object('scope_id', s.id, 'stored', 0, 'work', false);
    end if;

    v_thread_id := touch_thread(s.id, v_thread_id, p_turn->>'thread');
    v_first := insert_messages(s, v_thread_id, p_turn, v_new, v_learn);
    if v_new @? '$[*].author_name' then
        perform name_author(s.id, m, (m->>'created_at')::timestamptz)
        from jsonb_array_elements(v_new) m where m ? 'author_name';
    end if;
    perform close_authors_offers(v_thread_id, p_turn, v_new);
    if v_has_offer then
        perform open_offer(v_thread_id, p_turn);
    end if;
    v_result := jsonb_build_object(
        'scope_id', s.id, 'stored', jsonb_array_length(v_new) - coalesce(cardinality(v_given.deleted_ids), 0),
        'work', v_learn);
    if v_learn then
        v_result := v_result || start_learning(s.id, v_thread_id, v_new, v_first, (p_turn->>'held')::boolean);
    end if;
    v_result := v_result || hide_repeats_of_forgotten(s, p_turn, v_new, v_first);
    if v_repeated.seq is not null then
        perform choose_answer(v_repeated, v_first, p_turn->'position'->>'follows');
    end if;
    if v_given.deleted_ids is not null then
        perform delete_messages(s, array(
            select seq from messages where scope_id = s.id and id = any(v_given.deleted_ids)));
    end if;
    return v_result;
end $$;

-- Finds which of a turn's messages are new. `conflicts` are ids that are stored with another thread, role or content.
-- `deleted_ids` were deleted while the turn was on its way: storing and then deleting them also hides their answers.
create or replace function compare_with_stored(
    s scopes, p_thread_id bigint, p_turn jsonb,
    out new_messages jsonb, out is_repeat boolean, out conflicts jsonb, out deleted_ids text[]
) language plpgsql set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_accepted_at timestamptz := p_turn->>'accepted_at';
begin
    with given as (
        select g.message, g.n, m.seq is not null as known,
               m.seq is not null and not ((g.message->>'is_answer')::boolean and m.role = 'assistant')
                   and (m.thread_id, m.role, m.content)
                       is distinct from (p_thread_id, g.message->>'role', g.message->>'content') as differs,
               has_tombstone_since(tombstone_for(s.digest, 'message', g.message->>'id'), v_accepted_at) as deleted
        from jsonb_array_elements(p_turn->'messages') with ordinality g (message, n)
        left join lateral (select * from messages where scope_id = s.id and id = g.message->>'id' limit 1) m on true
    )
    select jsonb_agg(message->'id') filter (where differs and not deleted), bool_or(known),
           array_agg(message->>'id') filter (where deleted),
           coalesce(jsonb_agg(message order by n) filter (where not known), '[]')
    into conflicts, is_repeat, deleted_ids, new_messages from given;

    if deleted_ids is not null then
        -- Our answer to a deleted message may repeat it.
        deleted_ids := deleted_ids || array(
            select m->>'id' from jsonb_array_elements(new_messages) m where (m->>'is_answer')::boolean);
        if is_repeat then  -- A turn that was stored before just leaves them out.
            new_messages := (
                select coalesce(jsonb_agg(m order by n), '[]')
                from jsonb_array_elements(new_messages) with ordinality new (m, n) where m->>'id' <> all(deleted_ids));
            deleted_ids := null;
        end if;
    end if;
end $$;

-- Moves a turn's stored messages back in history to when it was accepted. The write that its caller gave up on, or
-- the caller's retry, may have come through after later turns.
create or replace function move_to_accepted_time(p_scope_id bigint, p_turn jsonb) returns void
language plpgsql as $$
declare
    v_place bigint := microseconds((p_turn->>'accepted_at')::timestamptz);
begin
    update messages set place = v_place
    where scope_id = p_scope_id and place > v_place
      and id = any(array(select m->>'id' from jsonb_array_elements(p_turn->'messages') m));
end $$;

-- A stored question holds its tool loop's trace until an answer takes that over. A step that arrives after the answer,
-- or after a forget that it could not know of, leaves none.
create or replace function hold_trace(s scopes, p_question_id text, p_turn jsonb) returns void
language plpgsql as $$
declare
    v_last jsonb := p_turn->'messages'->-1;
begin
    if v_last->>'role' = 'assistant' then
        update messages set trace = null, trace_terms = null
        where scope_id = s.id and id = p_question_id and trace is not null;
    elsif s.forgot_version <= coalesce(nullif((p_turn->>'answered_from')::bigint, 0),
                                       microseconds((p_turn->>'accepted_at')::timestamptz)) then
        update messages set trace = v_last->>'trace', trace_terms = trace_terms_given(v_last)
        where scope_id = s.id and id = p_question_id and not forgotten and answers_to(s.id, array[seq]) = '{}';
    end if;
end $$;

-- Records that a thread was written to, and returns its id. Creates it if p_thread_id is null.
create or replace function touch_thread(p_scope_id bigint, p_thread_id bigint, p_name text) returns bigint
language plpgsql as $$
begin
    if p_thread_id is null then
        insert into threads (scope_id, name) values (p_scope_id, p_name) returning id into p_thread_id;
    else
        update threads set last_stored_at = now() where id = p_thread_id;
    end if;
    return p_thread_id;
end $$;

-- Numbers and inserts the messages, and returns the first one's seq. They go last in history, unless the turn waited
-- on the queue. An imported one brings its own `accepted_at`. Without `plan_cache_mode`, here and in start_learning,
-- Postgres would plan the insert anew at every call.
create or replace function insert_messages(s scopes, p_thread_id bigint, p_turn jsonb, p_new jsonb, p_learn boolean)
returns bigint language plpgsql set plan_cache_mode = force_generic_plan as $$
declare
    v_count integer := jsonb_array_length(p_new);
    v_place bigint := microseconds((p_turn->>'accepted_at')::timestamptz);
    v_before bigint;
begin
    if not (p_turn->>'late')::boolean then
        v_place := greatest(v_place, s.last_place);
    end if;
    update scopes
    set last_seq = last_seq + v_count, message_count = message_count + v_count,
        last_place = greatest(last_place, v_place)
    where id = s.id returning last_seq - v_count into v_before;

    insert into messages (
        scope_id, seq, thread_id, place, created_at, learn, command, id, role, author, timezone, content, terms,
        trace, trace_terms, quoted_ids, follows)
    select s.id, v_before + n, p_thread_id, coalesce(microseconds((m->>'accepted_at')::timestamptz), v_place),
           (m->>'created_at')::timestamptz, p_learn and not m ? 'retells',
           (p_turn->>'command')::boolean, m->>'id', m->>'role', m->>'author',
           coalesce(m->>'timezone', p_turn->>'timezone'), m->>'content',
           case when not p_learn or m ? 'retells' then terms_given(m) end,
           m->>'trace', trace_terms_given(m),
           case when m ? 'quoted_ids' then array(select jsonb_array_elements_text(m->'quoted_ids')) end,
           case m->>'role' when 'user' then coalesce(m->>'follows', p_turn->'position'->>'follows') end
    from jsonb_array_elements(p_new) with ordinality new (m, n);
    return v_before + 1;
end $$;

-- Makes new messages searchable and puts them on the backlog, where with p_held they wait to be asked for. Says
-- whether the scope's embedding is `behind`, and whether an extraction is now `due`.
create or replace function start_learning(
    p_scope_id bigint, p_thread_id bigint, p_new jsonb, p_first bigint, p_held boolean
) returns jsonb language plpgsql set plan_cache_mode = force_generic_plan as $$
declare
    v_behind boolean := (
        select count(*) = 16 from (
            select from passages where scope_id = p_scope_id and indexed = any('{f,t}') and model = 0 limit 16
        ) unembedded);
begin
    perform index_passages(p_scope_id, (
        select jsonb_agg(jsonb_build_object('seq', p_first + n - 1, 'passages', m->'passages'))
        from jsonb_array_elements(p_new) with ordinality new (m, n) where not m ? 'retells'));
    insert into backlog (scope_id, seq, thread_id, state)
    select p_scope_id, seq, p_thread_id, case when p_held then 'held' else 'waiting' end::backlog_state
    from generate_series(p_first, p_first + jsonb_array_length(p_new) - 1) seq
    where not p_new->(seq - p_first)::integer ? 'retells';
    return jsonb_build_object('behind', v_behind, 'due', make_overflow_due(p_scope_id, p_thread_id));
end $$;

-- Once more messages wait than the longest window shows, makes all but a usual window of them due for extraction.
create or replace function make_overflow_due(p_scope_id bigint, p_thread_id bigint) returns boolean
language plpgsql as $$
declare
    v_waiting bigint[] := array(
        select seq from backlog where state = 'waiting' and scope_id = p_scope_id and thread_id = p_thread_id
        order by seq desc);
begin
    if cardinality(v_waiting) <= {{limits.LONGEST_WINDOW}} then
        return false;
    end if;
    update backlog set state = 'due', since = now()
    where scope_id = p_scope_id and seq = any(v_waiting[{{limits.WINDOW_MESSAGES}} + 1:]);
    return true;
end $$;
