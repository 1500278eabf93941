-- What a signed-in user has spent. It outlasts an erasure, which would otherwise reset the limits, and holds no text.
create table user_spending (
    digest bytea primary key,  -- That of the user's scope.
    requests double precision not null default 0,  -- Those not yet earned back at `counted_at`.
    tokens bigint not null default 0,  -- On the day of `counted_at`, in UTC.
    counted_at timestamptz not null default now()
);

-- An issuer's public keys as last fetched, for a function that starts while the issuer is down.
create table issuer_keys (
    issuer text collate "C" primary key,
    key_set text not null,
    fetched_at double precision not null  -- In seconds since 1970.
);
