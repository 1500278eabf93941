-- Scopes' settings, status and waiting work.

-- Changes a scope's settings. A null leaves that setting as it is.
create or replace function configure_scope(p_scope jsonb, p_shared boolean, p_learn boolean, p_at timestamptz)
returns json language plpgsql set enable_seqscan = off as $$
declare
    s scopes := open_scope(p_scope, p_at);
begin
    update scopes set shared = coalesce(p_shared, shared), learn = coalesce(p_learn, learn)
    where id = s.id returning * into s;
    return json_build_object('scope', scope_json(s), 'purge', require_purge(s));
end $$;

-- The settings that a scope has, or would have with its next message: an erased one keeps them.
create or replace function scope_settings(p_scope bytea) returns json
language plpgsql stable set enable_seqscan = off as $$
begin
    return (
        select json_build_object('shared', shared, 'learn', coalesce(learn, not shared)) from (
            select 1 as rank, shared, learn from scopes where digest = p_scope
            union all select 2, shared, learn from tombstones where digest = p_scope
            union all select 3, false, null
        ) known order by rank limit 1);
end $$;

-- Lists scopes by name. With p_pattern, a regular expression, only those whose name it is found in.
create or replace function list_scopes(
    p_tenant text, p_name text, p_prefix text, p_pattern text, p_after text, p_limit integer
) returns json language plpgsql stable set enable_seqscan = off as $$
begin
    return (
        select coalesce(json_agg(json_build_object('position', s.name, 'row', scope_json(s)) order by s.name), '[]')
        from (
            select * from scopes_of(p_tenant, p_name, p_prefix)
            where name > coalesce(p_after, '') and (p_pattern is null or name ~ p_pattern)
            order by name limit p_limit
        ) s);
end $$;

-- Counts what a tenant's scopes hold, and the work that waits for them.
create or replace function status(p_tenant text, p_name text, p_prefix text, p_extraction boolean, p_embedding text)
returns json language plpgsql stable set enable_seqscan = off as $$
declare
    v_ids bigint[] := array(select id from scopes_of(p_tenant, p_name, p_prefix));
    v_memories bigint;
    v_events bigint;
begin
    select count(*) filter (where memory_type(m) <> 'event'), count(*) filter (where memory_type(m) = 'event')
    into v_memories, v_events from memories m where scope_id = any(v_ids) and not replaced;
    return (
        select json_build_object(
            'messages', (select coalesce(sum(message_count), 0) from scopes where id = any(v_ids)),
            'memories', v_memories, 'events', v_events,
            'unembedded', count_unembedded(v_ids, p_embedding),
            'unextracted', count(*) filter (where state <> 'held'),
            'failed', count(*) filter (where state = 'failed'),
            'held', count(*) filter (where state = 'held' and resumes_as is null),
            'backlog_age_seconds', (select round(extract(epoch from now() - min(w.since)))
                                    from waiting_work(p_extraction, p_embedding) w where w.scope_id = any(v_ids)),
            'failing', failing_messages(v_ids), 'extracts', p_extraction,
            'last_failure', (
                select last_failure || jsonb_build_object('scope', name) from scopes s
                where id = any(v_ids) and last_failure is not null and failure_stands(s, p_embedding)
                order by last_failure->>'at' desc limit 1))
        from backlog where scope_id = any(v_ids));
end $$;

-- Records why a scope's extraction or embedding last failed. With no reason, clears the failure that this step left.
create or replace function record_failure(p_scope_id bigint, p_step text, p_reason text) returns void
language plpgsql set enable_seqscan = off as $$
begin
    if p_reason is null then
        update scopes set last_failure = null where id = p_scope_id and last_failure->>'step' = p_step;
    else
        update scopes set last_failure = jsonb_build_object('at', now(), 'step', p_step, 'reason', p_reason)
        where id = p_scope_id;
    end if;
end $$;

-- Makes a scope's waiting and failed messages due now, and with p_imported its imported ones too.
create or replace function flush(p_scope bytea, p_imported boolean) returns json
language plpgsql set enable_seqscan = off as $$
declare
    s scopes := lock_scope(p_scope);
begin
    update backlog set state = 'due', since = now(), attempts = case state when 'failed' then 0 else attempts end
    where scope_id = s.id and (state in ('waiting', 'failed') or (p_imported and state = 'held' and resumes_as is null));
    update threads set retry_at = null where scope_id = s.id and retry_at is not null;
    return json_build_object(
        'scope_id', s.id, 'messages', (select count(*) from backlog where state = 'due' and scope_id = s.id));
end $$;
