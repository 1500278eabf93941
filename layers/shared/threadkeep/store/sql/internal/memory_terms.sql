-- Keeps `memory_terms` in step with `memories`. A trigger does it, so that no writer can leave it out.

create or replace function term_rows(m memories) returns setof memory_terms
language sql stable as $$
    select distinct m.scope_id, m.seq, term::integer,
           case when m.replaced then 'replaced' when m.type = 'event' then 'event' else 'state' end::standing
    from jsonb_path_query(m.passages, '$[*].terms[*]') term
$$;

create or replace function list_memory_terms() returns trigger
language plpgsql set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
    if tg_op <> 'INSERT' then
        delete from memory_terms where ctid = any(array(
            select (select ctid from memory_terms t
                    where (t.scope_id, t.term, t.standing, t.seq) = (gone.scope_id, gone.term, gone.standing, gone.seq))
            from term_rows(old) gone));
    end if;
    if tg_op <> 'DELETE' then
        insert into memory_terms select * from term_rows(new);
    end if;
    return null;
end $$;

-- Creating a trigger stops writes to its table until the migration ends, so it is done once.
do $$
begin
    if not exists (select from pg_trigger where tgrelid = 'memories'::regclass and tgname = 'listed') then
        create trigger listed after insert or delete or update of passages, replaced, type on memories
        for each row execute function list_memory_terms();
        insert into memory_terms select listed.* from memories m, term_rows(m) listed;
    end if;
end $$;
