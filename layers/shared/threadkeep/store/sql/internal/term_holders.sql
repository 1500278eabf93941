-- Finds the holders of terms, for a forget. A scope's first messages and its traces are read whole, and the rest comes
-- from indexes. A row is `in_use` if it is of a message that is neither hidden nor a command. `start` is that of a
-- passage: 0 for a memory, and null for a message that has none.

create or replace function is_in_use(m messages) returns boolean
language sql immutable as $$ select not m.command and (m.withdrawn or not m.forgotten) $$;

-- The holders of these terms that no index lists.
create or replace function early_holders(p_scope_id bigint, p_terms integer[])
returns table (term integer, seq bigint, start integer, is_memory boolean, in_use boolean)
language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
    return query
    select held, said.seq, said.start, false, said.in_use from (
        select p.seq, p.start, true as in_use, terms from passages p where scope_id = p_scope_id and not indexed and spot > 0
        union all
        select m.seq, null, is_in_use(m), case when forgotten or not learn then terms end || trace_terms from messages m
        where scope_id = p_scope_id and (trace is not null or terms is not null and m.seq <= {{limits.EARLY_MESSAGES}})
    ) said, unnest(terms) held
    where terms && p_terms and held = any(p_terms);
end $$;

-- The holders of a term that the indexes list: of each index all, or up to p_limit.
create or replace function indexed_holders(p_scope_id bigint, p_term integer, p_limit integer)
returns table (term integer, seq bigint, start integer, is_memory boolean, in_use boolean)
language plpgsql stable set enable_seqscan = off set enable_indexscan = off set plan_cache_mode = force_generic_plan as $$
begin
    return query
    (select p_term, t.seq, 0, true, false from memory_terms t where scope_id = p_scope_id and t.term = p_term limit p_limit)
    union all
    (select p_term, p.seq, p.start, false, true from passages p
     where indexed and terms || hashint8(scope_id) @> array[p_term, hashint8(p_scope_id)]
       and scope_id + 0 = p_scope_id and spot + 0 > 0 limit p_limit)
    union all
    (select p_term, m.seq, null, false, is_in_use(m) from messages m
     where terms is not null and m.seq > {{limits.EARLY_MESSAGES}} and (forgotten or not learn)
       and terms || hashint8(scope_id) @> array[p_term, hashint8(p_scope_id)] and scope_id + 0 = p_scope_id limit p_limit);
end $$;

-- The terms of a memory, or those of a message: for each passage or else for all of it, and for its trace.
create or replace function terms_of(p_scope_id bigint, p_seq bigint) returns table (terms integer[])
language sql stable as $$
    select terms from passages where scope_id = p_scope_id and seq = p_seq
    union all
    select own.terms
    from messages m, lateral (values (case when forgotten or not learn then m.terms end), (trace_terms)) own (terms)
    where scope_id = p_scope_id and seq = p_seq
    union all
    select terms_given(jsonb_build_object('passages', passages))
    from (select * from memories where scope_id = p_scope_id and seq = p_seq limit 1) m where replaced
$$;

-- For each wording, `{terms, needed}`, the newest p_limit messages and as many memories that hold enough of its terms.
-- Whatever does must hold one of its rarest, so only the holders of those are read.
create or replace function holders_of_wordings(p_scope_id bigint, p_terms integer[], p_wordings jsonb, p_limit integer)
returns bigint[] language plpgsql stable set enable_nestloop = off set plan_cache_mode = force_generic_plan as $$
begin
    return array(
        with early as materialized (
            select * from early_holders(p_scope_id, p_terms)
        ), sizes as materialized (
            select term, count(*) as size from (
                select term from early
                union all
                select term from unnest(p_terms) asked, indexed_holders(p_scope_id, asked, 100)
            ) some_holders group by term
        ), rarest as materialized (
            select * from (
                select w.*, term, row_number() over (partition by number order by size nulls first) as place
                from rows from (jsonb_to_recordset(p_wordings) as (terms integer[], needed integer))
                         with ordinality w (terms, needed, number)
                cross join unnest(w.terms) term left join sizes using (term)
            ) ranked where place <= cardinality(terms) - needed + 1
        ), suspects as (
            select terms, needed, array_agg(distinct seq order by seq desc) as seqs
            from rarest join (
                select * from early
                union all
                select found.* from (select distinct term from rarest) asked, indexed_holders(p_scope_id, asked.term, null) found
            ) holder using (term)
            group by terms, needed, is_memory
        )
        select distinct unnest(array(
            select seq from unnest(seqs) suspect (seq)
            where needed = 1 or needed <= (
                select count(distinct term) from terms_of(p_scope_id, suspect.seq) held, unnest(held.terms) term
                where term = any(suspects.terms))
            limit p_limit))
        from suspects);
end $$;

-- Tells the `common` terms by p_rarity, a `Rarity` of search/holders.py, and gives the holders of all others. The
-- messages in p_restating do not count. A memory that came after the offer is given whichever term it holds.
create or replace function holders_of_rare_terms(
    p_scope_id bigint, p_terms integer[], p_rarity jsonb, p_restating bigint[], out seqs bigint[], out common integer[]
) language plpgsql stable set enable_nestloop = off set plan_cache_mode = force_generic_plan as $$
declare
    v_most constant integer := p_rarity->>'most_messages';
    v_offered constant bigint := p_rarity->>'last_offered';
    v_going constant bigint[] := array(select jsonb_array_elements_text(p_rarity->'going')::bigint);
    -- If these show too few messages in use, the term counts as rare, and the caller gets all its holders to judge by.
    v_enough constant integer := 2 * v_most + cardinality(v_going) + cardinality(p_restating) + 10;
begin
    with early as materialized (
        select * from early_holders(p_scope_id, p_terms)
    ), widespread as materialized (
        select term from (
            select * from early
            union all
            select found.* from unnest(p_terms) asked, indexed_holders(p_scope_id, asked, v_enough) found
        ) holder
        where seq not in (select unnest(v_going)) group by term
        having bool_or(is_memory and seq <= v_offered)
            or count(distinct seq) filter (where in_use and seq not in (select unnest(p_restating))) > v_most
    )
    select array(
        select seq from early where term not in (table widespread)
        union
        select seq from (select unnest(p_terms) except table widespread) rare (asked), indexed_holders(p_scope_id, asked, null)
        union
        select seq from memories where scope_id = p_scope_id and seq > v_offered
    ), array(table widespread) into seqs, common;
end $$;
