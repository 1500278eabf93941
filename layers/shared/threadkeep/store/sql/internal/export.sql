-- Turns rows into the records of an export.

-- The ids of the messages that this one answers: the reverse of answers_to.
create or replace function answered_by(m messages) returns json
language plpgsql stable as $$
declare
    v_earlier record;
    v_ids text[] := '{}';
begin
    for v_earlier in
        select id, role from messages
        where m.role = 'assistant' and thread_id = m.thread_id and (place, seq) < (m.place, m.seq)
          and command = m.command
        order by place desc, seq desc limit 20
    loop
        exit when v_earlier.role = 'assistant' and v_ids <> '{}';
        if v_earlier.role = 'user' then
            v_ids := v_earlier.id || v_ids;
        end if;
    end loop;
    return to_json(v_ids);
end $$;

-- A scope's next records, each with the position after it: [scope, removal, message, memory]. Messages that came
-- since the last page go before any more memories, so a memory never goes out ahead of its sources.
create or replace function records_of(s scopes, p_removal bigint, p_message bigint, p_memory bigint, p_limit integer)
returns table (after json, record json) language plpgsql stable as $$
declare
    r removals;
    m messages;
    f memories;
    v_bytes bigint := 0;
    v_deleted bigint[] := deleted_threads(array[s.id]);
begin
    for r in select * from removals where scope_id = s.id and id > p_removal order by id limit p_limit loop
        p_removal := r.id;
        p_limit := p_limit - 1;
        after := json_build_array(s.name, p_removal, p_message, p_memory);
        record := json_build_object(
            'type', 'forgotten', 'scope', s.name, 'kind', r.kind, 'hash', encode(r.hash, 'hex'),
            'created_at', r.created_at, 'forgotten_at', r.removed_at);
        return next;
    end loop;
    for m in
        select * from messages where scope_id = s.id and seq > p_message and thread_id <> all(v_deleted)
        order by seq limit p_limit
    loop
        p_message := m.seq;
        p_limit := p_limit - 1;
        after := json_build_array(s.name, p_removal, p_message, p_memory);
        record := json_build_object(
            'type', 'message', 'scope', s.name, 'id', m.id, 'thread', (select name from threads where id = m.thread_id),
            'role', m.role, 'content', m.content, 'author', m.author, 'created_at', m.created_at,
            'stored_at', timestamptz 'epoch' + m.place * interval '1 microsecond', 'timezone', m.timezone,
            'read_for_events', m.read_for_events,
            'learn', m.learn, 'command', m.command, 'forgotten', m.forgotten, 'answers', answered_by(m),
            'author_name', name_of(s.id, m.author), 'quoted_ids', coalesce(m.quoted_ids, '{}'),
            case when m.quoted_ids is null then 'trace' else 'quoted' end, m.trace,
            'withdrawn', m.withdrawn, 'follows', m.follows,
            'extraction', coalesce((select case state when 'held' then 'held' else 'pending' end
                                    from backlog where scope_id = s.id and seq = m.seq and not rereading), 'done'));
        return next;
        v_bytes := v_bytes + octet_length(m.content);
        if v_bytes > 2000000 then  -- No page holds more.
            return;
        end if;
    end loop;
    for f in select * from memories where scope_id = s.id and seq > p_memory order by seq limit p_limit loop
        after := json_build_array(s.name, p_removal, p_message, f.seq);
        record := json_build_object(
            'type', 'memory', 'scope', s.name, 'id', f.id, 'kind', f.kind, 'text', f.text, 'author', f.author,
            'author_name', name_of(s.id, f.author), 'pinned', f.pinned, 'standalone', f.standalone, 'never_true', f.never_true,
            'memory_type', nullif(memory_type(f), f.kind), 'on', case memory_type(f) when 'event' then f.happened_on end,
            'importance', f.importance, 'pinned_by', case when f.pinned then f.pinned_by end,
            'status', case when f.replaced then 'replaced' else 'current' end,
            'replaced_by', (select id from memories where scope_id = s.id and seq = f.replaced_by),
            'created_at', f.created_at, 'stated_at', f.stated_at, 'expires_at', f.expires_at,
            'sources', (
                select coalesce(json_agg(json_build_object(
                    'id', (select id from messages where scope_id = s.id and seq = link.message_seq),
                    'quote', link.quote) order by link.message_seq), '[]')
                from memory_sources link where link.scope_id = s.id and link.memory_seq = f.seq));
        return next;
    end loop;
end $$;
