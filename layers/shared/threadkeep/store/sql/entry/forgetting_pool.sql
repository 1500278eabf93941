-- Gathers what a model may be asked about when someone wants to forget.

-- Memories of every kind and version, and passages of the messages that are learned from, each measured against what
-- has been found so far. A large scope gives its best by each measure. p_terms maps terms to their weights, p_found
-- lists what is known to be the matter, best first, and p_spots what the search for the request returned.
create or replace function forgetting_pool(p_scope bytea, p_terms jsonb, p_found jsonb, p_spots jsonb) returns json
language plpgsql stable set enable_seqscan = off set jit = off as $$
declare
    s scopes := (select scopes from scopes where digest = p_scope);
    v_terms integer[] := array(select jsonb_object_keys(p_terms)::integer);
    v_spots bigint[] := array(select jsonb_array_elements_text(p_spots)::bigint);
    v_found passages[] := array(
        select p from jsonb_array_elements_text(p_found) with ordinality wanted (seq, n)
        join passages p on p.seq = wanted.seq::bigint and p.scope_id = s.id order by n limit 200);
    v_beside bigint[] := array(select spot + step from unnest(v_found), generate_series(-2, 2) step where spot > 0);
    -- Every passage is compared with each of these, so a larger scope gets fewer.
    v_examples passages[] := v_found[:greatest(1, least(12, 50000 / (s.passage_count + 1)))];
begin
    return (
        with known as materialized (
            select seq, spot, start, length::integer, spot < 0 as is_memory,
                   has_trait(traits, {{traits.BY_ASSISTANT}}) as by_assistant,
                   case when terms && v_terms then terms end as terms,
                   (select max(likeness(p, example)) from unnest(v_examples) example) as likeness
            from passages p where scope_id = s.id and indexed = any('{f,t}')
            union all
            select seq, null, 0, length(text), true, false, terms_given(jsonb_build_object('passages', passages)), null
            from memories m
            where scope_id = s.id and replaced and not exists (select from passages where seq = m.seq and scope_id = s.id)
        ), hits as (
            select seq, start, (p_terms->>term::text)::float8 ^ 2 / count(*) over (partition by term) as worth
            from known, unnest(terms) term where p_terms ? term::text
        ), ranked as (
            select *, row_number() over (order by words desc nulls last) as by_words,
                   row_number() over (order by likeness desc nulls last) as by_meaning,
                   row_number() over (partition by is_memory, by_assistant order by seq desc) as by_age
            from known left join (
                -- One telling word counts for more than many chance ones.
                select seq, start, max(worth) + sum(worth) / 4 as words from hits group by seq, start
            ) scored using (seq, start)
        )
        select coalesce(json_agg(json_build_array(
            seq, start, said.id, said.kind, said.type, said.author, extract(epoch from said.created_at)::float8,
            said.text, said.unquoted, coalesce(words, 0), likeness, coalesce(spot = any(v_beside), false),
            array_position(v_spots, spot)) order by seq desc, start), '[]')
        from ranked r, lateral (
            select id, role as kind, null as type, author, created_at, substr(content, start + 1, r.length) as text,
                   1 - (select coalesce(sum(length(quote)), 0) from memory_sources
                        where scope_id = s.id and message_seq = r.seq)::float8 / greatest(length(content), 1) as unquoted
            from messages
            where scope_id = s.id and seq = r.seq and learn and not forgotten and not exists (
                select from backlog where scope_id = s.id and seq = r.seq and resumes_as is not null offset 0)
            union all
            select id::text collate "C", kind, memory_type(m), author, created_at, text, 1
            from memories m where scope_id = s.id and seq = r.seq
            limit 1
        ) said
        where least(by_words, by_meaning, by_age) <= {{limits.PICK_POOL}} or spot = any(v_spots || v_beside));
end $$;
