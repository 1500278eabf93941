-- Reads a scope's threads, messages and memories.

create or replace function list_threads(p_scope bytea, p_after text, p_limit integer) returns json
language plpgsql stable set enable_seqscan = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
begin
    return (
        select coalesce(json_agg(json_build_object('position', t.name, 'row', json_build_object(
            'thread', t.name, 'last_stored_at', t.last_stored_at,
            'messages', (select count(*) from messages m where m.thread_id = t.id))) order by t.name), '[]')
        from (
            select * from threads where scope_id = v_scope_id and name > coalesce(p_after, '')
            order by name limit p_limit
        ) t);
end $$;

-- Lists a scope's or a thread's messages before a position. Newest first. Rows past the page's share of Lambda's
-- payload limit come back as null, which ends the page.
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

create or replace function list_memories(p_scope bytea, p_all boolean, p_before bigint, p_limit integer) returns json
language plpgsql stable set enable_seqscan = off set enable_sort = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
begin
    return (
        select coalesce(json_agg(json_build_object('position', m.seq, 'row', memory_json(m)) order by m.seq desc), '[]')
        from (
            select * from memories where scope_id = v_scope_id and seq < p_before and (p_all or not replaced)
            order by seq desc limit p_limit
        ) m);
end $$;

create or replace function find_memory(p_tenant text, p_id text) returns json
language plpgsql stable set enable_seqscan = off as $$
begin
    return (select json_build_object('scope', s.name, 'author', m.author, 'memory', memory_json(m))
            from memories m join scopes s on s.id = m.scope_id where m.id = p_id::uuid and s.tenant = p_tenant);
end $$;
