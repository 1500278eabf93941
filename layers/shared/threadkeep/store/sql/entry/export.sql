-- One page. If more follows, it ends with a null row. Right after an import the planner takes the tables for empty,
-- and would sort a whole thread for each answer instead of following its index.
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
