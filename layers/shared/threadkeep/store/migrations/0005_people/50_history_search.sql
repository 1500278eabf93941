-- Only large scopes pay for these two: a scope's first rows are read whole, in sql/internal/history.sql.

-- For a jump to a date. With the thread last, one thread's messages are picked out inside the index.
create index messages_by_time on messages (scope_id, created_at, seq, thread_id) where seq > {{limits.EARLY_MESSAGES}};

-- Finds the messages that have no passages, as passages_by_term finds the others.
create index messages_by_term on messages using gin ((terms || hashint8(scope_id)))
    with (gin_pending_list_limit = 128) where terms is not null and seq > {{limits.EARLY_MESSAGES}};
