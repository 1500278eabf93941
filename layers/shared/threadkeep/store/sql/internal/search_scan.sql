-- Which passages a search reads, and how each compares with the query. The notes in search.sql apply here too.

-- Null without embeddings. vectors/ adds the one for real vectors.
create or replace function similarity(p passages, p_model smallint, p_vector text) returns real
language sql immutable as $$ select null::real $$;

-- Bit n is set when the passage holds term n of the query.
create or replace function term_hits(p_has integer[], p_asked integer[]) returns table (hits bigint)
language sql immutable as $$
    select coalesce(bit_or(1::bigint << (n::integer - 1)), 0)
    from unnest(p_asked) with ordinality asked (term, n) where term = any(p_has)
$$;

-- The query's words, hashed as `passages.speaker` is, so that an author's name can be found among them.
create or replace function names_in(p_query jsonb) returns integer[]
language plpgsql immutable as $$
begin
    return array(select hashtext(jsonb_array_elements_text(p_query->'words')));
end $$;

-- Indexed passages that the query's words or times point to, and the bits of the terms too common to list in full.
create or replace function indexed_matches(
    p_scope_ids bigint[], p_terms integer[], p_times tstzmultirange, out spots bigint[], out common bigint
) language plpgsql stable set enable_seqscan = off set enable_indexscan = off set plan_cache_mode = force_generic_plan
as $$
declare
    v_each constant integer := greatest(200, 7200 / greatest(4, cardinality(p_terms)));
    v_scope_id bigint;
    v_common integer[];
    v_found bigint[];
begin
    common := 0;
    foreach v_scope_id in array p_scope_ids loop
        v_common := '{}';
        for n in 1..cardinality(p_terms) loop
            v_found := array(
                select spot from passages
                where indexed and terms || hashint8(scope_id) @> array[p_terms[n], hashint8(v_scope_id)] limit v_each);
            if cardinality(v_found) < v_each then
                spots := spots || v_found;
            else
                common := common | (1::bigint << (n - 1));
                v_common := v_common || p_terms[n];
            end if;
        end loop;
        -- Common words still single out the passages that hold two of them.
        spots := spots || array(
            select both_words.spot from unnest(v_common[:5]) one, unnest(v_common[:5]) other, lateral (
                select spot from passages
                where indexed and terms || hashint8(scope_id) @> array[one, other, hashint8(v_scope_id)] limit 300
            ) both_words where one < other or cardinality(v_common) = 1);
        spots := spots || array(
            select within.spot from unnest(p_times) period, lateral (
                select spot from passages
                where indexed and scope_id = v_scope_id and said_at >= lower(period) and said_at < upper(period)
                limit 1500
            ) within limit 1500);
    end loop;
end $$;

-- What the indexes offer of large scopes: the nearest in meaning, and `indexed_matches`. Null when reading all of
-- the scopes is the better way.
create or replace function offered_by_indexes(
    p_scope_ids bigint[], p_indexed bigint, p_terms integer[], p_times tstzmultirange, p_model smallint,
    p_vector anyelement, p_wanted integer, out spots bigint[], out common bigint
) language plpgsql stable as $$
declare
    v_nearest bigint[];
begin
    common := 0;
    if p_vector is not null then
        v_nearest := indexed_nearest(p_scope_ids, p_indexed, p_model, p_vector, p_wanted);
        if v_nearest is null then
            return;
        end if;
    end if;
    select coalesce(v_nearest || m.spots, '{}'), m.common into spots, common
    from indexed_matches(p_scope_ids, p_terms, p_times) m;
end $$;

-- Compares the query with the passages in p_offered, and with those whose `indexed` is in p_read. `named` says which
-- of p_names is the author's, from 1.
create or replace function compared_passages(
    p_scope_ids bigint[], p_read boolean[], p_offered bigint[], p_terms integer[], p_names integer[],
    p_times tstzmultirange, p_model smallint, p_vector anyelement, p_context anyelement
) returns table (
    spot bigint, length smallint, traits smallint, offered boolean, named integer, hits bigint, timely boolean,
    similarity real
) language sql stable as $$
    select spot, length, traits, indexed and p_offered is not null,
           case when speaker = any(p_names) then array_position(p_names, speaker) else 0 end,
           case when terms && p_terms then (select * from term_hits(terms, p_terms)) else 0 end,
           said_at <@ p_times,
           greatest(similarity(p, p_model, p_vector), similarity(p, p_model, p_context))
    from (
        select * from passages where scope_id = any(p_scope_ids) and indexed = any(p_read)
        union all
        select * from passages where spot = any(p_offered) and scope_id + 0 = any(p_scope_ids)
    ) p
$$;
