-- Reconciles an extracted fact, event or plan with what the scope knows. The caller holds the scope's lock.

-- The current memories that a new one takes the place of: those that it names, and the value of its own batch that it
-- follows. Where an earlier message of the batch already replaced one, its replacement is the one to replace.
create or replace function rivals_of(s scopes, p_fact jsonb, p_sources bigint[], p_author text) returns setof memories
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
declare
    v_corrects jsonb := coalesce(p_fact->'corrects', '[]');
begin
    return query
    with recursive named as (
        select target.* from jsonb_array_elements_text((p_fact->'replaces') || v_corrects) wanted,
             lateral (select * from memories where scope_id = s.id and seq = wanted::bigint limit 1) target
        union
        select newer.*
        from named, lateral (select * from memories where scope_id = s.id and seq = named.replaced_by limit 1) newer
        where not exists (select from memory_sources
                          where scope_id = s.id and memory_seq = newer.seq and message_seq = any(p_sources))
    )
    select * from (
        select * from named
        union
        select * from memories where scope_id = s.id and fingerprint = decode(p_fact->>'follows', 'hex') and not replaced
    ) rival
    where not replaced and fingerprint <> decode(p_fact->>'fingerprint', 'hex')
      and (type <> 'event' or v_corrects @> to_jsonb(seq))
      and (kind = 'fact' or not s.shared and coalesce(author = p_author, true));
end $$;

-- Makes these memories the earlier versions of m, which takes over an owner's pin and those that p_fact names.
create or replace function replace_memories(m memories, p_older bigint[], p_fact jsonb) returns void
language plpgsql set plan_cache_mode = force_generic_plan as $$
declare
    v_seq bigint;
    v_old memories;
begin
    foreach v_seq in array p_older loop
        update memories
        set replaced = true, replaced_by = m.seq, stated_at = least(stated_at, m.stated_at),
            never_true = coalesce(p_fact->'corrects' @> to_jsonb(seq), false)
        where scope_id = m.scope_id and seq = v_seq returning * into v_old;
        -- The first release names none, and passes on every pin.
        if v_old.pinned and m.type <> 'event'
            and (v_old.pinned_by = 'owner' or coalesce(p_fact->'takes_pin_of' @> to_jsonb(v_seq), true))
        then
            update memories set pinned = true, pinned_by = case pinned_by when 'owner' then 'owner' else v_old.pinned_by end
            where scope_id = m.scope_id and seq = m.seq;
        end if;
    end loop;
    -- A new value matters as much as the old, unless the model rates it.
    update memories set importance = coalesce(importance, v_old.importance), weight = 0
    where scope_id = m.scope_id and seq = m.seq;
    perform drop_passages(m.scope_id, p_older);
end $$;

-- Adds a memory, or confirms the one that says the same, and replaces those that it outdates. Planning anew for each
-- would take most of the time, so rows are looked up one by one, which suits any size.
create or replace function store_fact(s scopes, p_fact jsonb) returns void
language plpgsql set plan_cache_mode = force_generic_plan as $$
declare
    v_fingerprint bytea := decode(p_fact->>'fingerprint', 'hex');
    v_type text := coalesce(p_fact->>'type', 'fact');
    v_pinned boolean := p_fact->>'pinned';
    v_rereading boolean := coalesce((p_fact->>'rereading')::boolean, false);
    v_sources bigint[] := array(select jsonb_array_elements_text(p_fact->'sources')::bigint);
    v_source messages;
    v_stated_at timestamptz;
    v_older bigint[];  -- Of the memories that it would replace.
    v_newer bigint;
    m memories;
begin
    -- A second reading only adds what the first could not, and nothing that is or ever was known.
    if v_rereading and (
        v_type = 'fact' or removed_since(s.id, 'memory', v_fingerprint, '-infinity')
        or exists (select from memories where scope_id = s.id and fingerprint = v_fingerprint and type = 'fact' and replaced)
        or exists (select from memories where scope_id = s.id and fingerprint = v_fingerprint and type = 'fact' and not replaced))
    then
        return;
    end if;
    select source.* into v_source
    from unnest(v_sources) wanted,
         lateral (select * from messages where scope_id = s.id and seq = wanted limit 1) source
    order by created_at desc, seq desc limit 1;
    -- A message dated in the future would otherwise overrule all that is said until then.
    v_stated_at := least(v_source.created_at, now());
    if has_tombstone_since(tombstone_for(s.digest, 'memory', p_fact->>'fingerprint'),
                           to_timestamp(v_source.place / 1e6))
    then
        perform hide_messages(s.id, v_sources);
        perform require_purge(s);
        return;
    end if;

    select array_agg(seq) filter (where is_older and (type <> 'fact' or not v_rereading)),
           (array_agg(seq order by stated_at desc) filter (where not is_older and 'event' not in (type, v_type)))[1]
    into v_older, v_newer
    from rivals_of(s, p_fact, v_sources, v_source.author) rival,
         -- "I used to weigh 90" may come after the present weight. Only what this batch added can be so overruled.
         coalesce(stated_at <= v_stated_at or fingerprint = decode(p_fact->>'follows', 'hex') and seq > s.last_seq, false)
             is_older;

    select * into m from memories where scope_id = s.id and fingerprint = v_fingerprint and not replaced;
    if not found then
        -- Old history that repeats a replaced fact adds to that history.
        select old.* into m from memories old
        join memories newer on newer.scope_id = s.id and newer.seq = old.replaced_by
        where old.scope_id = s.id and old.fingerprint = v_fingerprint and old.replaced and newer.stated_at > v_stated_at
        limit 1;
    end if;
    if m.seq is null then
        insert into memories (scope_id, seq, kind, type, text, fingerprint, passages, author, pinned, pinned_by, importance,
                              replaced, replaced_by, created_at, stated_at, happened_on, expires_at)
        values (s.id, next_seq(s.id), 'fact', v_type, p_fact->>'text', v_fingerprint, p_fact->'passages', v_source.author,
                v_pinned, case when v_pinned then 'model' end, (p_fact->>'importance')::smallint,
                v_newer is not null, v_newer, v_source.created_at, v_stated_at, (p_fact->>'on')::date,
                (p_fact->>'expires_at')::timestamptz)
        returning * into m;
        if not m.replaced then
            perform index_memory(m);
        end if;
    elsif v_stated_at >= m.stated_at and not m.replaced then
        update memories
        set stated_at = v_stated_at,
            pinned = pinned or (kind = 'fact' and v_pinned),
            pinned_by = case when pinned then pinned_by when kind = 'fact' and v_pinned then 'model' end,
            importance = greatest(importance, (p_fact->>'importance')::smallint), weight = 0,
            expires_at = case when kind = 'fact' then
                coalesce((p_fact->>'expires_at')::timestamptz, case when expires_at > v_stated_at then expires_at end)
            end
        where scope_id = s.id and seq = m.seq returning * into m;
        perform redate_memory(m);
    end if;
    insert into memory_sources select s.id, m.seq, unnest(v_sources), p_fact->>'quote' on conflict do nothing;
    insert into memory_sources
    select s.id, m.seq, seq from messages where scope_id = s.id and seq = (p_fact->>'proposal')::bigint and m.type = 'plan'
    on conflict do nothing;

    if not m.replaced and v_older is not null then
        perform replace_memories(m, v_older, p_fact);
    end if;
end $$;
