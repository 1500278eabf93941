-- Locks and reads scopes. A change to what a scope remembers starts with lock_scope or open_scope; docs/data-model.md
-- has the lock rules. Many routines turn enable_seqscan off, for themselves and all that they call: a session keeps
-- the plans that it made while a table was tiny.

-- Locks the scope's row and raises its version. Returns a row of nulls if there is no such scope. Versions follow the
-- clock where they can, so that a scope that was erased or restored never repeats one.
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
    if has_tombstone_since(v_digest, p_accepted_at) then
        perform refuse(410, 'scope: it was erased while this request was under way. Send it again to start anew.');
    end if;
    if (p_scope->>'shared')::boolean and not s.shared then
        update scopes set shared = true where id = s.id returning * into s;
    end if;
    return s;
end $$;

-- Takes the scope's next number, which messages and memories share.
create or replace function next_seq(p_scope_id bigint) returns bigint
language sql as $$ update scopes set last_seq = last_seq + 1 where id = p_scope_id returning last_seq $$;

-- Records that the cache holds something that must go, and returns the first version that it may hold again.
create or replace function require_purge(s scopes) returns bigint
language sql as $$
    insert into cache_purges values (s.digest, s.version)
    on conflict (digest) do update set version = excluded.version returning version
$$;

create or replace function scope_json(s scopes) returns json
language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select json_build_object(
            'scope', s.name, 'shared', s.shared, 'learn', coalesce(s.learn, not s.shared), 'messages', s.message_count,
            'memories', count(*) filter (where memory_type(m) <> 'event'),
            'events', count(*) filter (where memory_type(m) = 'event'), 'created_at', s.created_at)
        from memories m where m.scope_id = s.id and not m.replaced);
end $$;

-- A tenant's scopes: the one named, or all that start with the prefix. No character is a wildcard.
create or replace function scopes_of(p_tenant text, p_name text, p_prefix text) returns setof scopes
language sql stable as $$
    select * from scopes
    where tenant = p_tenant and name >= coalesce(p_name, p_prefix)
      and name <= coalesce(p_name, p_prefix || repeat(chr(1114111), 200))
      and starts_with(name, p_prefix)
$$;
