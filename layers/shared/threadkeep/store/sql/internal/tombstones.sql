-- Tombstones: dated hashes of what was removed, so that work accepted earlier cannot bring it back.

-- The key of the tombstone for one thing in a scope.
create or replace function tombstone_for(p_scope bytea, p_kind text, p_id text) returns bytea
language sql stable as $$ select sha256(p_scope || convert_to(p_kind || ':' || p_id, 'UTF8')) $$;

-- Whether the thing was removed at or after that moment.
create or replace function has_tombstone_since(p_digest bytea, p_at timestamptz) returns boolean
language sql stable as $$ select exists (select from tombstones where digest = p_digest and buried_at >= p_at) $$;

-- Records that these things were removed at that moment. A tombstone's date never moves back.
create or replace function add_tombstones(p_digests bytea[], p_at timestamptz) returns void
language sql as $$
    insert into tombstones (digest, buried_at) select distinct unnest(p_digests), p_at
    on conflict (digest) do update set buried_at = greatest(tombstones.buried_at, excluded.buried_at)
$$;
