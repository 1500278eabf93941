-- Gathers statistics for the tables that have doubled since they last got any. For the end of a bulk write.
--
-- To a planner that takes a table for nearly empty, all indexes that start with the scope are equally good, so it may
-- read a whole scope to find one row. A session keeps that plan until there are new statistics, and autovacuum comes
-- only once a minute. A table that was measured at 500 pages has statistics that hold at any size.
create or replace function analyze_outgrown_tables() returns void
language plpgsql as $$
declare
    v_table regclass;
begin
    for v_table in
        select oid from pg_class
        where oid = any('{messages,passages,backlog,memories,memory_sources,memory_origins,memory_terms}'::regclass[])
          and relpages < 500 and pg_relation_size(oid) > 8192 * (2 * relpages + 2)
    loop
        execute format('analyze (skip_locked) %s', v_table);
    end loop;
end $$;
