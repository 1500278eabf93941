-- Reads single messages.

create or replace function message_json(m messages, p_thread text, p_content text) returns json
language sql stable as $$
    select json_build_object(
        'id', m.id, 'role', m.role, 'content', p_content, 'author', m.author, 'created_at', m.created_at,
        'thread', p_thread, 'forgotten', m.forgotten, 'withdrawn', m.withdrawn, 'command', m.command,
        case when m.quoted_ids is null then 'trace' else 'quoted' end, m.trace)
$$;

-- The terms that came with a new message, by themselves or in its passages. Null if it came with neither.
create or replace function terms_given(p_message jsonb) returns integer[]
language sql immutable as $$
    select case when p_message ?| '{terms,passages}' then array(
        select distinct term::integer
        from jsonb_path_query(coalesce(p_message->'passages', p_message), '$[*].terms[*]') term) end
$$;

-- The terms of a new message's trace. Null if it has none.
create or replace function trace_terms_given(p_message jsonb) returns integer[]
language sql immutable as $$
    select translate(p_message->>'trace_terms', '[]', '{}')::integer[]
$$;

-- Takes their words from the messages that quote these, which need not be stored themselves, and hides the answers that
-- may repeat them.
create or replace function drop_quotes_of(p_scope_id bigint, p_ids text[], p_said_before timestamptz)
returns void language plpgsql set enable_seqscan = off as $$
declare
    v_seqs bigint[] := array(
        select seq from messages
        where scope_id = p_scope_id and quoted_ids is not null and quoted_ids && p_ids and created_at < p_said_before);
begin
    if v_seqs = '{}' then
        return;
    end if;
    update messages set trace = null, trace_terms = null, quoted_ids = null where scope_id = p_scope_id and seq = any(v_seqs);
    perform hide_messages(p_scope_id, answers_to(p_scope_id, v_seqs));
end $$;
