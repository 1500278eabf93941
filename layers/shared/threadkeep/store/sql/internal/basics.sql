-- What routines of every subject use.

create or replace function microseconds(p_at timestamptz) returns bigint
language sql stable as $$ select (extract(epoch from p_at) * 1000000)::bigint $$;

-- Ends the call with an error for the user. store/postgres.py turns the HTTP status into an exception.
create or replace function refuse(p_status integer, p_message text) returns void
language plpgsql as $$
begin
    raise exception using errcode = 'TK' || p_status, message = p_message;
end $$;
