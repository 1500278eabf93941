-- Finds a place in a scope's history: by words, by a time, or by a message's id.

-- Lists the messages said before a position, latest first. With p_terms, only those that hold them all, hidden and
-- unlearned ones too: then the answer is null while some of the scope's messages have neither passages nor terms.
create or replace function search_messages(
    p_scope bytea, p_thread text, p_terms jsonb, p_said_at timestamptz, p_seq bigint, p_limit integer
) returns json language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
    v_thread_id bigint := (select id from threads where scope_id = v_scope_id and name = p_thread);
    v_terms integer[] := array(select distinct jsonb_array_elements_text(p_terms)::integer);
    v_deleted bigint[] := deleted_threads(array[v_scope_id]);
    v_seqs bigint[];
begin
    if p_thread is not null and v_thread_id is null then
        return '[]';
    elsif v_terms = '{}' then
        v_seqs := said_before(v_scope_id, v_thread_id, p_said_at, p_seq, p_limit);
    elsif exists (select from messages where scope_id = v_scope_id and terms is null and (forgotten or not learn)) then
        return null;
    else
        v_seqs := array(
            select seq from messages_holding(v_scope_id, v_terms)
            where (said_at, seq) < (p_said_at, p_seq) and thread_id = coalesce(v_thread_id, thread_id)
              and thread_id <> all(v_deleted)
            order by said_at desc, seq desc limit p_limit);
    end if;
    return message_page(v_scope_id, v_seqs, p_by_time => true);
end $$;

-- The position from which list_messages gives up to p_newer later messages, and then the one with this id. Null if the
-- scope, or the thread, has none such.
create or replace function position_around(p_scope bytea, p_thread text, p_id text, p_newer integer) returns json
language plpgsql stable set enable_seqscan = off set enable_sort = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
    m messages := (select known from messages known where scope_id = v_scope_id and id = p_id);
begin
    if m.seq is null or p_thread <> (select name from threads where id = m.thread_id) then
        return null;
    end if;
    return coalesce((
        select json_build_array(place, seq + 1) from (
            select place, seq, sum(bytes) over (order by place, seq) as bytes from (
                (select place, seq, octet_length(content) as bytes from messages
                 where p_thread is null and scope_id = v_scope_id and (place, seq) > (m.place, m.seq)
                 order by place, seq limit p_newer)
                union all
                (select place, seq, octet_length(content) from messages
                 where p_thread is not null and thread_id = m.thread_id and (place, seq) > (m.place, m.seq)
                 order by place, seq limit p_newer)
            ) later
        ) later
        where bytes < message_page_bytes() / 2 order by place desc, seq desc limit 1
    ), json_build_array(m.place, m.seq + 1));
end $$;
