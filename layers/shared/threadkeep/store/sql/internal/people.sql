-- Authors' names. Writers hold the scope's lock.

-- The names of those who spoke last, by author. Null if the scope has none.
create or replace function people_in(p_scope_id bigint) returns json
language plpgsql stable set enable_sort = on as $$
begin
    return (select json_object_agg(author, name) from (
        select author, name from people where scope_id = p_scope_id order by heard_at desc limit {{limits.NAMED_PEOPLE}}
    ) latest);
end $$;

create or replace function name_of(p_scope_id bigint, p_author text) returns text
language sql stable strict as $$ select name from people where scope_id = p_scope_id and author = p_author $$;

-- Records the `author_name` that came with a message or a memory, unless a later one is known.
create or replace function name_author(p_scope_id bigint, p_said jsonb, p_at timestamptz) returns void
language plpgsql as $$
declare
    v_author text := p_said->>'author';
    v_first_name text := p_said->>'first_name';
    v_before text := (select first_name from people where scope_id = p_scope_id and author = v_author);
begin
    insert into people as known values (p_scope_id, v_author, p_said->>'author_name', v_first_name, least(p_at, now()))
    on conflict (scope_id, author) do update
    set name = excluded.name, first_name = excluded.first_name, heard_at = excluded.heard_at
    where known.heard_at <= excluded.heard_at;
    if found and v_first_name is distinct from v_before then
        perform refile_passages(p_scope_id, v_author, coalesce(hashtext(v_first_name), 0));
    end if;
end $$;

-- Lets a search find an author's passages by their new name. Changing an indexed passage costs an insertion in the
-- word index for each of its terms, so of those only the newest are changed.
create or replace function refile_passages(p_scope_id bigint, p_author text, p_speaker integer) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_seqs bigint[] := array(
        select seq from messages where scope_id = p_scope_id and author = p_author and learn
        union all select seq from memories where scope_id = p_scope_id and author = p_author);
begin
    update passages set speaker = p_speaker where spot = any(array(
        select spot from (
            select spot, indexed, row_number() over (order by seq desc) as age
            from passages where scope_id = p_scope_id and indexed = any('{f,t}') and seq in (select unnest(v_seqs))
        ) theirs where not indexed or age <= {{limits.REFILED_PASSAGES}}));
end $$;

-- A name goes with the last of its author's messages and memories.
create or replace function drop_unused_names() returns trigger
language plpgsql set enable_seqscan = off as $$
declare
    p people;
begin
    for p in
        select named.* from (select distinct scope_id, author from gone where author is not null) said,
             lateral (select * from people where scope_id = said.scope_id and author = said.author limit 1) named
    loop
        if not exists (select from messages where scope_id = p.scope_id and author = p.author)
            and not exists (select from memories where scope_id = p.scope_id and author = p.author)
        then
            delete from people where scope_id = p.scope_id and author = p.author;
        end if;
    end loop;
    return null;
end $$;

-- Creating a trigger stops writes to its table until the migration ends, so it is done once.
do $$
begin
    if not exists (select from pg_trigger where tgrelid = 'messages'::regclass and tgname = 'unnamed') then
        create trigger unnamed after delete on messages referencing old table as gone
        for each statement execute function drop_unused_names();
        create trigger unnamed after delete on memories referencing old table as gone
        for each statement execute function drop_unused_names();
    end if;
end $$;
