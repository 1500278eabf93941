-- Pauses and resumes extraction when a scope's settings change.

-- Holds a scope's backlog when it stops learning, and lets it go on when it learns again. A message that comes
-- meanwhile is on the backlog only if it was sent with `learn: true`, and is not held.
create or replace function pause_or_resume_backlog() returns trigger
language plpgsql set enable_seqscan = off as $$
begin
    if coalesce(new.learn, not new.shared) then
        update backlog set state = resumes_as, resumes_as = null, since = now()
        where state = 'held' and scope_id = new.id and resumes_as is not null;
    elsif coalesce(old.learn, not old.shared) or new.learn is distinct from old.learn then
        update backlog set state = 'held', resumes_as = state where scope_id = new.id and resumes_as is null;
        perform record_failure(new.id, 'extraction', null);
    end if;
    return null;
end $$;

-- A trigger, because a request, a chat platform and an import can each change these settings.
do $$
begin
    -- Asked first, since replacing it would stop every write while it waits for its lock.
    if not exists (select from pg_trigger where tgrelid = 'scopes'::regclass and tgname = 'learning_changed') then
        create trigger learning_changed after update of shared, learn on scopes for each row
        when ((old.shared, old.learn) is distinct from (new.shared, new.learn))
        execute function pause_or_resume_backlog();
    end if;
end $$;
