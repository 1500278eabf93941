-- Reads a scope's threads, messages and memories.

create or replace function list_threads(p_scope bytea, p_after text, p_limit integer) returns json
language plpgsql stable set enable_seqscan = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
begin
    return (
        select coalesce(json_agg(json_build_object('position', t.name, 'row', json_build_object(
            'thread', t.name, 'last_stored_at', t.last_stored_at,
            'messages', held.messages, 'last_said_at', held.last_said_at)) order by t.name), '[]')
        from (
            select * from threads where scope_id = v_scope_id and name > coalesce(p_after, '') and deleted_at is null
            order by name limit p_limit
        ) t, lateral (
            select count(*) as messages, max(created_at) as last_said_at from messages where thread_id = t.id) held);
end $$;

-- Lists a scope's or a thread's messages before a position. Newest first.
create or replace function list_messages(p_scope bytea, p_thread text, p_place bigint, p_seq bigint, p_limit integer)
returns json language plpgsql stable set enable_seqscan = off set enable_sort = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
    v_thread_id bigint := (select id from threads where scope_id = v_scope_id and name = p_thread);
    v_deleted bigint[] := deleted_threads(array[v_scope_id]);
    v_seqs bigint[];
begin
    if p_thread is null then
        v_seqs := array(select seq from messages
                        where scope_id = v_scope_id and (place, seq) < (p_place, p_seq) and thread_id <> all(v_deleted)
                        order by place desc, seq desc limit p_limit);
    else
        v_seqs := array(select seq from messages where thread_id = v_thread_id and (place, seq) < (p_place, p_seq)
                        order by place desc, seq desc limit p_limit);
    end if;
    return message_page(v_scope_id, v_seqs, p_by_time => false);
end $$;

-- Lists the memories that pass a filter, newest first. An event counts by its day, and others by when they were first
-- said. What the filter leaves out lets everything pass.
create or replace function list_memories(p_scope bytea, p_filter jsonb, p_before bigint, p_limit integer) returns json
language plpgsql stable set enable_seqscan = off set enable_sort = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
    v_all boolean := p_filter->>'status' = 'all';
    v_kind text := p_filter->>'kind';
    v_types text[] := array(select jsonb_array_elements_text(p_filter->'types'));
    v_since timestamptz := coalesce(p_filter->>'since', '-infinity');
    v_until timestamptz := coalesce(p_filter->>'before', 'infinity');
    v_first_day date := coalesce(p_filter->>'first_day', '-infinity');
    v_last_day date := coalesce(p_filter->>'last_day', 'infinity');
begin
    return (
        select coalesce(json_agg(json_build_object('position', m.seq, 'row', memory_json(m)) order by m.seq desc), '[]')
        from (
            select * from memories m
            where scope_id = v_scope_id and seq < p_before and (v_all or not replaced)
              and kind = coalesce(v_kind, kind) and (v_types = '{}' or memory_type(m) = any(v_types))
              and coalesce(happened_on between v_first_day and v_last_day, created_at >= v_since and created_at < v_until)
            order by seq desc limit p_limit
        ) m);
end $$;

-- Lists all versions of the memory with this id, earlier and later ones, oldest first. Null if the scope has none such.
create or replace function list_versions(p_scope bytea, p_id text, p_skip bigint, p_limit integer) returns json
language plpgsql stable set enable_seqscan = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
    v_latest bigint;
begin
    with recursive later as (
        select seq, replaced_by from memories where id = p_id::uuid and scope_id + 0 = v_scope_id
        union
        select m.seq, m.replaced_by from later join memories m on m.scope_id = v_scope_id and m.seq = later.replaced_by
    )
    select seq into v_latest from later order by replaced_by is null desc, seq limit 1;
    if v_latest is null then
        return null;
    end if;
    return (
        with recursive earlier (m, steps) as (
            select m, 0 from memories m where scope_id = v_scope_id and seq = v_latest
            union all
            select older, steps + 1
            from earlier join memories older on older.scope_id = v_scope_id and older.replaced_by = (earlier.m).seq
            where older.seq <> v_latest  -- An imported file may hold a circle.
        )
        select coalesce(json_agg(json_build_object('position', n, 'row', memory_json(m)) order by n), '[]')
        from (
            select m, row_number() over (order by steps = 0, (m).stated_at, steps desc, (m).seq) as n
            from earlier order by n offset p_skip limit p_limit
        ) page);
end $$;

-- Lists what changed in a scope's memories after a position, oldest first. If the changes since then are not known,
-- as after an erasure, it says so and lists from the start.
create or replace function list_changes(p_scope bytea, p_version bigint, p_seq bigint, p_limit integer) returns json
language plpgsql stable set enable_seqscan = off as $$
declare
    s scopes := (select known from scopes known where digest = p_scope);
    v_reset boolean := p_version > 0 and coalesce(p_version < s.first_version, true);
    v_version bigint := case when v_reset then 0 else p_version end;
begin
    return (
        select json_build_object('reset', v_reset, 'changes', coalesce(json_agg(json_build_object(
            'position', array[changed_version, seq],
            'row', json_build_object(
                'id', id, 'at', timestamptz 'epoch' + changed_version * interval '1 microsecond', 'removed', removed,
                'memory', (select memory_json(m) from memories m where scope_id = s.id and m.seq = page.seq))
        ) order by changed_version, seq), '[]'))
        from (
            (select changed_version, seq, id, false as removed from memories
             where scope_id = s.id and (changed_version, seq) > (v_version, p_seq) order by 1, 2 limit p_limit)
            union all
            (select changed_version, seq, id, true from gone_memories
             where scope_id = s.id and (changed_version, seq) > (v_version, p_seq) order by 1, 2 limit p_limit)
            order by 1, 2 limit p_limit
        ) page);
end $$;

create or replace function find_memory(p_tenant text, p_id text) returns json
language plpgsql stable set enable_seqscan = off as $$
begin
    return (select json_build_object('scope', s.name, 'author', m.author, 'memory', memory_json(m))
            from memories m join scopes s on s.id = m.scope_id where m.id = p_id::uuid and s.tenant = p_tenant);
end $$;
