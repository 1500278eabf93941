-- What every change to a memory needs.

-- The `type` that answers give.
create or replace function memory_type(m memories) returns text
language sql immutable as $$ select case m.kind when 'note' then 'note' else m.type end $$;

-- The moment by which recall dates a memory: an event's day, or else when it was last said. At 10:30 in UTC it is that
-- same day nearly everywhere, and search/event_days.py sees to the rest.
create or replace function memory_date(m memories) returns timestamptz
language sql immutable as $$ select coalesce((m.happened_on + time '10:30') at time zone 'UTC', m.stated_at) $$;

create or replace function memory_json(m memories) returns json
language sql stable as $$
    select json_build_object(
        'id', m.id, 'kind', m.kind, 'type', memory_type(m), 'on', m.happened_on,
        'text', m.text, 'author', m.author, 'author_name', name_of(m.scope_id, m.author), 'pinned', m.pinned,
        'status', case when m.replaced then 'replaced' else 'current' end,
        'created_at', m.created_at, 'expires_at', m.expires_at, 'never_true', m.never_true,
        'replaced_by', (select id from memories where scope_id = m.scope_id and seq = m.replaced_by),
        'sources', coalesce(json_agg(source.id order by source.seq), '[]'),
        'quotes', coalesce(to_json((array_agg(
            json_build_object('id', source.id, 'text', link.quote, 'created_at', source.created_at) order by source.seq
        ) filter (where link.quote is not null))[:5]), '[]'))
    from memory_sources link,
         lateral (select * from messages where scope_id = link.scope_id and seq = link.message_seq limit 1) source
    where link.scope_id = m.scope_id and link.memory_seq = m.seq
$$;

-- Records that the scope's memories changed. An extraction that was shown the memories as they were before this does
-- not commit.
create or replace function memories_changed(p_scope_id bigint) returns void
language sql as $$ update scopes set memories_version = memories_version + 1 where id = p_scope_id $$;

-- Makes a memory searchable by its present text.
create or replace function index_memory(m memories) returns void
language plpgsql as $$
begin
    perform drop_passages(m.scope_id, array[m.seq]);
    perform index_passages(m.scope_id, jsonb_build_array(jsonb_build_object('seq', m.seq, 'passages', m.passages)));
end $$;

-- Moves a memory's passages to its date.
create or replace function redate_memory(m memories) returns void
language plpgsql set enable_seqscan = off as $$
begin
    update passages set said_at = memory_date(m) where scope_id = m.scope_id and seq = m.seq and said_at <> memory_date(m);
end $$;

-- Keeps a memory's wording from before a correction as its latest earlier version, with the same sources.
create or replace function keep_as_never_true(m memories) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_old memories := m;
begin
    v_old.seq := next_seq(m.scope_id);
    v_old.id := gen_random_uuid();
    v_old.replaced := true;
    v_old.replaced_by := m.seq;
    v_old.never_true := true;
    update memories set replaced_by = v_old.seq where scope_id = m.scope_id and replaced_by = m.seq;
    insert into memories select v_old.*;
    insert into memory_sources
    select scope_id, v_old.seq, message_seq, quote from memory_sources where scope_id = m.scope_id and memory_seq = m.seq;
end $$;

-- Makes an earlier version current again. If it has been said anew since, it stays history.
create or replace function make_current(m memories) returns void
language plpgsql set enable_seqscan = off as $$
begin
    update memories
    set (replaced, replaced_by) = (select count(*) > 0, min(seq) from memories
                                   where scope_id = m.scope_id and fingerprint = m.fingerprint and not replaced)
    where scope_id = m.scope_id and seq = m.seq returning * into m;
    if not m.replaced then
        update memories set never_true = false where scope_id = m.scope_id and seq = m.seq and never_true;
        perform index_memory(m);
    end if;
end $$;
