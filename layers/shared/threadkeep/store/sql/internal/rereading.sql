-- The messages to read again for events and plans: users' messages that were extracted for facts alone, and the bot's
-- around them. None while the scope does not learn.
create or replace function unread_for_events(s scopes) returns setof bigint
language plpgsql stable as $$
begin
    return query
    with marked as (
        select seq, thread_id, role, count(*) filter (where role = 'user') over (partition by thread_id order by place, seq) as turn,
               learn and not forgotten and not read_for_events
                   and seq not in (select seq from backlog where scope_id = s.id) as is_free,
               -- It has given its events already, in the scope that it was exported from, or it says what was never true.
               seq in (select link.message_seq
                       from memory_sources link join memories f on (f.scope_id, f.seq) = (link.scope_id, link.memory_seq)
                       where link.scope_id = s.id and (f.type <> 'fact' or f.never_true)) as is_settled
        from messages where scope_id = s.id and coalesce(s.learn, not s.shared)
    )
    select seq from (
        select *, bool_or(role = 'user' and is_free and not is_settled) over (
            partition by thread_id order by turn range between current row and 1 following) as borders_unread
        from marked
    ) bordered
    where is_free and case role when 'user' then not is_settled else borders_unread end;
end $$;
