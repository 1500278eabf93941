create table memories (
    scope_id bigint not null,
    seq bigint not null,
    id uuid not null unique default gen_random_uuid(),
    kind text not null check (kind in ('fact', 'note')),
    text text not null,
    fingerprint bytea not null,  -- A hash of the folded text.
    passages jsonb not null,  -- As index_passages takes them, so that a replaced memory can become current again.
    author text,
    pinned boolean not null default false,
    standalone boolean not null default false,  -- Saved or corrected directly, so it outlives its sources.
    replaced boolean not null default false,
    replaced_by bigint,
    created_at timestamptz not null,
    stated_at timestamptz not null,  -- When it was last said; decides which of two facts is the newer.
    expires_at timestamptz,
    primary key (scope_id, seq)
);

create unique index memories_said_once on memories (scope_id, fingerprint) where not replaced;
create index memories_replaced on memories (scope_id, fingerprint) where replaced;
create index memories_by_replacement on memories (scope_id, replaced_by) where replaced_by is not null;
create index memories_pinned on memories (scope_id, seq) where pinned and not replaced;
create index memories_newest on memories (scope_id, kind, stated_at, seq) where not pinned and not replaced;

create table memory_sources (
    scope_id bigint not null,
    memory_seq bigint not null,
    message_seq bigint not null,
    quote text,
    primary key (scope_id, memory_seq, message_seq),
    foreign key (scope_id, memory_seq) references memories on delete cascade,
    foreign key (scope_id, message_seq) references messages on delete cascade
);

create index memory_sources_by_message on memory_sources (scope_id, message_seq);
