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
    v_each constant integer := greatest(200, 2400 / greatest(4, cardinality(p_terms)));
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
                where indexed and terms || hashint8(scope_id) @> array[p_terms[n], hashint8(v_scope_id)]
                  and scope_id + 0 = v_scope_id limit v_each);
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
                where indexed and terms || hashint8(scope_id) @> array[one, other, hashint8(v_scope_id)]
                  and scope_id + 0 = v_scope_id limit case when one = other then 100 else 300 end
            ) both_words where one < other or cardinality(v_common) = 1);
        spots := spots || array(
            select within.spot from unnest(p_times) period, lateral (
                select spot from passages
                where indexed and scope_id = v_scope_id and said_at >= lower(period) and said_at < upper(period)
                limit 1500
            ) within limit 1500);
    end loop;
end $$;

-- One passage in p_step. Its start counts, so that a long message is not in or out as a whole. Multiples of the golden
-- ratio spread evenly, and unlike a remainder never fall in with a rhythm, such as every third message being learned.
create or replace function is_sampled(p passages, p_step bigint) returns boolean
language sql immutable as $$ select ((p.seq + p.start) * 2654435769 & 4294967295) < 4294967296 / p_step $$;

-- The sample, and then the passages with the best rough score, of equals the newest. Words count only without a vector.
-- Reading every vector is exact, and much quicker than comparing in full. A graph of the vectors would be quicker still
-- in the very largest scopes, but makes each write several times as dear.
create or replace function sample_and_nearest(
    p_scope_ids bigint[], p_terms integer[], p_query jsonb, p_model smallint, p_vector anyelement, p_step bigint,
    p_limit integer
) returns bigint[] language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_names constant integer[] := names_in(p_query);
    v_times constant tstzmultirange := nullif(p_query->>'times', '{}');
    v_about_assistant constant boolean := p_query->>'about_assistant';
    v_deviation constant real := (select greatest(deviation, 0.001) from embedding_models where id = p_model);
begin
    return array(
        select spot from passages p where scope_id = any(p_scope_ids) and indexed = any('{f,t}')
        order by case when is_sampled(p, p_step) then 'infinity' else
                     rough_fit(rough_match(case when p_vector is null and terms && p_terms
                                                then {{weights.ROUGH_WORDS}}::real else 0 end, said_at <@ v_times),
                               similarity(p, p_model, p_vector) / v_deviation, traits, v_about_assistant)
                     + rough_prior(speaker <> 0 and speaker = any(v_names), traits, length)
                     + case when spot < 0 then {{weights.ROUGH_MEMORY}}::real else 0 end end desc,
                 spot desc
        limit p_limit);
end $$;

-- Of the passages that no index holds: the notes, and those that the query's words or times point to.
create or replace function unindexed_matches(p_scope_ids bigint[], p_terms integer[], p_times tstzmultirange)
returns bigint[] language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
    return array(
        select spot from passages
        where scope_id = any(p_scope_ids) and not indexed
          and (has_trait(traits, {{traits.NOTE}}) or terms && p_terms or said_at <@ p_times));
end $$;

-- How a passage compares with the query. `named` says which of p_names is its author's, from 1.
create or replace function compared_with(
    p passages, p_has integer[], p_terms integer[], p_names integer[], p_times tstzmultirange, p_model smallint,
    p_vector anyelement, p_context anyelement
) returns table (named integer, hits bigint, timely boolean, similarity real) language sql stable as $$
    select case when p.speaker <> 0 and p.speaker = any(p_names) then array_position(p_names, p.speaker) else 0 end,
           -- Reading the terms from p here would copy the whole row.
           case when p_has && p_terms then (select * from term_hits(p_has, p_terms)) else 0 end,
           p.said_at <@ p_times,
           case when p_context is null then similarity(p, p_model, p_vector)
                else greatest(similarity(p, p_model, p_vector), similarity(p, p_model, p_context)) end
$$;
