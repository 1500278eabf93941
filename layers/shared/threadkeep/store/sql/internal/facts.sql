-- Reconciles an extracted fact with what the scope knows. The caller holds the scope's lock.

-- Adds a fact, or confirms the memory that says the same, and replaces the memories that it outdates. Planning anew
-- for each fact would take most of the time, so rows are looked up one by one, which suits any size.
create or replace function store_fact(s scopes, p_fact jsonb) returns void
language plpgsql set plan_cache_mode = force_generic_plan as $$
declare
    v_fingerprint bytea := decode(p_fact->>'fingerprint', 'hex');
    v_sources bigint[] := array(select jsonb_array_elements_text(p_fact->'sources')::bigint);
    v_source messages;
    v_stated_at timestamptz;
    v_older bigint[];  -- Of the memories that it would replace.
    v_inherits_pin boolean;
    v_seq bigint;
    v_newer bigint;
    m memories;
begin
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

    -- Where an earlier message of this batch already replaced a target, its replacement is the one to replace.
    with recursive shown as (
        select target.* from jsonb_array_elements_text(p_fact->'replaces') wanted,
             lateral (select * from memories where scope_id = s.id and seq = wanted::bigint limit 1) target
        union
        select newer.*
        from shown, lateral (select * from memories where scope_id = s.id and seq = shown.replaced_by limit 1) newer
        where not exists (select from memory_sources
                          where scope_id = s.id and memory_seq = newer.seq and message_seq = any(v_sources))
    )
    select array_agg(seq) filter (where stated_at <= v_stated_at), bool_or(pinned and stated_at <= v_stated_at),
           (array_agg(seq order by stated_at desc) filter (where stated_at > v_stated_at))[1]
    into v_older, v_inherits_pin, v_newer
    from shown
    where not replaced and fingerprint <> v_fingerprint
      and (kind = 'fact' or not s.shared and coalesce(author = v_source.author, true));

    select * into m from memories where scope_id = s.id and fingerprint = v_fingerprint and not replaced;
    if not found then
        -- Old history that repeats a replaced fact adds to that history.
        select old.* into m from memories old
        join memories newer on newer.scope_id = s.id and newer.seq = old.replaced_by
        where old.scope_id = s.id and old.fingerprint = v_fingerprint and old.replaced and newer.stated_at > v_stated_at
        limit 1;
    end if;
    if m.seq is null then
        insert into memories (scope_id, seq, kind, text, fingerprint, passages, author, pinned, replaced, replaced_by,
                              created_at, stated_at, expires_at)
        values (s.id, next_seq(s.id), 'fact', p_fact->>'text', v_fingerprint, p_fact->'passages', v_source.author,
                (p_fact->>'pinned')::boolean, v_newer is not null, v_newer,
                v_source.created_at, v_stated_at, (p_fact->>'expires_at')::timestamptz)
        returning * into m;
        if not m.replaced then
            perform index_memory(m);
        end if;
    elsif v_stated_at >= m.stated_at and not m.replaced then
        update memories
        set stated_at = v_stated_at,
            pinned = pinned or (kind = 'fact' and (p_fact->>'pinned')::boolean),
            expires_at = case when kind = 'fact' then
                coalesce((p_fact->>'expires_at')::timestamptz, case when expires_at > v_stated_at then expires_at end)
            end
        where scope_id = s.id and seq = m.seq returning * into m;
        perform redate_memory(m);
    end if;
    insert into memory_sources select s.id, m.seq, unnest(v_sources), p_fact->>'quote' on conflict do nothing;

    if not m.replaced and v_older is not null then
        foreach v_seq in array v_older loop
            update memories set replaced = true, replaced_by = m.seq where scope_id = s.id and seq = v_seq;
        end loop;
        update memories set pinned = true where scope_id = s.id and seq = m.seq and v_inherits_pin;
        perform drop_passages(s.id, v_older);
    end if;
end $$;
