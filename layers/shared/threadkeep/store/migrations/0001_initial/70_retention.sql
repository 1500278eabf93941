-- A message is as old as its own date, but no younger than when it was stored: a future date must not keep it.
create index messages_by_age on messages (least(created_at, to_timestamp(place / 1000000)));
create index memories_by_age on memories (stated_at);
