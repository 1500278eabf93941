-- API keys. Only their hashes are stored.

-- Looks up an API key, and returns with it the value from which every key gets its check mark. The key is null unless
-- it exists and has not been revoked.
create or replace function find_key(p_digest bytea) returns json
language plpgsql stable as $$
begin
    return json_build_object(
        'seal', (select seal from key_seal),
        'key', (select key_json(k) from api_keys k where digest = p_digest and revoked_at is null));
end $$;

-- The value from which every key gets its check mark.
create or replace function read_key_seal() returns text
language plpgsql stable as $$
begin
    return (select seal from key_seal);
end $$;

create or replace function create_key(p_id text, p_digest bytea, p_key jsonb) returns jsonb
language plpgsql as $$
begin
    insert into api_keys (id, digest, name, tenant, read_only, scope, prefix)
    values (p_id, p_digest, p_key->>'name', p_key->>'tenant', (p_key->>'read_only')::boolean, p_key->>'scope',
            p_key->>'prefix')
    on conflict (digest) do nothing;
    return (select key_json(k) from api_keys k where digest = p_digest);
end $$;

create or replace function list_keys(p_tenant text, p_after text, p_limit integer) returns json
language plpgsql stable as $$
begin
    return (
        select coalesce(json_agg(json_build_object('position', k.id, 'row', key_json(k)) order by k.id), '[]')
        from (
            select * from api_keys where tenant = coalesce(p_tenant, tenant) and id > coalesce(p_after, '')
            order by id limit p_limit
        ) k);
end $$;

-- Returns the key's digest, or null if there is no such key.
create or replace function revoke_key(p_id text) returns bytea
language plpgsql as $$
declare
    v_digest bytea;
begin
    update api_keys set revoked_at = coalesce(revoked_at, now()) where id = p_id returning digest into v_digest;
    return v_digest;
end $$;
