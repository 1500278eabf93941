-- Pins each routine's settings, since a pooled session has none of ours, and shuts out every other role.
do $$
declare
    v_path text := concat_ws(', ', 'threadkeep',
        (select extnamespace::regnamespace from pg_extension where extname = 'vector'), 'pg_temp');
    v_name text;
begin
    -- SQL-language routines are only called from these, and stay free to be inlined.
    for v_name in
        select p.oid::regprocedure from pg_proc p join pg_language l on l.oid = p.prolang
        where p.pronamespace = 'threadkeep'::regnamespace and l.lanname = 'plpgsql'
    loop
        execute format('alter function %s set search_path = %s set timezone = ''UTC'' set jit = off', v_name, v_path);
    end loop;
    for v_name in
        select oid::regclass from pg_class
        where relnamespace = 'threadkeep'::regnamespace and relkind in ('r', 'p') and not relrowsecurity
    loop
        execute format('alter table %s enable row level security', v_name);
    end loop;
    -- The planner's statistics keep sample values, and would keep them after an erasure.
    for v_name in
        select format('%s alter %I', c.oid::regclass, a.attname)
        from pg_class c join pg_attribute a on a.attrelid = c.oid
        where c.relnamespace = 'threadkeep'::regnamespace and c.relkind = 'r' and a.attnum > 0 and not a.attisdropped
          and a.attlen = -1 and a.attstattarget is distinct from 0
          and a.atttypid not in ('bytea'::regtype, 'integer[]'::regtype)  -- Hashes.
          and a.attname not in ('role', 'kind', 'tenant')
    loop
        execute format('alter table %s set statistics 0', v_name);
    end loop;
    for v_name in
        select 'public' union select rolname from pg_roles where rolname in ('anon', 'authenticated', 'service_role')
    loop
        execute format('revoke all on schema threadkeep from %1$s;
                        revoke all on all tables in schema threadkeep from %1$s;
                        revoke all on all sequences in schema threadkeep from %1$s;
                        revoke all on all functions in schema threadkeep from %1$s', v_name);
    end loop;
end $$;
