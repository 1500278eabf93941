-- Picks the passages worth ranking (`spots`), names the three `best` and some `typical` ones, and sums up what it read
-- (`statistics`).
--
-- It reads the scopes (of large ones, their first passages and what the indexes offer), learns from them how rare
-- each term is and how similarities are spread, and picks by a rough score. The statistics come from the scopes asked
-- for alone, so no other scope can sway a result. The notes in search.sql apply here too.
create or replace function first_pass(
    p_scope_ids bigint[], p_skip bigint[], p_terms integer[], p_query jsonb, p_all_notes boolean, p_model smallint,
    p_vector anyelement, p_context anyelement,
    out spots bigint[], out best bigint[], out typical bigint[], out statistics json
) language plpgsql stable set enable_seqscan = off set enable_nestloop = off set plan_cache_mode = force_generic_plan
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
    v_wants_timely constant boolean := p_query ?| '{overview,last_time_before}';
    v_skips constant boolean := p_skip <> '{}';
    v_total bigint;
    v_indexed bigint;
    v_offered bigint[];
    v_sample bigint[];
    v_common bigint := 0;
    v_read boolean[] := '{f,t}';
begin
    select sum(passage_count), sum(greatest(0, passage_count - small_scope_size())) into v_total, v_indexed
    from scopes where id = any(p_scope_ids);
    if v_indexed > small_scope_size() and p_query->>'exact' is null then  -- Benchmarks ask to compare all in full.
        select * into v_offered, v_sample, v_common
        from offered_by_indexes(p_scope_ids, p_terms, p_query, p_model, coalesce(p_context, p_vector), v_wanted);
        v_read := '{f}';
    end if;

    -- 1. Read.
    with compared as materialized (
        select spot, hits, similarity, named, length, traits, false as offered, timely
        from passages p, compared_with(p, terms, p_terms, v_names, v_times, p_model, p_vector, p_context)
        where scope_id = any(p_scope_ids) and indexed = any(v_read)
        union all
        select spot, hits, similarity, named, length, traits, spot <> all(v_sample), timely
        from passages p, compared_with(p, terms, p_terms, v_names, v_times, p_model, p_vector, p_context)
        where spot = any(v_offered) and scope_id + 0 = any(p_scope_ids)

    -- 2. Sum up. Passages are grouped first, so that the rest is worked out once for each group.
    ), alike as materialized (
        select hits, named, offered, count(*)::real as size, count(similarity)::float8 as embedded,
               sum(similarity::float8) as total, sum(similarity::float8 * similarity) as squares
        from compared group by hits, named, offered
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
    ), by_hits as materialized (
        select hits, (select coalesce(sum(rough_term_score(weight, term_bit & v_codes <> 0, passages)), 0)
                      from term where hits & term_bit <> 0)::real as words,
               (select case when hits & names = 0 then mean else mean_named end from spread) as mean
        from alike group by hits
    ), scored as not materialized (
        select spot, length, traits, timely, rough_prior(named > 0, traits, length) as prior,
               rough_fit(words, (similarity - mean) / (select deviation from spread), timely, traits,
                         v_about_assistant) as fit
        from compared join by_hits using (hits)
        where (similarity is not null or hits <> 0 or timely or named > 0
               or p_all_notes and has_trait(traits, {{traits.NOTE}}))
          and (not v_skips or spot <> all(p_skip))

    -- 4. Pick. Each kind has its own quota, so that none crowds out another.
    ), messages_picked as (
        select *, sum(length + 16) over (order by score desc rows unbounded preceding) as bytes
        from (select *, fit + prior as score from (select spot, length, traits, fit, prior from scored where spot > 0 offset 0) _
              order by score desc, spot desc limit v_wanted) _
    ), neighbours_picked as (
        select spot + step as spot
        from (select spot, case when length < 80 then 2 else 1 end  -- Short messages come in bursts.
              from messages_picked order by fit desc limit v_wanted / 7) _ (spot, reach),
             generate_series(-reach, 2 * reach) step
        union all
        select spot - 1 from messages_picked  -- What a short answer answers.
        where length <= {{limits.SHORT_ANSWER_CHARS}} and not has_trait(traits, {{traits.BY_ASSISTANT}})
    ), others as materialized (
        select * from scored where spot < 0 or timely and v_wants_timely
    ), timely_picked as (
        select spot from others where spot > 0 order by fit + prior desc, spot desc limit v_wanted / 2
    ), notes_picked as (
        select spot from others where has_trait(traits, {{traits.NOTE}}) order by fit desc, spot
        limit case when p_all_notes then 200 else v_wanted / 4 + v_notes_in_profile end
    ), facts_picked as (
        select spot from others where has_trait(traits, {{traits.FACT}}) and not has_trait(traits, {{traits.EVENT}})
        order by fit desc limit v_wanted / 2
    ), events_picked as (
        select spot from others where has_trait(traits, {{traits.EVENT}}) order by fit desc limit v_wanted / 4
    )
    select array(select spot from messages_picked where bytes <= greatest(3 * v_bytes, 9000))
               || array(table neighbours_picked) || array(table timely_picked)
               || array(table notes_picked) || array(table facts_picked) || array(table events_picked),
           array(select spot from messages_picked order by score desc limit 3),
           -- About 40, by a lot that depends neither on where the rows lie nor on their ids.
           array(select spot from compared
                 where not offered and hashfloat4(similarity) % (select ceil(sample / 40)::integer from summary) = 0
                 limit 80),
           (select json_build_object(
                'mean', mean, 'mean_named', mean_named, 'deviation', deviation, 'subject', subjects, 'names', names,
                'weights', array(select weight from term order by number),
                'held', array(select passages from term order by number))
            from spread)
    into spots, best, typical, statistics;
end $$;
