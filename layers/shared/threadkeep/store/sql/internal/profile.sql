-- The newest 100 pinned memories, oldest first, for usecases/conversation/profile.py to choose from. Then, until the
-- profile is full and unless only the pinned are wanted, the newest notes and the weightiest facts and plans. Those
-- that the model rated highest stand before the notes, in up to half of the places, or many notes would crowd them out.
create or replace function profile(p_scope_id bigint, p_pinned_only boolean) returns json
language plpgsql stable set enable_sort = off set plan_cache_mode = force_generic_plan as $$
declare
    v_pinned bigint[] := array(
        select seq from memories
        where scope_id = p_scope_id and pinned and not replaced and type <> 'event'
          and (expires_at is null or expires_at > now())
        order by seq);
    v_seqs bigint[] := v_pinned[cardinality(v_pinned) - 99:];
    v_vital bigint[];
begin
    if not p_pinned_only then
        v_vital := array(
            select seq from memories
            where scope_id = p_scope_id and kind = 'fact' and type <> 'event' and not pinned and not replaced
              and (expires_at is null or expires_at > now()) and importance = 3 and weight >= 30
            order by weight desc, stated_at desc, seq desc limit {{limits.PROFILE_ENTRIES}} / 2);
        v_seqs := v_seqs || v_vital || array(
            select seq from memories
            where scope_id = p_scope_id and kind = 'note' and not pinned and not replaced
              and (expires_at is null or expires_at > now())
            order by stated_at desc, seq desc limit {{limits.PROFILE_ENTRIES}}
        ) || array(
            select seq from memories
            where scope_id = p_scope_id and kind = 'fact' and type <> 'event' and not pinned and not replaced
              and (expires_at is null or expires_at > now()) and seq <> all(v_vital)
            order by weight desc, stated_at desc, seq desc limit {{limits.PROFILE_ENTRIES}});
    end if;
    if v_seqs = '{}' then
        return '{"pinned_count": 0, "memories": []}';
    end if;
    return (
        select json_build_object('pinned_count', cardinality(v_pinned), 'memories', json_agg(json_build_object(
            'id', m.id, 'kind', m.kind, 'type', memory_type(m), 'text', m.text, 'author', m.author, 'pinned', m.pinned,
            'created_at', m.created_at, 'stated_at', m.stated_at, 'expires_at', m.expires_at) order by n))
        from unnest(v_seqs[:greatest({{limits.PROFILE_ENTRIES}}, least(100, cardinality(v_pinned)))])
                 with ordinality chosen (seq, n),
             lateral (select * from memories where scope_id = p_scope_id and seq = chosen.seq limit 1) m);
end $$;
