-- Has history that the first release extracted read again, for events and plans.

-- For each thread with such history: how many messages, and the bytes that each side said.
create or replace function history_to_reread(p_scope bytea, p_assistant_chars integer) returns json
language plpgsql stable as $$
declare
    s scopes := (select one from scopes one where digest = p_scope);
begin
    return thread_sizes(s.id, array(select unread_for_events(s)), p_assistant_chars);
end $$;

-- Puts that history on the backlog, due now.
create or replace function start_rereading(p_scope bytea) returns void
language plpgsql as $$
declare
    s scopes := lock_scope(p_scope);
begin
    if not coalesce(s.learn, not s.shared) then
        perform refuse(409, 'reread: this scope does not learn. Set `learn` with PATCH /v1/scopes first.');
    end if;
    insert into backlog (scope_id, seq, thread_id, state, rereading)
    select s.id, seq, thread_id, 'due', true from messages
    where scope_id = s.id and seq in (select unread_for_events(s));
end $$;
