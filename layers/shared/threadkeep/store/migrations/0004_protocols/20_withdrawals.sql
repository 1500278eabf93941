alter table messages
    -- On a user's message: the id of the one before it in the history that an OpenAI client sent with it.
    add column follows text collate "C",
    -- Edited or regenerated away. It is `forgotten` too, which every reader knows, but it can come back.
    add column withdrawn boolean not null default false,
    add column withdrawn_from backlog_state;  -- Its state on the backlog then, if it was not extracted yet.

-- Set while all its sources are withdrawn and it stands as never true: what is needed to undo that.
alter table memories add column withdrawal jsonb;
