-- What was forgotten or deleted in a scope. A tombstone only has to outlive the queue, but an export may come back
-- years later, and in another deployment. So these stay as long as their scope, and their hashes do not depend on it.
create table removals (
    scope_id bigint not null references scopes on delete cascade,
    id bigint generated always as identity,
    kind text not null check (kind in ('message', 'memory')),
    hash bytea not null,  -- Of a message's id, or a memory's fingerprint.
    created_at timestamptz not null,  -- The removed thing's. Tells it from another with the same hash.
    removed_at timestamptz not null,
    primary key (scope_id, id),
    unique (scope_id, kind, hash, created_at)
);

-- The id that an imported memory had in its file. Here that id may be taken, or another memory may say the same.
create table memory_origins (
    scope_id bigint not null,
    id uuid not null,
    memory_seq bigint not null,
    replaced_by uuid,  -- The replacement may come on a later page.
    primary key (scope_id, id),
    foreign key (scope_id, memory_seq) references memories on delete cascade
);

create index memory_origins_by_memory on memory_origins (scope_id, memory_seq);
create index memory_origins_by_replacement on memory_origins (scope_id, replaced_by) where replaced_by is not null;
