-- Finds candidates for a query, with the signals that search/ranking.py weighs.
--
-- `search` calls `candidates`, which calls `first_pass` (search_first_pass.sql). That reads passages
-- (search_scan.sql), sums them up (search_statistics.sql) and scores them (search_rough_score.sql).
--
-- Nothing here names pgvector's types. The routines take a vector of any type: without embeddings it is a null text,
-- for which `similarity` is search_scan.sql's, and the branches that call into vectors/ are never entered.
--
-- Each statement is planned once for all scopes, perhaps while the table is still empty. The planner settings, and
-- the `+ 0` that hides a column from the indexes, keep that plan good at any size.

-- Runs the first pass, then reads the text and the signals of the passages that it picked.
create or replace function candidates(
    p_scope_ids bigint[], p_window bigint[], p_query jsonb, p_model smallint, p_vector anyelement
) returns json language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_terms integer[] := array(select jsonb_array_elements_text(p_query->'terms')::integer);
    v_names integer[] := names_in(p_query);
    v_context p_vector%type;
    v_like_best p_vector%type;
    v_skip bigint[] := '{}';
    v_deleted bigint[] := deleted_threads(p_scope_ids);
    v_last bigint[];
    v_first record;
    v_linked json;
    v_last_text text;
    v_candidates json;
    v_pinned json;
    v_timeline json;
begin
    if p_window <> '{}' then
        v_skip := array(
            select spot from passages where scope_id = p_scope_ids[1] and seq = any(p_window)
              and (start + length > (p_query->'shown_chars'->>seq::text)::integer) is not true);
    end if;
    if p_window <> '{}' and (p_query->>'follow_up')::boolean then
        -- A follow-up borrows the words and the vectors of the last exchange.
        v_last := array(
            select spot from passages where scope_id = p_scope_ids[1] and seq = any(p_window[:2]) and start = 0);
        v_terms := v_terms || array(
            select term from passages, unnest(terms) with ordinality borrowed (term, n)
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
        p_scope_ids, v_skip, v_terms, p_query, v_last_text is not null, p_model, p_vector, v_context);
    if p_vector is not null then
        v_like_best := contrast(v_first.best, v_first.typical, p_model);
    end if;
    if exists (select from memory_sources where scope_id = any(p_scope_ids)) then
        v_linked := drawn_from(v_first.spots, v_terms);
    end if;
    if p_query ? 'overview' then
        v_timeline := timeline(p_scope_ids, p_query, (p_query->>'bytes')::integer / 30, p_model, p_vector);
    end if;
    -- One list for each field of a `Candidate` in search/candidates.py, which is quicker to write than one for each row.
    select json_build_array(
               json_agg(p.spot), json_agg(said.id), json_agg(said.author), json_agg(date_part('epoch', p.said_at)),
               json_agg(case when is_part(p.traits) then substr(said.text, p.start + 1, p.length) else said.text end),
               json_agg(p.traits), json_agg(c.named), json_agg(c.hits),
               json_agg(({{limits.SIMILARITY_SCALE}} * c.similarity)::integer),
               json_agg(({{limits.SIMILARITY_SCALE}} * similarity(p, p_model, v_like_best))::integer),
               json_agg(said.lapsed)),
           json_agg(p.spot) filter (where p.spot < 0 and (
               select pinned from memories m where m.scope_id = p.scope_id and m.seq = p.seq))
    into v_candidates, v_pinned
    from passages p, said_in(p.scope_id, p.seq) said,
         compared_with(p, p.terms, v_terms, v_names, null, p_model, p_vector, v_context) c
    where p.spot = any(v_first.spots) and p.scope_id + 0 = any(p_scope_ids) and p.spot <> all(v_skip)
      and (p.spot < 0 or thread_of(p.spot) <> all(v_deleted))
    having count(*) > 0;
    return json_build_object(
        'statistics', v_first.statistics, 'drawn_from', v_linked, 'last_text', v_last_text,
        'candidates', v_candidates, 'pinned', v_pinned, 'timeline', v_timeline);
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
    if (p_query->>'dimensions')::integer = v_model.dimensions then
        v_found := candidates(v_scope_ids, p_window, p_query, v_model.id, p_vector::halfvec);
    else
        v_found := candidates(v_scope_ids, p_window, p_query, v_model.id, null::text);
    end if;
    return json_build_object(
        'unembedded', count_unembedded(v_scope_ids, p_query->>'embedding'), 'result', v_found,
        'model', json_build_object('note_cutoff', v_model.note_cutoff, 'deviation', v_model.deviation));
end $$;
