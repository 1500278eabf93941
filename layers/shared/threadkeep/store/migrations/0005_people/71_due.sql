-- Finds a batch without sorting all that its thread has due, which after an import may be its whole history.
create index backlog_due on backlog (scope_id, thread_id, seq) where state = 'due';
