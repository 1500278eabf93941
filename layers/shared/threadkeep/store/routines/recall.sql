-- 12 messages, growing to 18 while extraction has not caught up.
create or replace function window_size(p_scope_id bigint, p_thread_id bigint) returns integer
language plpgsql stable as $$
begin
    return (
        select greatest(12, count(*)) from (
            select from backlog
            where state in ('waiting', 'due') and scope_id = p_scope_id and thread_id = p_thread_id limit 18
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
        select json_agg(message_json(m, t.name, left(m.content, 24001)) order by m.place, m.seq) into v_window
        from messages m join threads t on t.id = m.thread_id where m.scope_id = s.id and m.seq = any(p_window);
    end if;
    return json_build_object(
        'version', coalesce(s.version, 0), 'shared', coalesce(s.shared, false),
        'profile', profile(s.id, coalesce(s.shared, true)), 'window', coalesce(v_window, '[]'));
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

-- All that a recall or a reply reads, in one statement and so from one moment. The snapshot is null when the
-- caller's cached one is current.
create or replace function recall(
    p_scope bytea, p_also jsonb, p_thread text, p_known_version bigint, p_query jsonb, p_vector text, p_exchange jsonb
) returns json language plpgsql stable set enable_seqscan = off as $$
declare
    s scopes;
    v_window bigint[] := '{}';
    v_also bigint[] := '{}';
    v_also_profiles json := '[]';
    v_snapshot json;
    v_exchange json;
    v_share integer;
    v_shown_chars jsonb;
    v_unlearned json;
begin
    select * into s from scopes where digest = p_scope;
    if p_thread is not null then
        v_window := window_seqs(s.id, (select id from threads where scope_id = s.id and name = p_thread));
    end if;
    if v_window <> '{}' and p_query ? 'window' then
        select * into v_share, v_shown_chars, v_unlearned from window_cuts(s.id, v_window, p_query->'window');
    end if;
    -- The notes in a personal scope's profile must not keep the others from being candidates.
    p_query := p_query || jsonb_build_object(
        'shown_chars', v_shown_chars, 'notes_in_profile', case when not s.shared then 50 end);
    if p_also <> '[]' then
        select coalesce(array_agg(id order by n), '{}'), coalesce(json_agg(profile(id, true) order by n), '[]')
        into v_also, v_also_profiles
        from jsonb_array_elements_text(p_also) with ordinality also (hex, n)
        join scopes on digest = decode(hex, 'hex');
    end if;
    if (s.version = p_known_version) is not true then
        v_snapshot := snapshot(s, v_window);
    end if;
    if p_exchange is not null then
        v_exchange := exchange_state(p_scope, p_exchange);
    end if;
    return json_build_object(
        'snapshot', v_snapshot, 'also', v_also_profiles, 'exchange', v_exchange,
        'searched_beyond', v_share, 'unlearned', v_unlearned,
        'found', search(s.id, v_also, v_window, p_query, p_vector));
end $$;
