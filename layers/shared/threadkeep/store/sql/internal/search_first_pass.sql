-- Picks the passages worth ranking (`spots`), names the three `best` and some `typical` ones, and sums up what it read
-- (`statistics`).
--
-- It compares the scopes' passages with the query, learns from them how rare each term is and how similarities are
-- spread, and picks by a rough score. Of large scopes it compares only a sample and those that are `offered` for their
-- words, time or meaning. The statistics come from the scopes asked for alone, so no other scope can sway a result.
-- The notes in search.sql apply here too.
create or replace function first_pass(
    p_scope_ids bigint[], p_skip bigint[], p_terms integer[], p_query jsonb, p_all_notes boolean, p_model smallint,
    p_vector anyelement, p_context anyelement,
    out spots bigint[], out best bigint[], out typical bigint[], out statistics json
) language plpgsql stable set enable_seqscan = off set enable_sort = off set plan_cache_mode = force_generic_plan
as $$
declare
    v_own_terms constant integer := jsonb_array_length(p_query->'terms');
    v_names constant integer[] := names_in(p_query);
    v_codes constant bigint := p_query->>'codes';
    v_listed constant bigint := coalesce((p_query->>'listed')::bigint, 0);
    v_times constant tstzmultirange := nullif(p_query->>'times', '{}');
    v_bytes constant integer := p_query->>'bytes';
    v_wanted constant integer := greatest(1, least(10, v_bytes / 4000.0)) * 100;
    v_about_assistant constant boolean := p_query->>'about_assistant';
    v_notes_in_profile constant integer := coalesce((p_query->>'notes_in_profile')::integer, 0);
    v_skips constant boolean := p_skip <> '{}';
    v_total constant bigint := (select sum(passage_count) from scopes where id = any(p_scope_ids));
    v_sample_size constant integer := small_scope_size() / 5;
    v_read_whole bigint[] := p_scope_ids;
    v_step bigint := 1;  -- One passage in this many is in the sample.
    v_most_typical constant integer := 40;
    v_lot integer;  -- One in this many of the sample is typical.
    v_offered bigint[];
    v_common bigint := 0;
begin
    if v_total > 2 * small_scope_size() and p_query->>'exact' is null then  -- Benchmarks ask to compare all in full.
        v_read_whole := '{}';
        v_step := v_total / v_sample_size;
        select * into v_offered, v_common from indexed_matches(p_scope_ids, p_terms, v_times);
        v_offered := v_offered || unindexed_matches(p_scope_ids, p_terms, v_times) || sample_and_nearest(
            p_scope_ids, p_terms, p_query, p_model, coalesce(p_context, p_vector), v_step,
            v_sample_size + 5 * v_wanted / 2);
    end if;
    -- Among a few passages, it would matter which of them the lot fell on.
    v_lot := case when v_total <= v_most_typical then 1 else 1 + v_total / v_step / 16 end;

    -- 1. Read. Passages that match alike form a group, so that what they share is worked out once.
    with alike as materialized (
        select hits, named, timely, offered, spot < 0 as are_memories,
               count(*)::real as size, count(similarity)::float8 as embedded,
               sum(similarity::float8) as total, sum(similarity::float8 * similarity) as squares,
               array_agg(spot) as spots, array_agg(similarity) as similarities,
               array_agg(traits) as traits, array_agg(length) as lengths,
               -- By a lot that depends neither on where the rows lie nor on their ids.
               array_agg(spot) filter (where hashfloat4(similarity) % v_lot = 0) as typical
        from (
            select spot, length, traits, not is_sampled(p, v_step) as offered, c.*
            from passages p, compared_with(p, terms, p_terms, v_names, v_times, p_model, p_vector, p_context) c
            where scope_id = any(v_read_whole) and indexed = any('{f,t}') or spot = any(v_offered)
            offset 0  -- Or each comparison would be made again for every sum.
        ) compared
        group by hits, named, timely, offered, are_memories

    -- 2. Sum up.
    ), summary as materialized (
        select array_agg(hits) as hits, array_agg(offered) as offered, array_agg(size) as sizes,
               array_agg(embedded) as embedded, array_agg(total) as sums, array_agg(squares) as squares,
               sum(size) filter (where not offered) as sample,
               coalesce(bit_or(1::bigint << (named - 1)) filter (where named > 0), 0) as authors,
               sum(size) filter (where named > 0 and not offered) as by_authors
        from alike
    ), people as materialized (
        select p.* from summary, people_asked_about(authors, v_listed, by_authors / sample) p
    ), term as materialized (
        select t.* from summary, people, term_weights(
            hits, sizes, offered, sample, names, cardinality(p_terms), v_own_terms, v_common, v_total) t
    ), spread as materialized (
        select subjects, names, s.*
        from summary, people, similarity_spread(hits, embedded, sums, squares, offered, names) s

    -- 3. Score.
    ), weighed as materialized (
        select alike.*, deviation, case when hits & names = 0 then mean else mean_named end as mean,
               rough_match(words, timely) as match, hits <> 0 or timely or named > 0 as matches
        from alike, spread, lateral (
            select coalesce(sum(rough_term_score(weight, term_bit & v_codes <> 0, passages)), 0)::real
            from term where hits & term_bit <> 0) w (words)
    ), scored as not materialized (
        select spot, length, traits, are_memories, timely, named, rough_prior(named > 0, traits, length) as prior,
               rough_fit(match, (similarity - mean) / deviation, traits, v_about_assistant) as fit
        from (select are_memories, timely, named, match, matches, mean, deviation, unnest(weighed.spots) as spot,
                     unnest(similarities) as similarity, unnest(traits) as traits, unnest(lengths) as length
              from weighed) _
        where (similarity is not null or matches or p_all_notes and has_trait(traits, {{traits.NOTE}}))
          and (not v_skips or spot <> all(p_skip))

    -- 4. Pick. Each kind has its own quota, so that none crowds out another.
    ), messages_picked as (
        select *, sum(length + 16) over (order by score desc rows unbounded preceding) as bytes
        from (select spot, length, traits, fit + prior as score, named from scored where not are_memories
              order by score desc, spot desc limit v_wanted) _
    ), neighbours_picked as (
        select spot + step as spot
        from (select spot, case when length < 80 then 2 else 1 end  -- Short messages come in bursts.
              from messages_picked order by score - rough_prior(named > 0, traits, length) desc limit v_wanted / 7
        ) _ (spot, reach), generate_series(-reach, 2 * reach) step
        union all
        select spot - 1 from messages_picked  -- What a short answer answers.
        where length <= {{limits.SHORT_ANSWER_CHARS}} and not has_trait(traits, {{traits.BY_ASSISTANT}})
    ), timely_picked as (
        select spot from scored where timely and not are_memories and p_query ?| '{overview,last_time_before}'
        order by fit + prior desc, spot desc limit v_wanted / 2
    ), memories_scored as materialized (
        select spot, traits, fit from scored where are_memories
    ), notes_picked as (
        select spot from memories_scored where has_trait(traits, {{traits.NOTE}}) order by fit desc, spot
        limit case when p_all_notes then 200 else v_wanted / 4 + v_notes_in_profile end
    ), facts_picked as (
        select spot from memories_scored
        where has_trait(traits, {{traits.FACT}}) and not has_trait(traits, {{traits.EVENT}})
        order by fit desc limit v_wanted / 2
    ), events_picked as (
        select spot from memories_scored where has_trait(traits, {{traits.EVENT}}) order by fit desc limit v_wanted / 4
    )
    select array(select spot from messages_picked where bytes <= greatest(3 * v_bytes, 9000))
               || array(table neighbours_picked) || array(table timely_picked)
               || array(table notes_picked) || array(table facts_picked) || array(table events_picked),
           array(select spot from messages_picked order by score desc limit 3),
           array(select unnest(alike.typical) from alike where not offered order by 1 limit v_most_typical),
           (select json_build_object(
                'mean', mean, 'mean_named', mean_named, 'deviation', deviation, 'subject', subjects, 'names', names,
                'weights', array(select weight from term order by number),
                'held', array(select passages from term order by number))
            from spread)
    into spots, best, typical, statistics;
end $$;
