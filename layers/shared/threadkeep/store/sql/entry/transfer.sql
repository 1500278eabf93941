-- Exports and imports scopes, a page at a time.

-- Exports one page of records. If more follows, it ends with a null row. Sorting is off: right after an import the
-- planner takes the tables for empty, and would sort a whole thread for each answer instead of following its index.
create or replace function export_page(
    p_tenant text, p_name text, p_prefix text, p_after jsonb, p_limit integer, p_bytes integer
) returns json language plpgsql stable set enable_sort = off as $$
declare
    s scopes;
    v_from jsonb;
    v_next record;
    v_rows json[] := '{}';
begin
    for s in
        select * from scopes_of(p_tenant, p_name, p_prefix) where name >= p_after->>0 order by name limit p_limit + 2
    loop
        v_from := case when s.name = p_after->>0 then p_after else '[null, 0, 0, 0]' end;
        for v_next in
            select json_build_array(s.name, 0, 0, 0) as after, json_build_object(
                'type', 'scope', 'scope', s.name, 'shared', s.shared, 'learn', s.learn, 'created_at', s.created_at
            ) as record
            where s.name <> p_after->>0
            union all
            select * from records_of(s, (v_from->>1)::bigint, (v_from->>2)::bigint, (v_from->>3)::bigint,
                                        p_limit + 1 - cardinality(v_rows))
        loop
            p_bytes := p_bytes - octet_length(v_next.record::text);
            if cardinality(v_rows) = p_limit or (p_bytes < 0 and cardinality(v_rows) > 0) then
                return to_json(v_rows || json '{"row": null}');
            end if;
            v_rows := v_rows || json_build_object('position', v_next.after, 'row', v_next.record);
        end loop;
    end loop;
    return to_json(v_rows);
end $$;

-- Imports one scope's part of a page, in one transaction. Unless p_restore, it leaves out what an erasure of the scope
-- covers; what was restored since counts as already here. Planning anew for each record would take half of the time.
create or replace function import_records(
    p_scope jsonb, p_settings jsonb, p_removals jsonb, p_turns jsonb, p_memories jsonb,
    p_exported_at timestamptz, p_at timestamptz, p_restore boolean
) returns jsonb language plpgsql set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_digest bytea := decode(p_scope->>'digest', 'hex');
    v_erased_at timestamptz := (select erased_at from erasures where digest = v_digest);
    v_scope_id bigint := (select id from scopes where digest = v_digest);
    v_left_out integer := 0;
    v_result jsonb := '{"purge": null, "counts": {"messages": 0, "memories": 0}}';
begin
    if v_erased_at is not null and not p_restore then
        v_left_out := count_records(p_turns, p_memories);
        p_turns := (
            select coalesce(jsonb_agg(jsonb_set(turn, '{messages}', kept) order by t.n), '[]')
            from jsonb_array_elements(p_turns) with ordinality t (turn, n), lateral (
                select jsonb_agg(message order by g.n) as kept
                from jsonb_array_elements(turn->'messages') with ordinality g (message, n)
                where not erasure_covers(v_digest, v_erased_at, p_exported_at, message)
                   or is_stored(v_scope_id, turn->>'thread', message)
            ) filtered where kept is not null);
        p_memories := (
            select coalesce(jsonb_agg(memory order by n), '[]')
            from jsonb_array_elements(p_memories) with ordinality g (memory, n)
            where not erasure_covers(v_digest, v_erased_at, p_exported_at, memory)
               or imported_memory(v_scope_id, (memory->>'id')::uuid) is not null);
        v_left_out := v_left_out - count_records(p_turns, p_memories);
        -- Settings and deletions alone must not bring back the scope's name. A newer file may still limit its learning.
        if p_exported_at <= v_erased_at or (
            (p_settings->>'created_at')::timestamptz <= v_erased_at
            and not (p_settings->>'shared')::boolean and p_settings->>'learn' is distinct from 'false')
        then
            p_settings := null;
        end if;
        p_removals := (
            select coalesce(jsonb_agg(removal), '[]') from jsonb_array_elements(p_removals) removal
            where v_scope_id is not null or least((removal->>'created_at')::timestamptz, p_exported_at) > v_erased_at);
    end if;
    if p_settings is not null or p_removals <> '[]' or p_turns <> '[]' or p_memories <> '[]' then
        v_result := store_records(p_scope, p_settings, p_removals, p_turns, p_memories, p_exported_at, p_at);
        -- Only now is the scope's lock held.
        if not p_restore and v_erased_at is distinct from (select erased_at from erasures where digest = v_digest) then
            perform refuse(410, 'scope: it was erased while this request was under way. Send it again.');
        end if;
        perform analyze_outgrown_tables();
    end if;
    return v_result || jsonb_build_object('erased', v_left_out);
end $$;

-- For each thread with held messages: how many, and the bytes that each side said.
create or replace function held_history(p_scope bytea, p_assistant_chars integer) returns json
language plpgsql stable as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
begin
    return thread_sizes(
        v_scope_id, array(select seq from backlog where state = 'held' and scope_id = v_scope_id), p_assistant_chars);
end $$;
