create table api_keys (
    id text collate "C" primary key,
    digest bytea not null unique,  -- SHA-256 of the key, which is never stored.
    name text,
    tenant text not null,
    read_only boolean not null,
    scope text,
    prefix text,
    created_at timestamptz not null default now(),
    revoked_at timestamptz
);

-- Every key ends in a mark made with this, so that a made-up key is refused without a query. It opens nothing.
create table key_seal (
    only_row boolean primary key default true check (only_row),
    seal text not null default gen_random_uuid()
);

insert into key_seal default values;
