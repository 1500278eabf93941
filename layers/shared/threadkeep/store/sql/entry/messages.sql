-- With a known version, the caller wants to refill the cache. If nothing else was written since that version, it
-- can extend the window that it has; otherwise it gets a fresh snapshot.
create or replace function append_turn(p_scope jsonb, p_turn jsonb, p_known_version bigint) returns jsonb
language plpgsql set enable_seqscan = off as $$
declare
    s scopes := open_scope(p_scope, (p_turn->>'accepted_at')::timestamptz);
    v_result jsonb := store_turn(s, p_turn);
    v_thread_id bigint;
    v_whole boolean := (v_result->>'stored')::integer = jsonb_array_length(p_turn->'messages')
        and (v_result->>'hidden')::boolean is not true;
begin
    if p_known_version is null or v_result ? 'conflicts' then
        return v_result;
    end if;
    v_thread_id := (select id from threads where scope_id = s.id and name = p_turn->>'thread');
    if v_whole and s.previous_version = p_known_version and s.forgot_version <= p_known_version then
        return v_result || jsonb_build_object(
            'version', s.version, 'shared', s.shared, 'window_size', window_size(s.id, v_thread_id));
    end if;
    return v_result || jsonb_build_object(
        'snapshot', snapshot(s, window_seqs(s.id, v_thread_id)),
        -- Of two requests with one id, the answer stored first is the answer.
        'answer', (select content from messages where scope_id = s.id and id = p_turn->'messages'->-1->>'id'));
end $$;

-- Newest first. Rows past the page's share of Lambda's payload limit come back as null, which ends the page.
create or replace function list_messages(p_scope bytea, p_thread text, p_place bigint, p_seq bigint, p_limit integer)
returns json language plpgsql stable set enable_seqscan = off set enable_sort = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
    v_thread_id bigint := (select id from threads where scope_id = v_scope_id and name = p_thread);
    v_seqs bigint[];
begin
    if p_thread is null then
        v_seqs := array(select seq from messages where scope_id = v_scope_id and (place, seq) < (p_place, p_seq)
                        order by place desc, seq desc limit p_limit);
    else
        v_seqs := array(select seq from messages where thread_id = v_thread_id and (place, seq) < (p_place, p_seq)
                        order by place desc, seq desc limit p_limit);
    end if;
    return (
        select coalesce(json_agg(json_build_object(
            'position', array[(m).place, (m).seq],
            'row', case when bytes_before < 400000 then message_json(m, thread, (m).content) end) order by n), '[]')
        from (
            select m, n, t.name as thread, sum(octet_length(m.content)) over (order by n) - octet_length(m.content)
            from unnest(v_seqs) with ordinality page (seq, n)
            join messages m on m.scope_id = v_scope_id and m.seq = page.seq and m.seq = any(v_seqs)
            join threads t on t.id = m.thread_id
        ) page (m, n, thread, bytes_before));
end $$;
