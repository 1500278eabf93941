-- Finds candidates for a query, with the signals that search/ranking.py weighs.
--
-- Nothing here names pgvector's types. The routines take a vector of any type: without embeddings it is a null text,
-- for which `similarity` is the one below, and the branches that call into vectors/ are never entered.
--
-- Each statement is planned once for all scopes, perhaps while the table is still empty. The planner settings, and
-- the `+ 0` that hides a column from the indexes, keep that plan good at any size.

create or replace function similarity(p passages, p_model smallint, p_vector text) returns real
language sql immutable as $$ select null::real $$;

-- Bit n is set when the passage holds term n of the query.
create or replace function term_hits(p_has integer[], p_asked integer[]) returns table (hits bigint)
language sql immutable as $$
    select coalesce(bit_or(1::bigint << (n::integer - 1)), 0)
    from unnest(p_asked) with ordinality asked (term, n) where term = any(p_has)
$$;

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

-- The first pass reads the scopes (of large ones, their first passages and what the indexes offer), learns from them
-- how rare each term is and how similarities are spread, and picks the best by a rough score, with the neighbours
-- of the very best. The statistics come from the scopes asked for alone, so no other scope can sway a result.
create or replace function first_pass(
    p_scope_ids bigint[], p_skip bigint[], p_query jsonb, p_terms integer[], p_all_notes boolean, p_model smallint,
    p_vector anyelement, p_context anyelement, out spots bigint[], out best bigint[], out statistics json
) language plpgsql stable set enable_seqscan = off set enable_nestloop = off set plan_cache_mode = force_generic_plan
as $$
declare
    v_own_terms constant integer := jsonb_array_length(p_query->'terms');
    v_names constant integer[] := names_in(p_query);
    v_codes constant bigint := p_query->>'codes';
    v_times constant tstzmultirange := p_query->>'times';
    v_bytes constant integer := p_query->>'bytes';
    v_many constant integer := greatest(1, least(10, v_bytes / 4000.0)) * 100;
    v_assistant constant real := case when (p_query->>'about_assistant')::boolean then 0 else 1.6 end;
    v_notes_in_profile constant integer := coalesce((p_query->>'notes_in_profile')::integer, 0);
    v_total bigint;
    v_indexed bigint;
    v_offered bigint[];
    v_common bigint := 0;
    v_read boolean[] := '{f,t}';
begin
    select sum(passage_count), sum(greatest(0, passage_count - small_scope_size())) into v_total, v_indexed
    from scopes where id = any(p_scope_ids);
    if v_indexed > small_scope_size() and p_query->>'exact' is null then  -- Benchmarks ask for the exact scan.
        if p_vector is not null then
            v_offered := indexed_nearest(p_scope_ids, v_indexed, p_model, coalesce(p_context, p_vector), v_many);
        end if;
        if p_vector is null or v_offered is not null then
            select v_offered || m.spots, m.common into v_offered, v_common
            from indexed_matches(p_scope_ids, p_terms, v_times) m;
            v_read := '{f}';
        end if;
    end if;

    with scanned as materialized (
        select spot, length, traits, indexed and v_offered is not null as offered,
               case when speaker = any(v_names) then array_position(v_names, speaker) else 0 end as named,
               case when terms && p_terms then (select * from term_hits(terms, p_terms)) else 0 end as hits,
               said_at <@ v_times as timely,
               greatest(similarity(p, p_model, p_vector), similarity(p, p_model, p_context)) as similarity
        from (
            select * from passages where scope_id = any(p_scope_ids) and indexed = any(v_read)
            union all
            select * from passages where spot = any(v_offered) and scope_id + 0 = any(p_scope_ids)
        ) p
    ), alike as materialized (
        select hits, named, offered, count(*)::real as n, count(similarity)::float8 as embedded,
               sum(similarity::float8) as total, sum(similarity::float8 * similarity) as squares
        from scanned group by hits, named, offered
    ), subject as materialized (
        -- The first author named is whom the query is about. The name is then no keyword: those who say it are
        -- mostly talking to that person.
        select coalesce(1::bigint << (min(named) filter (where named > 0) - 1), 0) as bit,
               sum(n) filter (where not offered) as sample
        from alike
    ), term as materialized (
        select i, bit, held, case when held = 0 or bit = subject_bit then 0 else
                   ln(1 + (greatest(v_total - held, 0) + 0.5) / (held + 0.5))::real end as rarity
        from (
            select i, b.bit, s.bit as subject_bit, (
                select case when b.bit & v_common = 0 then coalesce(sum(n), 0)
                            else greatest(200, sum(n), v_total * sum(n) filter (where not offered) / s.sample) end
                from alike where hits & b.bit <> 0) as held
            from subject s, generate_series(1, cardinality(p_terms)) i, lateral (select 1::bigint << (i - 1)) b (bit)
            offset 0
        ) counted
    ), weight as materialized (
        -- Terms lent by the window count for half.
        select i, bit, held, (rarity * case when i > v_own_terms then 0.5 else 1 end
                              / (sqrt(sum(rarity * rarity) over ()) + 1e-6))::real as weight
        from term
    ), spread as materialized (
        -- Passages that say the subject's name resemble the query for that alone, so they have their own mean.
        select bit, mean::real, greatest(0.001, sqrt(greatest(0, mean_square - mean * mean)))::real as deviation,
               ((total_named + mean) / (embedded_named + 1))::real as mean_named
        from subject, lateral (
            select sum(total) filter (where hits & bit = 0) / sum(embedded) filter (where hits & bit = 0),
                   sum(squares) filter (where hits & bit = 0) / sum(embedded) filter (where hits & bit = 0),
                   coalesce(sum(total) filter (where hits & bit <> 0), 0),
                   coalesce(sum(embedded) filter (where hits & bit <> 0), 0)
            -- What the indexes offered is no fair sample.
            from alike where embedded > 0 and (not offered or coalesce(sample, 0) < 100)
        ) sums (mean, mean_square, total_named, embedded_named)
    ), worth as materialized (
        select hits, (select coalesce(sum(2.5 * weight + 20 * (bit & v_codes <> 0 and held <= 20)::integer), 0)
                      from weight where hits & bit <> 0)::real as words,
               (select case when hits & bit = 0 then mean else mean_named end from spread) as mean
        from alike group by hits
    ), scored as materialized (
        select spot, length, traits,
               words + coalesce((similarity - mean) / (select deviation from spread), 0::real)
                   + case when timely then 2.5::real else 0 end
                   - case when traits & 128 = 0 then 0 else v_assistant end as fit,
               -- A rough copy of the weights in ranking.py, for the bits of traits.py.
               case when named > 0 then 1.5::real else 0 end + 0.3::real * (
                   2 * (traits & 1) - (traits & 2) / 2 + (traits & 4) / 4 + (traits & 16) / 16 - (traits & 256) / 128
                   + (traits & 4096) / 1024 - least(length / 200, 2) - 4 * (length < 30)::integer)::real as prior
        from scanned join worth using (hits)
        where (similarity is not null or hits <> 0 or timely or named > 0 or p_all_notes and traits & 512 <> 0)
          and spot <> all(p_skip)
    ), leading_messages as (
        select spot, sum(length + 16) over (order by score desc rows unbounded preceding) as bytes, score
        from (select spot, length, fit + prior as score from scored where spot > 0
              order by score desc, spot desc limit v_many) _
    )
    select array(select spot from leading_messages where bytes <= greatest(3 * v_bytes, 9000))
               || array(select spot + step
                        from (select spot, case when length < 80 then 2 else 1 end  -- Short messages come in bursts.
                              from scored where spot > 0 order by fit desc limit v_many / 7) _ (spot, reach),
                             generate_series(-reach, 2 * reach) step)
               || array(select spot from scored where traits & 512 <> 0 order by fit desc, spot
                        limit case when p_all_notes then 200 else v_many / 4 + v_notes_in_profile end)
               || array(select spot from scored where traits & 1024 <> 0 order by fit desc limit v_many / 2),
           array(select spot from leading_messages order by score desc limit 3),
           (select json_build_object(
                'mean', mean, 'mean_named', mean_named, 'deviation', deviation, 'subject', bit,
                'weights', array(select weight from weight order by i),
                'held', array(select held from weight order by i))
            from spread)
    into spots, best, statistics;
end $$;

create or replace function candidates(
    p_scope_ids bigint[], p_window bigint[], p_query jsonb, p_model smallint, p_vector anyelement
) returns json language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_terms integer[] := array(select jsonb_array_elements_text(p_query->'terms')::integer);
    v_names integer[] := names_in(p_query);
    v_context p_vector%type;
    v_echo p_vector%type;
    v_skip bigint[] := '{}';
    v_last bigint[];
    v_first record;
    v_drawn json;
    v_last_text text;
    v_candidates json;
    v_pinned json;
begin
    if p_window <> '{}' then
        v_skip := array(
            select spot from passages where scope_id = p_scope_ids[1] and seq = any(p_window)
              and (start + length > (p_query->'shown_chars'->>seq::text)::integer) is not true);
    end if;
    if p_window <> '{}' and (p_query->>'follow_up')::boolean then
        -- The last exchange lends its words and its vectors.
        v_last := array(
            select spot from passages where scope_id = p_scope_ids[1] and seq = any(p_window[:2]) and start = 0);
        v_terms := v_terms || array(
            select term from passages, unnest(terms) with ordinality lent (term, n)
            where spot = any(v_last) and term <> all(v_terms) group by term order by min(n), term limit 20);
        if v_last = '{}' then
            -- Where nothing is learned it has neither, and the caller matches its text against the notes.
            v_last_text := (select string_agg(left(content, 600), ' ' order by seq) from messages
                            where scope_id = p_scope_ids[1] and seq = any(p_window[:2]));
        elsif p_vector is not null then
            v_context := blend(v_last, p_model, p_vector);
        end if;
    end if;
    v_first := first_pass(
        p_scope_ids, v_skip, p_query, v_terms, v_last_text is not null, p_model, p_vector, v_context);
    if p_vector is not null then
        v_echo := blend(v_first.best, p_model, null);
    end if;
    if exists (select from memory_sources where scope_id = any(p_scope_ids)) then
        v_drawn := drawn_from(v_first.spots, v_terms);
    end if;
    -- Each candidate is a `Candidate` of search/candidates.py.
    select json_agg(json_build_array(
               p.spot, said.id, said.author, date_part('epoch', p.said_at), substr(said.text, p.start + 1, p.length),
               p.traits, coalesce(array_position(v_names, p.speaker), 0),
               case when terms && v_terms then (select * from term_hits(terms, v_terms)) else 0 end,
               (10000 * greatest(similarity(p, p_model, p_vector), similarity(p, p_model, v_context)))::integer,
               (10000 * similarity(p, p_model, v_echo))::integer, said.lapsed)),
           json_agg(p.spot) filter (where p.spot < 0 and (
               select pinned from memories m where m.scope_id = p.scope_id and m.seq = p.seq))
    into v_candidates, v_pinned
    from passages p, said_in(p.scope_id, p.seq) said
    where p.spot = any(v_first.spots) and p.scope_id + 0 = any(p_scope_ids) and p.spot <> all(v_skip);
    return json_build_object(
        'statistics', v_first.statistics, 'drawn_from', v_drawn, 'last_text', v_last_text,
        'candidates', v_candidates, 'pinned', v_pinned);
end $$;

-- Candidates from a scope (null if it does not exist) and those read beside it, leaving out what its window shows.
create or replace function search(p_scope_id bigint, p_also bigint[], p_window bigint[], p_query jsonb, p_vector text)
returns json language plpgsql stable as $$
declare
    v_scope_ids bigint[] := p_scope_id || p_also;
    v_model embedding_models;
    v_found json;
begin
    select * into v_model from embedding_models where label = p_query->>'embedding';
    -- Counting its commas gives the vector's dimensions.
    if octet_length(p_vector) - octet_length(replace(p_vector, ',', '')) + 1 = v_model.dimensions then
        v_found := candidates(v_scope_ids, p_window, p_query, v_model.id, p_vector::halfvec);
    else
        v_found := candidates(v_scope_ids, p_window, p_query, v_model.id, null::text);
    end if;
    return json_build_object(
        'unembedded', count_unembedded(v_scope_ids, p_query->>'embedding'), 'result', v_found,
        'model', json_build_object('note_cutoff', v_model.note_cutoff, 'deviation', v_model.deviation));
end $$;
