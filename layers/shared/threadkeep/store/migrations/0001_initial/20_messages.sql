create table messages (
    scope_id bigint not null,
    seq bigint not null,
    thread_id bigint not null,
    -- History is read in the order (place, seq). That is the order stored, except that a turn which waited on the
    -- queue takes the place of the moment it was accepted, ahead of the turns that overtook it.
    place bigint not null,
    created_at timestamptz not null,
    learn boolean not null,
    command boolean not null default false,
    forgotten boolean not null default false,
    id text collate "C" not null,
    role text not null check (role in ('user', 'assistant')),
    author text,
    timezone text,
    content text not null,
    primary key (scope_id, seq),
    unique (scope_id, id)
);

create index messages_by_scope on messages (scope_id, place, seq);
create index messages_by_thread on messages (thread_id, place, seq);

-- waiting: still in the window. due: to be extracted now. held: imported, extracted on request. failed: set aside.
create type backlog_state as enum ('waiting', 'due', 'held', 'failed');

-- A row for each message that has not been extracted. It goes in the transaction that stores the facts.
create table backlog (
    scope_id bigint not null,
    seq bigint not null,
    thread_id bigint not null,
    since timestamptz not null default now(),
    state backlog_state not null,
    attempts integer not null default 0,
    done_chars integer not null default 0,  -- A long message is extracted in parts.
    primary key (scope_id, seq),
    foreign key (scope_id, seq) references messages on delete cascade
) with (autovacuum_vacuum_scale_factor = 0.05);

-- Without seq, each thread's key is stored once, which saves 60 bytes a message.
create index backlog_by_state on backlog (state, scope_id, thread_id);

-- What "forget …" listed, until the same person picks from it or says something else.
create table offers (
    thread_id bigint not null references threads on delete cascade,
    author text not null,
    offer jsonb not null,  -- Ids only.
    expires_at timestamptz not null,
    primary key (thread_id, author)
);
