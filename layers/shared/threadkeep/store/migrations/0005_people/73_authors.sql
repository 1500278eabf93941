-- A deletion asks whether anything of its authors is left, which would else read the whole scope for each of them.
create index messages_by_author on messages (scope_id, author) where author is not null;
create index memories_by_author on memories (scope_id, author) where author is not null;
