-- What no index of terms covers, for a forget to read whole. Both hold few distinct keys, and so take 7 bytes a row.
create index passages_read_whole on passages (scope_id) where not indexed and spot > 0;
create index messages_read_whole on messages (scope_id)
    where trace is not null or terms is not null and seq <= {{limits.EARLY_MESSAGES}};
