create table scopes (
    id bigint generated always as identity primary key,
    -- A hash of tenant and name, which also names the scope's cache entry. Erasing clears all three at once.
    digest bytea unique,
    tenant text,
    name text collate "C",
    shared boolean not null default false,
    learn boolean,  -- Null: on, unless shared.
    version bigint not null default 0,
    previous_version bigint not null default 0,
    memories_version bigint not null default 0,
    forgot_version bigint not null default 0,  -- When something was last forgotten, corrected or erased.
    last_seq bigint not null default 0,  -- Numbers both messages and memories.
    last_place bigint not null default 0,
    message_count bigint not null default 0,
    extracting_until timestamptz,
    last_failure jsonb,
    created_at timestamptz not null default now()
) with (fillfactor = 70);

create index scopes_by_name on scopes (tenant, name);

create table threads (
    id bigint generated always as identity primary key,
    scope_id bigint not null references scopes on delete cascade,
    name text collate "C" not null,
    last_stored_at timestamptz not null default now(),
    failures integer not null default 0,
    retry_at timestamptz,
    unique (scope_id, name)
) with (fillfactor = 70);

-- Hashes of what was erased, deleted or forgotten, so that work accepted earlier cannot bring it back.
create table tombstones (
    digest bytea primary key,
    buried_at timestamptz not null,
    -- An erased scope keeps these: a channel that came back personal would start learning from its members.
    shared boolean not null default false,
    learn boolean
);

-- Cache entries that hold something forgotten, until the sweeper has seen them purged.
create table cache_purges (
    digest bytea primary key,
    version bigint not null
);
