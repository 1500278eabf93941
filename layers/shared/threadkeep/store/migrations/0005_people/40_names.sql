-- What a chat platform calls each author. A name is a label for prompts and searches; the author stays the identity.
create table people (
    scope_id bigint not null references scopes on delete cascade,
    author text not null,
    name text not null,
    first_name text,  -- Folded: the word by which a query names them.
    heard_at timestamptz not null,  -- When they last spoke under this name.
    primary key (scope_id, author)
);
