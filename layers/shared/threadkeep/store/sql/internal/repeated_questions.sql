-- Stores a user's message once when an OpenAI client sends it for several answers: to regenerate one, or to a second
-- agent, such as a guardrail. Steps of store_turn, for a turn that has a `position`.

-- Whether an answer is JSON for a program, and not words for a person.
create or replace function is_data(p_answer text) returns boolean
language sql immutable as $$ select left(p_answer, 100) ~ '^\s*(```(json)?\s*)?\{\s*"' $$;

-- The answers to a message that prompts show.
create or replace function shown_answers(asked messages) returns setof messages
language sql stable as $$
    select * from messages
    where scope_id = asked.scope_id and seq = any(answers_to(asked.scope_id, array[asked.seq])) and not forgotten
$$;

-- The stored message that a turn repeats, or nulls. That is the one it names, or else the thread's last, if a moment
-- ago the same words got data where they now get words, or the reverse. Agents run side by side, so only the holder of
-- the scope's lock can tell.
create or replace function repeated_question(s scopes, p_thread_id bigint, p_turn jsonb) returns messages
language plpgsql stable set enable_sort = off as $$
declare
    v_position jsonb := p_turn->'position';
    v_asked jsonb := p_turn->'messages'->0;
    v_last jsonb := p_turn->'messages'->-1;
    v_is_data boolean := case v_last->>'role' when 'assistant' then is_data(v_last->>'content')
                                              else (v_position->>'wants_data')::boolean end;
    m messages;
begin
    if p_turn->>'position' is null or (p_turn->>'command')::boolean then
        return m;
    elsif v_position->>'repeats' is not null then
        select * into m from messages where scope_id = s.id and id = v_position->>'repeats';
        m.id := v_position->>'repeats';  -- Also if it was deleted meanwhile, so that it is not stored anew.
        return m;
    end if;
    select * into m from (
        select * from messages where thread_id = p_thread_id and role = 'user' and not command and not withdrawn
        order by place desc, seq desc limit 1
    ) latest
    where content = v_asked->>'content' and author is not distinct from v_asked->>'author' and not forgotten
      and id is distinct from v_position->>'follows' and (v_last = v_asked or v_last->>'role' = 'assistant')
      and created_at > (p_turn->>'accepted_at')::timestamptz - interval '5 minutes'
      and coalesce(
          (select bool_or(is_data(answer.content)) from shown_answers(latest) answer) <> v_is_data,
          -- It has no answer yet. While Postgres was down, a tool loop's last step could not learn the id of its first.
          id <> v_asked->>'id' and (v_is_data or (v_position->>'awaits_tools')::boolean));
    return m;
end $$;

-- What is left to store of a turn that repeats this message: its answer, unless the message is hidden or gone.
create or replace function without_question(p_turn jsonb, asked messages) returns jsonb
language sql stable as $$
    select case when asked.id is null then p_turn else jsonb_set(p_turn, '{messages}', (
        -- Two agents that took up one open message have the same id for their answers.
        select coalesce(jsonb_agg(case when asked.id = p_turn->'messages'->0->>'id'
                                       then m || jsonb_build_object('id', (m->>'id') || '~2') else m end), '[]')
        from jsonb_array_elements(p_turn->'messages') m where m->>'role' = 'assistant' and not asked.forgotten)) end
$$;

-- Puts a further answer, just stored, with its question, and leaves one answer shown: the new, unless it is data and the
-- old is not.
create or replace function choose_answer(asked messages, p_new bigint, p_follows text) returns void
language plpgsql as $$
declare
    v_is_data boolean := (select is_data(content) from messages where scope_id = asked.scope_id and seq = p_new);
begin
    update messages set place = asked.place where scope_id = asked.scope_id and seq = p_new;
    update messages set follows = p_follows where scope_id = asked.scope_id and seq = asked.seq and follows is null;
    perform withdraw_messages(asked.scope_id, case
        when v_is_data and exists (select from shown_answers(asked) where not is_data(content)) then array[p_new]
        else array(select seq from shown_answers(asked) where seq <> p_new) end);
end $$;
