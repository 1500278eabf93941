-- Imports each kind of record: store_records locks the scope, and calls the rest. p_since is when the export was made:
-- what was removed here from then on stays out.

-- Stores a page's records of one scope, and counts what became of them.
create or replace function store_records(
    p_scope jsonb, p_settings jsonb, p_removals jsonb, p_turns jsonb, p_memories jsonb,
    p_exported_at timestamptz, p_at timestamptz
) returns json language plpgsql as $$
declare
    s scopes := open_scope(p_scope, p_at);
    v_since timestamptz := coalesce(p_exported_at, '-infinity');
    v_row jsonb;
    v_turn jsonb;
    v_removed integer := 0;
    v_given integer := 0;
    v_kept integer := 0;
    v_stored integer := 0;
    v_outcomes text[] := '{}';
begin
    if p_settings is not null then
        s := import_settings(s, p_settings);
    end if;
    if p_removals <> '[]' then
        v_removed := import_removals(s, p_removals);
    end if;
    for v_row in select jsonb_array_elements(p_turns) loop
        v_turn := import_turn(s, v_row, v_since);
        v_given := v_given + jsonb_array_length(v_row->'messages');
        v_kept := v_kept + (v_turn->>'kept')::integer;
        v_stored := v_stored + (v_turn->>'stored')::integer;
    end loop;
    for v_row in select jsonb_array_elements(p_memories) loop
        v_outcomes := v_outcomes || import_memory(s, v_row, v_since);
    end loop;
    if p_memories <> '[]' then
        perform weigh_memories(s.id);
        perform memories_changed(s.id);
    end if;
    return json_build_object(
        'scope_id', s.id, 'purge', (select version from cache_purges where digest = s.digest and version >= s.version),
        'counts', json_build_object(
            'messages', v_stored,
            'memories', cardinality(array_positions(v_outcomes, 'stored')),
            'duplicates', v_kept - v_stored + cardinality(array_positions(v_outcomes, 'duplicate')),
            'forgotten', v_given - v_kept + cardinality(array_positions(v_outcomes, 'forgotten')),
            'removed', v_removed));
end $$;

-- Applies a file's settings to the scope. Settings come with a scope once, and never make a scope that is in use learn
-- more than it does.
create or replace function import_settings(s scopes, p_record jsonb) returns scopes
language plpgsql as $$
begin
    if s.created_at <> (p_record->>'created_at')::timestamptz then
        update scopes
        set shared = shared or (p_record->>'shared')::boolean,
            learn = case when p_record->>'learn' = 'false' then false
                         when last_seq = 0 then coalesce(learn, (p_record->>'learn')::boolean)
                         else learn end,
            created_at = least(created_at, (p_record->>'created_at')::timestamptz)
        where id = s.id returning * into s;
    end if;
    return s;
end $$;

-- Takes over what another deployment forgot, and deletes the copies that an earlier import brought here.
create or replace function import_removals(s scopes, p_records jsonb) returns integer
language plpgsql as $$
declare
    r record;
    v_memories jsonb;
    v_messages text[] := '{}';
    v_earliest timestamptz;
    v_count integer := 0;
    v_times constant timestamptz[] := array(select created_at from jsonb_to_recordset(p_records) g (created_at timestamptz));
    -- By their hashes. A join might read the scope once for each record.
    v_said_then constant jsonb := (
        select jsonb_object_agg(encode(message_hash(id), 'hex'), seq) from (  -- Each half has its index.
            select id, seq from messages
            where scope_id = s.id and seq <= {{limits.EARLY_MESSAGES}} and created_at in (select unnest(v_times))
            union all
            select id, seq from messages
            where scope_id = s.id and seq > {{limits.EARLY_MESSAGES}} and created_at = any(v_times)) said);
begin
    for r in
        select g.kind, decode(g.hash, 'hex') as hash, g.created_at, least(g.forgotten_at, now()) as at, m.id, m.place
        from jsonb_to_recordset(p_records) g (kind text, hash text, created_at timestamptz, forgotten_at timestamptz)
        left join lateral (
            select id, place, created_at from messages where scope_id = s.id and seq = (v_said_then->>g.hash)::bigint limit 1
        ) m on g.kind = 'message' and m.created_at = g.created_at
    loop
        if r.kind = 'memory' then
            perform add_tombstones(array[tombstone_for(s.digest, 'memory', encode(r.hash, 'hex'))], r.at);
            v_memories := (
                select jsonb_agg(id) from (  -- Each half has its index.
                    select * from memories where replaced union all select * from memories where not replaced
                ) m where scope_id = s.id and fingerprint = r.hash and created_at = r.created_at and stated_at <= r.at);
            if v_memories is not null then
                v_count := v_count + (forget(s.digest, v_memories, '[]', r.at)->>'count')::integer;
            end if;
        elsif r.place <= microseconds(r.at) then
            perform add_tombstones(array[tombstone_for(s.digest, 'message', r.id)], r.at);
            v_messages := v_messages || r.id;
            v_earliest := least(v_earliest, r.at);
        end if;
        perform record_removal(s.id, r.kind, r.hash, r.created_at, r.at);
    end loop;
    -- All at once, as each forget rewrites the scope's row, and gets slower within a transaction. The tombstones keep
    -- their own, later times.
    if v_messages <> '{}' then
        v_count := v_count + (forget(s.digest, '[]', to_jsonb(v_messages), v_earliest)->>'count')::integer;
    end if;
    return v_count;
end $$;

create or replace function deleted_since(s scopes, p_id text, p_at timestamptz) returns boolean
language plpgsql stable as $$
begin
    return removed_since(s.id, 'message', message_hash(p_id), p_at)
        or has_tombstone_since(tombstone_for(s.digest, 'message', p_id), p_at);
end $$;

create or replace function is_stored(p_scope_id bigint, p_thread text, p_message jsonb) returns boolean
language plpgsql stable as $$
begin
    return (select (t.name, m.role, m.content) = (p_thread, p_message->>'role', p_message->>'content')
            from messages m join threads t on t.id = m.thread_id
            where m.scope_id = p_scope_id and m.id = p_message->>'id') is true;
end $$;

-- Stores imported messages of one thread, without those that were deleted here. p_turn is as for store_turn, with
-- `extracted`. Each message also has its own `accepted_at`, and `forgotten`, `withdrawn`, `follows` and `answers`.
create or replace function import_turn(s scopes, p_turn jsonb, p_since timestamptz) returns jsonb
language plpgsql as $$
declare
    v_kept jsonb := (
        select coalesce(jsonb_agg(message || jsonb_build_object('n', n) order by n), '[]')
        from jsonb_array_elements(p_turn->'messages') with ordinality g (message, n)
        where not deleted_since(
            s, message->>'id', least(p_since, coalesce(message->>'accepted_at', p_turn->>'accepted_at')::timestamptz)));
    v_last_seq bigint := (select last_seq from scopes where id = s.id);
    v_new jsonb;
    v_result jsonb;
    v_stored integer := 0;
    v_id text;
    v_seq bigint;
    v_withdrawn boolean;
begin
    -- store_turn would take a message that is already here for a late retry, and move it in history. After each gap a
    -- new turn starts, so that it knows an answer that comes without its question.
    for v_new in
        select jsonb_agg(message order by n) from (
            select message, n, n - row_number() over (order by n) as left_out
            from jsonb_array_elements(v_kept) message, cast(message->'n' as integer) n
            where not is_stored(s.id, p_turn->>'thread', message)
        ) new group by left_out order by left_out
    loop
        v_result := store_turn(s, jsonb_set(p_turn, '{messages}', v_new));
        if v_result ? 'conflicts' then
            perform refuse(409, format(
                'id: %s is taken in this scope by a message with another thread, role or content. '
                'Import into another scope.', v_result->'conflicts'->0));
        end if;
        v_stored := v_stored + (v_result->>'stored')::integer;
    end loop;
    if (p_turn->>'extracted')::boolean then
        delete from backlog where scope_id = s.id and seq > v_last_seq;
        update messages set read_for_events = true
        where scope_id = s.id and seq > v_last_seq and p_turn->'read_for_events' ? id;
    end if;
    for v_id, v_withdrawn in
        select id, coalesce(withdrawn, false) and not lost_question
        from jsonb_to_recordset(v_kept) m (id text, forgotten boolean, withdrawn boolean, answers text[]),
             lateral (select exists (select from unnest(answers) asked where deleted_since(s, asked, p_since))) _ (lost_question)
        where forgotten or lost_question
    loop
        -- A withdrawn message's memories come as history, so it is extracted again if it returns.
        update messages set forgotten = true, withdrawn = v_withdrawn, withdrawn_from = 'waiting'
        where scope_id = s.id and id = v_id and case when v_withdrawn then seq > v_last_seq and not forgotten
                                                     else withdrawn or not forgotten end
        returning seq into v_seq;
        if found then
            delete from backlog where scope_id = s.id and seq = v_seq;
            perform drop_passages(s.id, array[v_seq]);
        end if;
        if v_seq <= v_last_seq then
            perform require_purge(s);
        end if;
    end loop;
    return jsonb_build_object('stored', v_stored, 'kept', jsonb_array_length(v_kept));
end $$;

-- The number of the memory that had this id in a file, if it is here.
create or replace function imported_memory(p_scope_id bigint, p_id uuid) returns bigint
language sql stable as $$
    select coalesce((select memory_seq from memory_origins where scope_id = p_scope_id and id = p_id),
                    (select seq from memories where id = p_id and scope_id = p_scope_id))
$$;

-- Stores an imported memory with its sources. Says whether the memory was 'stored', a 'duplicate' or 'forgotten'.
create or replace function import_memory(s scopes, p_memory jsonb, p_since timestamptz) returns text
language plpgsql as $$
declare
    v_id uuid := p_memory->>'id';
    v_fingerprint bytea := decode(p_memory->>'fingerprint', 'hex');
    v_replaced boolean := p_memory->>'status' = 'replaced';
    v_replaced_by uuid := case when v_replaced then p_memory->>'replaced_by' end;
    v_stated_at timestamptz := p_memory->>'stated_at';
    v_seq bigint := imported_memory(s.id, v_id);
    v_sources jsonb := (
        select jsonb_agg(jsonb_build_object('seq', seq, 'quote', quote)) from (
            select (select seq from messages where scope_id = s.id and id = g.id), quote
            from jsonb_to_recordset(p_memory->'sources') g (id text, quote text)
        ) source where seq is not null);
    v_outcome text := 'duplicate';
    m memories;
begin
    if v_seq is not null then
        select * into m from memories where scope_id = s.id and seq = v_seq;
        if m.fingerprint <> v_fingerprint then  -- It was corrected, here or there. The later wording holds.
            update memories
            set text = p_memory->>'text', fingerprint = v_fingerprint, passages = p_memory->'passages',
                standalone = true, stated_at = v_stated_at,
                type = coalesce(p_memory->>'memory_type', 'fact'), happened_on = (p_memory->>'on')::date
            where scope_id = s.id and seq = m.seq and stated_at < v_stated_at and isfinite(p_since) and not replaced
              and not exists (select from memories where scope_id = s.id and fingerprint = v_fingerprint and not replaced)
            returning * into m;
            if not found then
                return v_outcome;
            end if;
            perform index_memory(m);
            perform require_purge(s);
        end if;
    elsif removed_since(s.id, 'memory', v_fingerprint, p_since)
        or has_tombstone_since(tombstone_for(s.digest, 'memory', p_memory->>'fingerprint'), p_since)
    then
        -- In a scope that is being restored, its sources have just come back unmarked.
        perform hide_messages(s.id, array(select seq from jsonb_to_recordset(v_sources) source (seq bigint)));
        perform require_purge(s);
        return 'forgotten';
    elsif v_sources is null and p_memory->'sources' <> '[]' and not (p_memory->>'standalone')::boolean then
        return 'forgotten';
    elsif not v_replaced then
        select * into m from memories where scope_id = s.id and fingerprint = v_fingerprint and not replaced;
        update memories set pinned = true, pinned_by = p_memory->>'pinned_by'
        where scope_id = s.id and seq = m.seq and not pinned and (p_memory->>'pinned')::boolean;
    end if;

    if m.seq is null then
        v_outcome := 'stored';
        if p_memory ? 'author_name' then
            perform name_author(s.id, p_memory, v_stated_at);
        end if;
        -- Only an export's ids are kept: others may be hashes of the text, and would show who else has stored it.
        m.id := case when isfinite(p_since) then v_id end;
        while m.seq is null loop  -- Ids are unique across scopes, so this one may be taken.
            insert into memories (scope_id, seq, id, kind, text, fingerprint, passages, author, pinned, standalone,
                                  replaced, never_true, created_at, stated_at, expires_at, type, happened_on,
                                  importance, pinned_by)
            values (s.id, next_seq(s.id), coalesce(m.id, gen_random_uuid()), p_memory->>'kind', p_memory->>'text',
                    v_fingerprint, p_memory->'passages', p_memory->>'author', (p_memory->>'pinned')::boolean,
                    (p_memory->>'standalone')::boolean, v_replaced, v_replaced and p_memory ? 'never_true',
                    (p_memory->>'created_at')::timestamptz, v_stated_at, (p_memory->>'expires_at')::timestamptz,
                    coalesce(p_memory->>'memory_type', 'fact'), (p_memory->>'on')::date,
                    (p_memory->>'importance')::smallint, p_memory->>'pinned_by')
            on conflict (id) do nothing returning * into m;
        end loop;
        if not v_replaced then
            perform index_memory(m);
        end if;
    elsif v_replaced and not m.replaced and m.stated_at <= v_stated_at then  -- A later export of the same scope.
        update memories set replaced = true where scope_id = s.id and seq = m.seq;
        perform drop_passages(s.id, array[m.seq]);
    end if;
    if p_memory ? 'never_true' then
        update memories set never_true = true where scope_id = s.id and seq = m.seq and replaced and not never_true;
    end if;

    insert into memory_sources
    select s.id, m.seq, seq, quote from jsonb_to_recordset(v_sources) source (seq bigint, quote text)
    on conflict do nothing;
    insert into memory_origins values (s.id, v_id, m.seq, v_replaced_by)
    on conflict (scope_id, id) do update set replaced_by = excluded.replaced_by
    where memory_origins.replaced_by is null and excluded.replaced_by is not null;
    if v_replaced_by is not null then
        update memories set replaced_by = nullif(imported_memory(s.id, v_replaced_by), seq)
        where scope_id = s.id and seq = m.seq and replaced and replaced_by is null;
    end if;
    for v_seq in select memory_seq from memory_origins where scope_id = s.id and replaced_by = v_id loop
        update memories set replaced_by = nullif(m.seq, seq)
        where scope_id = s.id and seq = v_seq and replaced and replaced_by is null;
    end loop;
    return v_outcome;
end $$;

create or replace function count_records(p_turns jsonb, p_memories jsonb) returns integer
language sql immutable as $$
    select jsonb_array_length(jsonb_path_query_array(p_turns, '$[*].messages[*]')) + jsonb_array_length(p_memories)
$$;
