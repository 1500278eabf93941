-- What `threadkeep doctor` reads.

create or replace function applied_migrations() returns json
language plpgsql stable as $$
begin
    return (select coalesce(json_agg(number), '[]') from migrations);
end $$;

-- The backlog of all tenants together. It names no scope.
create or replace function backlog_health(p_quiet_seconds double precision, p_embedding text) returns json
language plpgsql stable as $$
begin
    return (
        select json_build_object(
            'due', count(*) filter (where b.state = 'due'),
            'due_seconds', (select coalesce(extract(epoch from now() - min(since)), 0)
                            from waiting_work(true, null)),
            'unembedded_seconds', (select coalesce(extract(epoch from now() - min(since)), 0)
                                   from waiting_work(false, p_embedding)),
            'failed', count(*) filter (where b.state = 'failed'),
            -- The sweeper, which runs each minute, would have made these due.
            'unswept', count(*) filter (
                where b.state = 'waiting' and t.last_stored_at < now() - make_interval(secs => p_quiet_seconds + 600)),
            'unembedded', count_unembedded(array(select id from scopes where digest is not null), p_embedding),
            'late_purges', (select count(*) from cache_purges where version < microseconds(now() - interval '10 min')),
            'last_failure', (
                select last_failure from scopes s
                where last_failure is not null and digest is not null and failure_stands(s, p_embedding)
                order by last_failure->>'at' desc limit 1))
        from backlog b join threads t on t.id = b.thread_id
        join scopes s on s.id = b.scope_id and s.digest is not null);
end $$;
