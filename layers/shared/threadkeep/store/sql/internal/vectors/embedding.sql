-- Each new vector leaves the old one behind as a dead row. Waiting for vacuum keeps the table from doubling.
create or replace function vacuum_is_behind() returns boolean
language sql stable as $$
    select current_setting('autovacuum')::boolean
       and pg_stat_get_dead_tuples(oid) > 10000 + 0.1 * greatest(reltuples, pg_stat_get_live_tuples(oid))
    from pg_class where oid = 'passages'::regclass
$$;
