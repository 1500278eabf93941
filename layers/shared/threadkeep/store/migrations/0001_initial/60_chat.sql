-- The chat events that a worker has taken up, by hash. They make a repeat harmless, and count each sender's messages.
create table chat_events (
    key bytea primary key,
    scope bytea,
    conversation bytea,
    sender bytea,
    admitted boolean not null default false,  -- Within the sender's limit, and counted towards it.
    warned boolean not null default false,
    lease text,
    leased_until timestamptz,
    posts jsonb,  -- The answer, from when it is written until it is sent.
    posted integer not null default 0,
    done boolean not null default false,
    created_at timestamptz not null default now()
);

create index chat_events_by_scope on chat_events (scope);
create index chat_events_by_conversation on chat_events (conversation) where admitted;
create index chat_events_by_sender on chat_events (sender, created_at);
create index chat_events_by_age on chat_events (created_at);
create index chat_events_unsent on chat_events (created_at) where posts is not null;

-- The channel of a person's direct messages, hashed as a scope's name is. Never a phone number: those change hands.
create table chat_aliases (
    digest bytea primary key,
    scope_id bigint not null references scopes on delete cascade
);

create index chat_aliases_by_scope on chat_aliases (scope_id);
