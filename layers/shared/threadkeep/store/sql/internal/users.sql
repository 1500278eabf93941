-- What the routines for signed-in users share.

-- Locks and returns a user's row of spending, which it makes if there is none.
create or replace function lock_spending(p_user bytea) returns user_spending
language plpgsql as $$
declare
    u user_spending;
begin
    insert into user_spending (digest) values (p_user)
    on conflict (digest) do update set tokens = user_spending.tokens returning * into u;
    return u;
end $$;
