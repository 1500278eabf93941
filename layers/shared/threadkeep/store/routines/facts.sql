-- Reconciles one extracted fact with what the scope knows. The caller holds the scope's lock.
create or replace function store_fact(s scopes, p_fact jsonb) returns void
language plpgsql as $$
declare
    v_fingerprint bytea := decode(p_fact->>'fingerprint', 'hex');
    v_sources bigint[] := array(select jsonb_array_elements_text(p_fact->'sources')::bigint);
    v_source messages;
    v_stated_at timestamptz;
    v_targets bigint[];
    v_newer bigint;
    m memories;
begin
    select * into v_source from messages where scope_id = s.id and seq = any(v_sources)
    order by created_at desc, seq desc limit 1;
    -- A message dated in the future would otherwise overrule all that is said until then.
    v_stated_at := least(v_source.created_at, now());
    if buried_since(tombstone_for(s.digest, 'memory', p_fact->>'fingerprint'), to_timestamp(v_source.place / 1e6)) then
        perform hide_messages(s.id, v_sources);
        perform require_purge(s);
        return;
    end if;

    -- Where an earlier message of this batch already replaced a target, its replacement is the one to replace.
    v_targets := array(
        with recursive shown as (
            select * from memories
            where scope_id = s.id and seq = any(array(select jsonb_array_elements_text(p_fact->'replaces')::bigint))
            union
            select newer.*
            from shown, lateral (select * from memories where scope_id = s.id and seq = shown.replaced_by limit 1) newer
            where not exists (select from memory_sources
                              where scope_id = s.id and memory_seq = newer.seq and message_seq = any(v_sources))
        )
        select seq from shown
        where not replaced and fingerprint <> v_fingerprint
          and (kind = 'fact' or not s.shared and coalesce(author = v_source.author, true)));
    v_newer := (select seq from memories where scope_id = s.id and seq = any(v_targets) and stated_at > v_stated_at
                order by stated_at desc limit 1);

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
                coalesce((p_fact->>'expires_at')::timestamptz, case when expires_at > v_stated_at then expires_at end) end
        where scope_id = s.id and seq = m.seq returning * into m;
        perform redate_memory(m);
    end if;
    insert into memory_sources select s.id, m.seq, unnest(v_sources), p_fact->>'quote' on conflict do nothing;

    if not m.replaced then
        v_targets := array(
            select seq from memories where scope_id = s.id and seq = any(v_targets) and stated_at <= v_stated_at);
        update memories set replaced = true, replaced_by = m.seq where scope_id = s.id and seq = any(v_targets);
        update memories set pinned = true
        where scope_id = s.id and seq = m.seq
          and exists (select from memories where scope_id = s.id and seq = any(v_targets) and pinned);
        perform drop_passages(s.id, v_targets);
    end if;
end $$;
