-- How many messages the window has. It grows while extraction has not caught up.
create or replace function window_size(p_scope_id bigint, p_thread_id bigint) returns integer
language plpgsql stable as $$
begin
    return (
        select greatest({{limits.WINDOW_MESSAGES}}, count(*)) from (
            select from backlog
            where state in ('waiting', 'due') and scope_id = p_scope_id and thread_id = p_thread_id
            limit {{limits.LONGEST_WINDOW}}
        ) unextracted);
end $$;

-- Newest first. Sorting is off here and below, or a plan made for the usual short thread would read all of a long one.
create or replace function window_seqs(p_scope_id bigint, p_thread_id bigint) returns bigint[]
language plpgsql stable set enable_sort = off as $$
declare
    v_size integer;
begin
    if p_thread_id is null then
        return '{}';
    end if;
    v_size := window_size(p_scope_id, p_thread_id);
    return array(
        select seq from messages where thread_id = p_thread_id and not command and not forgotten
        order by place desc, seq desc limit v_size);
end $$;

-- What the cache holds. The longest messages are cut here, one character past what prompts show of them.
create or replace function snapshot(s scopes, p_window bigint[]) returns json
language plpgsql stable as $$
declare
    v_window json;
begin
    if p_window <> '{}' then
        select json_agg(message_json(m, t.name, left(m.content, {{limits.WINDOW_MESSAGE_BYTES}} + 1))
                        order by m.place, m.seq) into v_window
        from messages m join threads t on t.id = m.thread_id where m.scope_id = s.id and m.seq = any(p_window);
    end if;
    return json_build_object(
        'version', coalesce(s.version, 0), 'shared', coalesce(s.shared, false),
        'profile', profile(s.id, coalesce(s.shared, true)), 'window', coalesce(v_window, '[]'),
        'people', coalesce(people_in(s.id), '{}'));
end $$;

-- The window's messages that a prompt may cut, given the limits of `window_limits` in prompts/reply.py. Each is sure
-- to get `share` bytes. `shown_chars` holds, by seq, how many characters that is at least. Messages that were not
-- learned have no passages to search, so `unlearned` holds their whole text, by id.
create or replace function window_cuts(
    p_scope_id bigint, p_window bigint[], p_limits jsonb, out share integer, out shown_chars jsonb, out unlearned json
) language plpgsql stable as $$
declare
    v_most constant integer := p_limits->>'most';
    v_room constant integer := p_limits->>'room';
    v_longest integer;
    v_kept integer;
begin
    select case when sum(least(bytes, v_most)) > v_room
                then least(v_most, greatest((p_limits->>'least')::integer, v_room / count(*))) else v_most end,
           max(bytes)
    into share, v_longest
    from unnest(p_window) wanted, lateral (
        select octet_length(content) from messages where scope_id = p_scope_id and seq = wanted limit 1) m (bytes);
    if v_longest > share then
        v_kept := share - (p_limits->>'mark')::integer;
        select jsonb_object_agg(seq, greatest(v_kept / 4, 2 * v_kept - octet_length(left(content, v_kept)))),
               json_object_agg(id, content) filter (where not learn)
        into shown_chars, unlearned
        from unnest(p_window) wanted,
             lateral (select * from messages where scope_id = p_scope_id and seq = wanted limit 1) m
        where octet_length(content) > share;
    end if;
end $$;
