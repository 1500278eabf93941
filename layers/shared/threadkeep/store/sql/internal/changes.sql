-- Stamps each change to a memory with its scope's version. Versions rise under the scope's lock, so a reader that
-- follows them misses nothing. Triggers do it, so that no writer can leave it out.

-- The version of the change that is under way. Null for an erased scope, which nobody reads.
create or replace function changing_version(p_scope_id bigint) returns bigint
language sql stable as $$ select greatest(version, first_version) from scopes where id = p_scope_id and digest is not null $$;

create or replace function stamp_memory() returns trigger
language plpgsql set enable_seqscan = off as $$
begin
    new.changed_version := coalesce(changing_version(new.scope_id), new.changed_version);
    return new;
end $$;

-- A memory is shown with its sources and quotes, so it changes with them.
create or replace function stamp_memory_of_source() returns trigger
language plpgsql set enable_seqscan = off as $$
declare
    link memory_sources := coalesce(new, old);
    v_version bigint := changing_version(link.scope_id);
begin
    update memories set changed_version = v_version
    where scope_id = link.scope_id and seq = link.memory_seq and changed_version <> v_version;
    return null;
end $$;

create or replace function record_gone_memory() returns trigger
language plpgsql set enable_seqscan = off as $$
begin
    insert into gone_memories
    select old.scope_id, version, old.seq, old.id from changing_version(old.scope_id) version where version is not null;
    return null;
end $$;

-- Creating a trigger stops writes to its table until the migration ends, so it is done once.
do $$
begin
    if not exists (select from pg_trigger where tgrelid = 'memories'::regclass and tgname = 'added') then
        create trigger added before insert on memories for each row execute function stamp_memory();
        create trigger changed before update on memories
        for each row when (old.* is distinct from new.*) execute function stamp_memory();
        create trigger gone after delete on memories for each row execute function record_gone_memory();
        create trigger changed after insert or update or delete on memory_sources
        for each row execute function stamp_memory_of_source();
    end if;
end $$;
