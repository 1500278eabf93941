-- Gathers what a model may be asked about when someone wants to forget.

-- Memories of every kind and version, and passages of the messages that are learned from, each measured against what
-- has been found so far. A large scope gives its best by each measure. p_terms maps terms to their weights, p_found
-- lists what is known to be the matter, best first, and p_spots what the search for the request returned.
create or replace function forgetting_pool(p_scope bytea, p_terms jsonb, p_found jsonb, p_spots jsonb) returns json
language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    s scopes := (select scopes from scopes where digest = p_scope);
    v_terms integer[] := array(select jsonb_object_keys(p_terms)::integer);
    v_spots bigint[] := array(select jsonb_array_elements_text(p_spots)::bigint);
    v_found passages[] := array(
        select p from jsonb_array_elements_text(p_found) with ordinality wanted (seq, n),
             passages_of(s.id, array[wanted.seq::bigint]) p
        order by n limit 200);
    v_beside bigint[] := array(select spot + step from unnest(v_found), generate_series(-2, 2) step where spot > 0);
    -- Every passage is compared with each of these, so a larger scope gets fewer.
    v_examples passages[] := v_found[:greatest(1, least(12, 50000 / (s.passage_count + 1)))];
    v_alike bigint[] := array(
        select nearest.spot from unnest(v_examples) example, lateral (
            select spot, likeness(p, example) from passages p where scope_id = s.id and indexed = any('{f,t}')
            order by 2 desc nulls last limit {{limits.PICK_POOL}}
        ) nearest group by nearest.spot order by max(likeness) desc nulls last limit {{limits.PICK_POOL}});
begin
    return (
        with hits as (
            select seq, start, (p_terms->>term::text)::float8 ^ 2 / count(*) over (partition by term) as worth from (
                select * from early_holders(s.id, v_terms)
                union all
                -- A term with more holders than these tells little.
                select found.* from unnest(v_terms) asked,
                     indexed_holders(s.id, asked, greatest(200, 2 * {{limits.PICK_POOL}} / cardinality(v_terms))) found
            ) holder where start is not null
        ), worded as materialized (
            -- One telling word counts for more than many chance ones.
            select seq, start, max(worth) + sum(worth) / 4 as words from hits group by seq, start
        ), chosen as (
            select seq, start, max(words) as words from (
                select seq, start, words, row_number() over (order by words desc) <= {{limits.PICK_POOL}} from worded
                union all
                select seq, start, 0, true from passages
                where spot = any(v_spots || v_beside || v_alike) and scope_id + 0 = s.id
                union all
                select seq, start, 0, true from newest_texts(s.id)
            ) measured (seq, start, words, is_wanted)
            group by seq, start having bool_or(is_wanted)
        )
        select coalesce(json_agg(json_build_array(
            r.seq, part.start, said.id, said.kind, said.type, said.author, extract(epoch from said.created_at)::float8,
            case when said.type is null then coalesce(part.text, substr(said.text, part.start + 1, p.length)) else said.text end,
            said.unquoted, part.words,
            case when v_examples <> '{}' then (select max(likeness(p, example)) from unnest(v_examples) example) end,
            coalesce(spot = any(v_beside), false), array_position(v_spots, spot),
            name_of(s.id, said.author)) order by r.seq desc, part.start), '[]')
        -- A long message is read once, however many of its passages are chosen.
        from (
            select seq, array_agg(start order by start) as starts, array_agg(words order by start) as words
            from chosen group by seq
        ) r, lateral (
            select id, role as kind, null as type, author, created_at, content as text,
                   1 - (select coalesce(sum(length(quote)), 0) from memory_sources
                        where scope_id = s.id and message_seq = r.seq)::float8 / greatest(length(content), 1) as unquoted
            from messages
            where scope_id = s.id and seq = r.seq and learn and not forgotten and not exists (
                select from backlog where scope_id = s.id and seq = r.seq and resumes_as is not null offset 0)
            union all
            select id::text collate "C", kind, memory_type(m), author, created_at, text, 1
            from memories m where scope_id = s.id and seq = r.seq
            limit 1
        ) said, unnest(
            r.starts, r.words, case when cardinality(r.starts) > 1 then cut_passages(s.id, r.seq, said.text, r.starts) end
        ) part (start, words, text) left join lateral (
            select * from passages where scope_id = s.id and seq = r.seq and start = part.start limit 1
        ) p on true);
end $$;
