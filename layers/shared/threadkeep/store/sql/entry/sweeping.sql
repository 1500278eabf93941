-- What the sweeper does each minute.

-- Makes quiet threads due for extraction, deletes expired offers, tombstones and usage, and reports what is left for
-- the sweeper to finish.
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
    delete from model_usage where ctid in (
        select ctid from model_usage where day < current_date - {{limits.USAGE_DAYS}} for update skip locked);
    delete from user_spending where ctid in (
        select ctid from user_spending where counted_at < now() - interval '1 day' for update skip locked);
    v_left := json_build_object(
        'purges', pending_purges(),
        'erased', (select coalesce(json_agg(id), '[]') from (
            select id from scopes where digest is null
            union select scope_id from threads where deleted_at is not null) uncleared),
        'behind', json_array_length(scopes_behind(p_extraction, p_embedding, 1)) > 0,
        'backlog_age_seconds', (select coalesce(extract(epoch from now() - min(since)), 0)
                                from waiting_work(p_extraction, p_embedding)));
    perform time_unembedded(p_embedding);  -- Last, as writers wait for the scopes that it changes.
    return v_left;
end $$;

-- Picks scopes with extraction or embedding to do. A random choice, so that scopes which keep failing cannot starve
-- the others.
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

-- The oldest cache entries that still have to be purged.
create or replace function pending_purges() returns json
language plpgsql as $$
begin
    return (select coalesce(json_agg(json_build_object('digest', encode(digest, 'hex'), 'version', version)), '[]')
            from (select * from cache_purges order by version limit 200) oldest);
end $$;

-- Records that these cache entries were purged. Returns the next purges to do.
create or replace function settle_purges(p_purges jsonb) returns json
language plpgsql as $$
begin
    delete from cache_purges p using jsonb_to_recordset(p_purges) as done (digest text, version bigint)
    where p.digest = decode(done.digest, 'hex') and p.version <= done.version;
    return pending_purges();
end $$;

-- Deletes a bounded part of what is older than the retention period, from the scope that holds the oldest of it.
-- Returns false when nothing is that old.
create or replace function expire_oldest(p_days double precision) returns boolean
language plpgsql as $$
declare
    v_cutoff timestamptz := now() - make_interval(secs => p_days * 86400);
    s scopes;
    v_without_successor bigint[];
begin
    s := lock_scope((
        select digest from (
            (select owner.digest, least(m.created_at, to_timestamp(m.place / 1000000)) as said_at
             from messages m join scopes owner on owner.id = m.scope_id and owner.digest is not null
             where least(m.created_at, to_timestamp(m.place / 1000000)) < v_cutoff order by 2 limit 1)
            union all
            (select owner.digest, m.stated_at
             from memories m join scopes owner on owner.id = m.scope_id and owner.digest is not null
             where m.stated_at < v_cutoff order by 2 limit 1)
        ) oldest order by said_at limit 1));
    if s.id is null then
        return false;
    end if;

    v_without_successor := array(
        select seq from memories where scope_id = s.id and replaced and replaced_by is null);
    perform drop_memories(s.id, array(
        select seq from memories where scope_id = s.id and stated_at < v_cutoff order by stated_at limit 500));
    perform drop_messages(s.id, array(
        select seq from messages
        where scope_id = s.id and least(created_at, to_timestamp(place / 1000000)) < v_cutoff limit 2000));
    -- A history goes with its latest version. Left alone, it would end on a value that no longer held.
    perform drop_memories(s.id, versions_of(s.id, array(
        select seq from memories where scope_id = s.id and replaced and replaced_by is null
        except select unnest(v_without_successor))));
    perform require_purge(s);

    -- A scope's name may itself say who someone is, so an emptied scope goes too. Only work older than the cutoff is
    -- voided, and the scope's settings outlast it, as after an erasure. Nobody asked for this one, so it bars no import.
    if not exists (select from messages where scope_id = s.id)
        and not exists (select from memories where scope_id = s.id)
    then
        perform detach_scope(jsonb_build_object('digest', encode(s.digest, 'hex')), v_cutoff);
        perform clear_erased(s.id);
    end if;
    return true;
end $$;
