-- Signed-in users: what each has spent, and the keys that their tokens are checked against.

-- Adds `p_owed` tokens, which may be negative, to a user's day. If the user is then within both limits, it also counts
-- `p_requests` and sets `p_reserve` tokens aside. A minute's requests may come at once, and are earned back evenly.
-- A limit of 0 is none.
create or replace function admit_user(
    p_user bytea, p_owed bigint, p_requests double precision, p_reserve bigint, p_per_minute integer, p_daily_tokens bigint
) returns json language plpgsql as $$
declare
    u user_spending := lock_spending(p_user);
    v_now timestamptz := greatest(clock_timestamp(), u.counted_at);
    v_requests double precision :=
        greatest(0, u.requests - extract(epoch from v_now - u.counted_at) * p_per_minute / 60);
    v_tokens bigint := greatest(0, p_owed + case when u.counted_at::date = v_now::date then u.tokens else 0 end);
    v_over text := case
        when p_daily_tokens > 0 and v_tokens >= p_daily_tokens then 'day'
        when p_per_minute > 0 and p_requests > 0 and v_requests + p_requests > p_per_minute then 'minute' end;
begin
    if v_over is null then
        v_requests := case when p_per_minute > 0 then v_requests + p_requests else 0 end;
        v_tokens := v_tokens + p_reserve;
    end if;
    update user_spending set requests = v_requests, tokens = v_tokens, counted_at = v_now where digest = p_user;
    return json_build_object('over', v_over, 'requests', v_requests, 'tokens', v_tokens);
end $$;

-- Corrects a user's counts by what a request turned out to use, and returns that day's tokens.
create or replace function charge_user(p_user bytea, p_owed bigint, p_requests double precision) returns bigint
language plpgsql as $$
declare
    v_tokens bigint := greatest(0, (lock_spending(p_user)).tokens + p_owed);
begin
    update user_spending set tokens = v_tokens, requests = requests + p_requests where digest = p_user;
    return v_tokens;
end $$;

-- Of two fetches, the later one holds, whichever is saved first.
create or replace function save_issuer_keys(p_issuer text, p_key_set text, p_fetched_at double precision)
returns boolean language plpgsql as $$
begin
    insert into issuer_keys as k values (p_issuer, p_key_set, p_fetched_at)
    on conflict (issuer) do update set key_set = excluded.key_set, fetched_at = excluded.fetched_at
    where excluded.fetched_at > k.fetched_at;
    return found;
end $$;

create or replace function read_issuer_keys(p_issuer text) returns json
language plpgsql stable as $$
begin
    return (select json_build_array(fetched_at, key_set) from issuer_keys where issuer = p_issuer);
end $$;
