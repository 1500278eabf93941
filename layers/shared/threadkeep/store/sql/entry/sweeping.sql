-- Lets time do its work, and reports what is left for the sweeper to finish.
create or replace function sweep(p_quiet_seconds double precision, p_extraction boolean, p_embedding text) returns json
language plpgsql as $$
declare
    v_left json;
begin
    -- Rows that a writer holds are skipped, not awaited: the sweeper must not deadlock.
    update backlog set state = 'due', since = now()
    where (scope_id, seq) in (
        select b.scope_id, b.seq from backlog b join threads t on t.id = b.thread_id
        where (b.state = 'waiting' and t.last_stored_at <= now() - make_interval(secs => p_quiet_seconds))
           -- What was set aside gets three more tries, a day apart, in case the model was to blame.
           or (b.state = 'failed' and b.attempts < 8 and b.since < now() - interval '1 day')
        limit 20000 for update of b skip locked);
    delete from offers where ctid in (select ctid from offers where expires_at < now() for update skip locked);
    -- No job outlives 14 days on its queue and 14 more among the dead letters.
    delete from tombstones where ctid in (
        select ctid from tombstones
        where buried_at < now() - interval '30 days' and not shared and learn is null for update skip locked);
    v_left := json_build_object(
        'purges', pending_purges(),
        'erased', (select coalesce(json_agg(id), '[]') from scopes where digest is null),
        'behind', json_array_length(scopes_behind(p_extraction, p_embedding, 1)) > 0,
        'backlog_age_seconds', (select coalesce(extract(epoch from now() - min(since)), 0)
                                from waiting_work(p_extraction, p_embedding)));
    perform time_unembedded(p_embedding);  -- Last, as writers wait for the scopes that it changes.
    return v_left;
end $$;

-- As older code calls it.
create or replace function sweep(p_quiet_seconds double precision, p_embedding text) returns json
language plpgsql as $$ begin return sweep(p_quiet_seconds, true, p_embedding); end $$;

-- A random choice, so that scopes which keep failing cannot starve the others.
create or replace function scopes_behind(p_extraction boolean, p_embedding text, p_limit integer) returns json
language plpgsql as $$
begin
    return (
        select coalesce(json_agg(id), '[]') from (
            select id from scopes
            where digest is not null and (extracting_until is null or extracting_until < now()) and id in (
                select b.scope_id from backlog b join threads t on t.id = b.thread_id
                where p_extraction and b.state = 'due' and (t.retry_at is null or t.retry_at <= now())
                union
                select scopes_with_unembedded(p_embedding))
            order by random() limit p_limit
        ) chosen);
end $$;

create or replace function pending_purges() returns json
language plpgsql as $$
begin
    return (select coalesce(json_agg(json_build_object('digest', encode(digest, 'hex'), 'version', version)), '[]')
            from (select * from cache_purges order by version limit 200) oldest);
end $$;

-- Returns the next purges to do.
create or replace function settle_purges(p_purges jsonb) returns json
language plpgsql as $$
begin
    delete from cache_purges p using jsonb_to_recordset(p_purges) as done (digest text, version bigint)
    where p.digest = decode(done.digest, 'hex') and p.version <= done.version;
    return pending_purges();
end $$;
