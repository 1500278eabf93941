-- The calls and tokens of the models.

-- Saves a process's running totals, and says whether it could. It shares a statement with a recall or a stored turn,
-- which it must neither fail nor hold up.
create or replace function save_usage(p_process uuid, p_totals jsonb) returns boolean
language plpgsql set lock_timeout = '20ms' as $$
begin
    insert into model_usage as u
    select t.day, p_process, t.purpose, t.model, t.calls, t.unmeasured_calls, t.input_tokens, t.cached_tokens,
           t.output_tokens
    from jsonb_populate_recordset(null::model_usage, p_totals) t
    on conflict (day, process, purpose, model) do update
    set calls = excluded.calls, unmeasured_calls = excluded.unmeasured_calls, input_tokens = excluded.input_tokens,
        cached_tokens = excluded.cached_tokens, output_tokens = excluded.output_tokens
    where excluded.calls > u.calls;
    return true;
exception when others then
    return false;
end $$;

create or replace function recent_usage() returns json
language plpgsql stable as $$
begin
    return (
        select coalesce(json_agg(t order by purpose desc, calls desc, model), '[]') from (
            select purpose, model, sum(calls) as calls, sum(unmeasured_calls) as unmeasured_calls,
                   sum(input_tokens) as input_tokens, sum(cached_tokens) as cached_tokens,
                   sum(output_tokens) as output_tokens
            from model_usage where day > (now() at time zone 'UTC')::date - {{limits.USAGE_DAYS}}
            group by purpose, model) t);
end $$;
