-- Set on a thread that has given up its name, while its last messages are being deleted.
alter table threads add column deleted_at timestamptz;
create index threads_being_deleted on threads (scope_id) where deleted_at is not null;
