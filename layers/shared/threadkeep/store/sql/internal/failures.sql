-- Which failures still stand. One ends with the work that failed, whether that succeeds, is deleted or is forgotten.

create or replace function has_failing_messages(p_scope_id bigint) returns boolean
language plpgsql stable set enable_seqscan = off as $$
begin
    return exists (select from backlog where state = 'failed' and scope_id = p_scope_id)
        or exists (select from threads t where scope_id = p_scope_id and failures > 0
                   and exists (select from backlog where state = 'due' and scope_id = p_scope_id and thread_id = t.id));
end $$;

create or replace function failure_stands(s scopes, p_embedding text) returns boolean
language sql stable as $$
    select case s.last_failure->>'step' when 'extraction' then has_failing_messages(s.id)
                                        when 'embedding' then has_unembedded(s.id, p_embedding) end
$$;

-- A few of the users' messages that extraction has failed on, those set aside first. An outage blames none.
create or replace function failing_messages(p_scope_ids bigint[]) returns json
language plpgsql stable set enable_seqscan = off as $$
begin
    return (
        select coalesce(json_agg(json_build_object(
            'scope', (select name from scopes where id = scope_id), 'id', id, 'created_at', created_at,
            'opening', left(content, 200), 'set_aside', state = 'failed')), '[]')
        from (
            select b.scope_id, b.state, m.id, m.created_at, m.content from backlog b, lateral (
                select * from messages where scope_id = b.scope_id and seq = b.seq limit 1) m
            where b.state in ('due', 'failed') and b.scope_id = any(p_scope_ids) and m.role = 'user'
              and (b.state = 'failed' or b.attempts > 0)
            order by b.state desc, b.attempts desc, b.since desc, b.seq limit 5
        ) failing);
end $$;
