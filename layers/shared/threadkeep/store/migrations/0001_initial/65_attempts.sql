-- OpenAI's clients retry by themselves and send no id, so each request's message id is kept for a few minutes.
create table attempts (
    scope_id bigint not null references scopes on delete cascade,
    request text collate "C" not null,  -- A hash.
    message_id text not null,
    made_at timestamptz not null default now(),
    primary key (scope_id, request)
);
