-- Runs first in every migration's transaction. Nothing here outlives it, so a transaction pooler is safe.
set local statement_timeout = '9min';  -- Supabase's default is 2 minutes; the function has 10.
select pg_advisory_xact_lock(hashtext('threadkeep.migrate'));
set local lock_timeout = '1s';  -- Requests queue up behind a lock that is being waited for.
set local client_min_messages = warning;
set local check_function_bodies = off;  -- Routines call each other across files.
create schema if not exists threadkeep;
set local search_path = threadkeep;
create table if not exists migrations (number integer primary key, applied_at timestamptz not null default now());
select number from migrations;
