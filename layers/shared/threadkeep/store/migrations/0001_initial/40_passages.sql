-- The searchable units of everything that may be recalled: messages and current memories, by their shared `seq`.
create table passages (
    scope_id bigint not null,
    seq bigint not null,
    start integer not null,
    length integer not null,
    embedded_with text,
    words tsvector not null,
    primary key (scope_id, seq, start)
);
