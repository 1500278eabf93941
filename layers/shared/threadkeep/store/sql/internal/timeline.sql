-- What a question about a stretch of time, a history or a count reads beside its candidates.

-- The scopes' facts, events and plans with their earlier versions, each an `Entry` of search/candidates.py. Of more than
-- p_wanted it gives those of the named times first, then by a rough mix of likeness to the query and novelty.
create or replace function timeline(
    p_scope_ids bigint[], p_query jsonb, p_wanted integer, p_model smallint, p_vector anyelement
) returns json language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_terms constant integer[] := array(select jsonb_array_elements_text(p_query->'terms')::integer);
    v_times constant tstzmultirange := p_query->>'times';
    v_overview constant real := p_query->>'overview';
    -- Novelty is dear, so of many memories only the likeliest are rated, unless nothing else can choose among them.
    v_most_rated constant integer := case when v_overview <= 0.5 or v_times <> '{}' then greatest(700, 2 * p_wanted) end;
    v_in_thread constant bigint[] := array(
        select memory_seq
        from (select scope_id, seq from messages where thread_id = (p_query->>'thread_id')::bigint
              order by place desc, seq desc limit 1000) m,
             lateral (select memory_seq from memory_sources where scope_id = m.scope_id and message_seq = m.seq offset 0) link);
begin
    return (
        with first_said_then as (
            select m.scope_id, m.seq from unnest(v_times) period, lateral (
                select scope_id, seq from memories
                where scope_id = any(p_scope_ids) and created_at >= lower(period) and created_at < upper(period) offset 0) m
        ), known as (
            -- A current memory has one passage, under its date. Reading these is much quicker than finding each by its memory.
            select scope_id, seq, similarity(p, p_model, p_vector), terms,
                   said_at <@ v_times or (scope_id, seq) in (table first_said_then) as timely
            from passages p where scope_id = any(p_scope_ids) and not indexed and has_trait(traits, {{traits.FACT}})
            union all
            select scope_id, seq, null, terms_given(jsonb_build_object('passages', passages)),
                   memory_date(m) <@ v_times or created_at <@ v_times
            from memories m where scope_id = any(p_scope_ids) and replaced and kind = 'fact' and not never_true
        ), told as (
            select scope_id, seq, similarity, timely, unnest(terms) as term from (
                select * from known
                order by timely desc, coalesce(similarity, 0.2) + (terms && v_terms)::integer desc, seq desc
                limit v_most_rated) likeliest
        ), rated as (
            -- A term adds less to a memory's novelty the more memories share it.
            select scope_id, seq, sum(1::real / sharing) as novelty, max(similarity) as similarity, bool_or(timely) as timely,
                   coalesce(bit_or(1::bigint << (array_position(v_terms, term) - 1)), 0) as hits,
                   sum((term = any(v_terms))::integer / sqrt(sharing)) as words
            from (select *, count(*) over (partition by term) as sharing from told) uses
            group by scope_id, seq
        )
        select json_agg(json_build_array(
            m.id, m.type, m.text, m.author, date_part('epoch', memory_date(m)), date_part('epoch', m.created_at),
            m.replaced or coalesce(m.expires_at < now(), false), successor_of(m), best.novelty,
            best.hits, ({{limits.SIMILARITY_SCALE}} * best.similarity)::integer,
            coalesce(said.hits, 0), ({{limits.SIMILARITY_SCALE}} * said.similarity)::integer, best.in_thread))
        from (
            select * from rated, lateral (
                select scope_id = p_scope_ids[1] and seq in (select unnest(v_in_thread)) as in_thread) _
            order by timely desc,
                     coalesce(similarity, 0.2) + sqrt(words) + v_overview * (ln(1 + novelty) + in_thread::integer) desc,
                     seq desc
            limit p_wanted
        ) best, lateral (select * from memories where scope_id = best.scope_id and seq = best.seq limit 1) m, lateral (
            -- People ask in the words that they used, and an earlier version has no vector of its own.
            select bit_or(hits) as hits, max(similarity(p, p_model, p_vector)) as similarity
            from (select message_seq from memory_sources where scope_id = m.scope_id and memory_seq = m.seq limit 3) link,
                 lateral (select * from passages where scope_id = m.scope_id and seq = link.message_seq limit 3) p,
                 term_hits(p.terms, v_terms)
        ) said);
end $$;

-- The id of the version that followed this one, passing over those that were never true.
create or replace function successor_of(m memories) returns uuid
language plpgsql stable as $$
begin
    for step in 1..20 loop  -- An import can bring a circle of versions.
        exit when m.replaced_by is null;
        select * into m from memories where scope_id = m.scope_id and seq = m.replaced_by;
        if not m.never_true then
            return m.id;
        end if;
    end loop;
    return null;
end $$;

-- From the start of the conversation before the one that is going on at p_now, until then. Null if there was none.
create or replace function since_last_conversation(p_scope_id bigint, p_now timestamptz) returns tstzrange
language plpgsql stable set enable_seqscan = off as $$
declare
    v_said_at timestamptz;
    v_start timestamptz := p_now;
    v_pauses integer := 0;
begin
    for v_said_at in
        select created_at from (
            select created_at from messages
            where scope_id = p_scope_id and learn and not forgotten and created_at <= p_now
            order by place desc, seq desc limit 500
        ) newest order by created_at desc
    loop
        v_pauses := v_pauses + (v_start - v_said_at > interval '{{limits.CONVERSATION_PAUSE_HOURS}} hours')::integer;
        exit when v_pauses > 1;
        v_start := v_said_at;
    end loop;
    return case when v_start < p_now then tstzrange(v_start, p_now) end;
end $$;
