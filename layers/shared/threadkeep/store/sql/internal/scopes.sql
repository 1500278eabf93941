-- Every write starts by locking its scope's row with lock_scope or open_scope.
-- The routines that others call turn enable_seqscan off: a session keeps the plans that it made while a table was tiny.

create or replace function microseconds(p_at timestamptz) returns bigint
language sql stable as $$ select (extract(epoch from p_at) * 1000000)::bigint $$;

create or replace function refuse(p_status integer, p_message text) returns void
language plpgsql as $$
begin
    raise exception using errcode = 'TK' || p_status, message = p_message;
end $$;

create or replace function tombstone_for(p_scope bytea, p_kind text, p_id text) returns bytea
language sql stable as $$ select sha256(p_scope || convert_to(p_kind || ':' || p_id, 'UTF8')) $$;

create or replace function buried_since(p_digest bytea, p_at timestamptz) returns boolean
language sql stable as $$ select exists (select from tombstones where digest = p_digest and buried_at >= p_at) $$;

create or replace function bury(p_digests bytea[], p_at timestamptz) returns void
language sql as $$
    insert into tombstones (digest, buried_at) select distinct unnest(p_digests), p_at
    on conflict (digest) do update set buried_at = greatest(tombstones.buried_at, excluded.buried_at)
$$;

-- Versions follow the clock where they can, so that a scope that was erased or restored never repeats one.
create or replace function lock_scope(p_digest bytea) returns scopes
language plpgsql set lock_timeout = '10s' set enable_seqscan = off as $$
declare
    s scopes;
begin
    update scopes set previous_version = version, version = greatest(version + 1, microseconds(clock_timestamp()))
    where digest = p_digest returning * into s;
    return s;
end $$;

-- Locks the scope, and creates it if need be. Work accepted before the scope's last erasure is refused.
create or replace function open_scope(p_scope jsonb, p_accepted_at timestamptz) returns scopes
language plpgsql set enable_seqscan = off as $$
declare
    v_digest bytea := decode(p_scope->>'digest', 'hex');
    s scopes := lock_scope(v_digest);
begin
    while s.id is null loop
        insert into scopes (digest, tenant, name, shared, learn, forgot_version)
        select v_digest, p_scope->>'tenant', p_scope->>'name', coalesce(t.shared, false), t.learn,
               microseconds(least(greatest(t.buried_at, forgot.buried_at, 'epoch'), now()))
        from (select) one left join tombstones t on t.digest = v_digest
        left join tombstones forgot on forgot.digest = tombstone_for(v_digest, 'forget', '')
        on conflict do nothing;
        s := lock_scope(v_digest);
    end loop;
    if buried_since(v_digest, p_accepted_at) then
        perform refuse(410, 'scope: it was erased while this request was under way. Send it again to start anew.');
    end if;
    if (p_scope->>'shared')::boolean and not s.shared then
        update scopes set shared = true where id = s.id returning * into s;
    end if;
    return s;
end $$;

create or replace function next_seq(p_scope_id bigint) returns bigint
language sql as $$ update scopes set last_seq = last_seq + 1 where id = p_scope_id returning last_seq $$;

-- Records that the cache holds something that must go, and returns the first version that it may hold again.
create or replace function require_purge(s scopes) returns bigint
language sql as $$
    insert into cache_purges values (s.digest, s.version)
    on conflict (digest) do update set version = excluded.version returning version
$$;

create or replace function scope_json(s scopes) returns json
language sql stable as $$
    select json_build_object(
        'scope', s.name, 'shared', s.shared, 'learn', coalesce(s.learn, not s.shared), 'messages', s.message_count,
        'memories', (select count(*) from memories m where m.scope_id = s.id and not m.replaced),
        'created_at', s.created_at)
$$;

-- A tenant's scopes: the one named, or all that start with the prefix. No character is a wildcard.
create or replace function scopes_of(p_tenant text, p_name text, p_prefix text) returns setof scopes
language sql stable as $$
    select * from scopes
    where tenant = p_tenant and name >= coalesce(p_name, p_prefix)
      and name <= coalesce(p_name, p_prefix || repeat(chr(1114111), 200))
      and starts_with(name, p_prefix)
$$;
