-- The calls of our routines that are under way, each as its backend and start.
select pid, query_start from pg_stat_activity
where datname = current_database() and state = 'active' and starts_with(query, 'select threadkeep.')
