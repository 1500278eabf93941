-- Set where `trace` holds what a chat message quotes or forwards, and not a tool's result: the quoted messages' ids, as
-- far as they are known. Both kinds are shown only in their thread, are never learned from, and are forgotten alike.
alter table messages add column quoted_ids text[];

create index messages_that_quote on messages (scope_id, thread_id) where quoted_ids is not null;
