-- What a program that mirrors a scope reads. Versions are the scope's, and so microseconds.
alter table memories add column changed_version bigint not null default (extract(epoch from now()) * 1e6)::bigint;
create index memories_by_change on memories (scope_id, changed_version, seq);

-- From when on the scope's changes are known. A reader whose place is earlier has to start again.
alter table scopes add column first_version bigint not null default (extract(epoch from now()) * 1e6)::bigint;

-- That a memory is gone, for whatever reason. It holds nothing of its words.
create table gone_memories (
    scope_id bigint not null references scopes on delete cascade,
    changed_version bigint not null,
    seq bigint not null,
    id uuid not null,
    primary key (scope_id, changed_version, seq)
);
