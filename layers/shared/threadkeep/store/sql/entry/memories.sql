-- Saves and corrects single memories.

-- Saves a note, or turns the memory that already says the same into one. With p_turn, the note comes from a "remember
-- that …" message, which is stored with it and becomes its source.
create or replace function save_note(p_scope jsonb, p_note jsonb, p_turn jsonb) returns jsonb
language plpgsql set enable_seqscan = off as $$
declare
    v_at timestamptz := p_note->>'accepted_at';
    v_fingerprint bytea := decode(p_note->>'fingerprint', 'hex');
    s scopes := open_scope(p_scope, v_at);
    v_stored jsonb;
    v_source bigint;
    m memories;
begin
    if s.shared and not (p_note->>'may_write_shared')::boolean then
        perform refuse(403, 'author: only those in THREADKEEP_NOTE_WRITERS may add notes to a shared scope.');
    end if;
    if p_turn is not null then
        perform refuse_if_thread_deleted(s, p_turn);
        v_stored := store_turn(s, p_turn);
        if v_stored ? 'conflicts' or v_stored->>'stored' = '0' then
            return v_stored;
        end if;
        -- Of a message in parts, the last one asked for the note.
        v_source := (select seq from messages where scope_id = s.id and id = jsonb_path_query_array(
            p_turn, '$.messages[*] ? (@.role == "user").id')->>-1);
        if has_tombstone_since(tombstone_for(s.digest, 'memory', p_note->>'fingerprint'), v_at) then
            perform hide_messages(s.id, array[v_source]);
            return v_stored;
        end if;
    elsif has_tombstone_since(tombstone_for(s.digest, 'memory', p_note->>'fingerprint'), v_at) then
        perform refuse(409, 'text: it was forgotten while this request was under way. Send it again to save it anew.');
    end if;

    insert into memories as known
        (scope_id, seq, kind, text, fingerprint, passages, author, pinned, standalone, created_at, stated_at)
    values (s.id, next_seq(s.id), 'note', p_note->>'text', v_fingerprint, p_note->'passages', p_note->>'author',
            (p_note->>'pinned')::boolean, p_turn is null, v_at, v_at)
    on conflict (scope_id, fingerprint) where not replaced do update
    set kind = 'note', pinned = known.pinned or excluded.pinned, standalone = known.standalone or excluded.standalone,
        stated_at = greatest(known.stated_at, excluded.stated_at), expires_at = null,
        text = case known.kind when 'note' then known.text else excluded.text end,
        passages = case known.kind when 'note' then known.passages else excluded.passages end
    returning * into m;
    if p_turn is null and (p_note->>'pinned')::boolean then
        update memories set pinned_by = 'owner' where scope_id = s.id and seq = m.seq;
    end if;
    perform index_memory(m);
    if v_source is not null then
        insert into memory_sources values (s.id, m.seq, v_source, p_note->>'text') on conflict do nothing;
    end if;
    perform memories_changed(s.id);
    return jsonb_build_object('scope_id', s.id, 'memory', memory_json(m));
end $$;

-- Saves the note of a "remember that …" message. One that states a standing need is pinned where the same words,
-- merely mentioned, would be: not in a shared scope.
create or replace function save_commanded_note(p_scope jsonb, p_note jsonb, p_turn jsonb) returns jsonb
language plpgsql set enable_seqscan = off as $$
begin
    if (p_note->>'standing_need')::boolean and not (p_scope->>'shared')::boolean
        and not exists (select from scopes where digest = decode(p_scope->>'digest', 'hex') and shared)
    then
        p_note := p_note || '{"pinned": true}';
    end if;
    return save_note(p_scope, p_note, p_turn);
end $$;

-- Corrects, pins or unpins a current memory. p_correction is null, or the new text with its fingerprint and passages.
-- With p_if_text the memory must still have that text, or else the new one, as it has when a request is repeated.
create or replace function update_memory(
    p_scope bytea, p_id text, p_correction jsonb, p_pinned boolean, p_if_text text, p_at timestamptz
) returns json language plpgsql set enable_seqscan = off as $$
declare
    s scopes := lock_scope(p_scope);
    v_fingerprint bytea := decode(p_correction->>'fingerprint', 'hex');
    v_twin uuid;
    m memories;
begin
    select * into m from memories where scope_id = s.id and id = p_id::uuid;
    if not found then
        perform refuse(404, 'id: no memory has this id. List them with GET /v1/memories.');
    elsif m.replaced then
        perform refuse(409, 'id: this memory was replaced and is history. Change the current one.');
    elsif m.text <> p_if_text and m.text is distinct from p_correction->>'text' then
        perform refuse(409, 'if_text: the memory has another text by now. Read it again before you change it.');
    elsif p_pinned and m.type = 'event' then
        perform refuse(409, 'pinned: an event cannot be pinned. Save what should always be known as a pinned note.');
    end if;
    if v_fingerprint <> m.fingerprint then
        v_twin := (select id from memories where scope_id = s.id and fingerprint = v_fingerprint and not replaced);
        if v_twin is not null then
            perform refuse(409, format('text: memory %s already says this. Delete this one instead.', v_twin));
        end if;
        update memories set fingerprint = v_fingerprint, standalone = true, stated_at = greatest(stated_at, p_at)
        where scope_id = s.id and seq = m.seq;
        perform keep_as_never_true(m);
    end if;
    update memories
    set text = coalesce(p_correction->>'text', text), passages = coalesce(p_correction->'passages', passages),
        pinned = coalesce(p_pinned, pinned), pinned_by = case when p_pinned then 'owner' else pinned_by end
    where scope_id = s.id and seq = m.seq returning * into m;
    if p_correction is not null then
        perform index_memory(m);
    end if;
    perform memories_changed(s.id);
    return json_build_object('scope_id', s.id, 'memory', memory_json(m), 'purge', require_purge(s));
end $$;
