-- Removals: lasting hashes of what was forgotten, so that importing an older export cannot bring it back.

create or replace function message_hash(p_id text) returns bytea
language sql stable as $$ select substr(sha256(convert_to(p_id, 'UTF8')), 1, 16) $$;

create or replace function record_removal(
    p_scope_id bigint, p_kind text, p_hash bytea, p_created_at timestamptz, p_at timestamptz
) returns void language sql as $$
    insert into removals (scope_id, kind, hash, created_at, removed_at)
    values (p_scope_id, p_kind, p_hash, p_created_at, p_at)
    on conflict (scope_id, kind, hash, created_at) do update
    set removed_at = greatest(removals.removed_at, excluded.removed_at)
$$;

create or replace function removed_since(p_scope_id bigint, p_kind text, p_hash bytea, p_at timestamptz) returns boolean
language sql stable as $$
    select exists (
        select from removals where scope_id = p_scope_id and kind = p_kind and hash = p_hash and removed_at >= p_at)
$$;

-- Only what has a tombstone was removed at someone's wish. Rows that expire, or go with their scope, leave nothing.
create or replace function record_deleted_messages() returns trigger
language plpgsql as $$
begin
    perform record_removal(s.id, 'message', message_hash(m.id), m.created_at, t.buried_at)
    from gone m join scopes s on s.id = m.scope_id
    join tombstones t on t.digest = tombstone_for(s.digest, 'message', m.id);
    return null;
end $$;

create or replace function record_forgotten_memory() returns trigger
language plpgsql as $$
begin
    perform record_removal(s.id, 'memory', old.fingerprint, old.created_at, t.buried_at)
    from scopes s join tombstones t on t.digest = tombstone_for(s.digest, 'memory', encode(old.fingerprint, 'hex'))
    where s.id = old.scope_id;
    return null;
end $$;

-- Creating a trigger stops writes to its table until the migration ends, so it is done once.
do $$
begin
    if not exists (select from pg_trigger where tgrelid = 'messages'::regclass and tgname = 'deleted') then
        create trigger deleted after delete on messages referencing old table as gone
        for each statement execute function record_deleted_messages();
        create trigger forgotten after delete or update of fingerprint on memories
        for each row execute function record_forgotten_memory();
    end if;
end $$;
