-- Replaced in vectors/ when embeddings are on.
create or replace function likeness(a passages, b passages) returns real
language sql immutable as $$ select null::real $$;

-- The current memories that an extraction of these messages is shown, most related first. The order by words and
-- the order by meaning count alike, so that "I live in Berlin" is shown for "we have moved to Lisbon".
create or replace function related_memories(p_scope_id bigint, p_seqs bigint[]) returns json
language plpgsql stable as $$
begin
    return (
        with said as materialized (
            select p from passages_of(p_scope_id, p_seqs) p where traits & 128 = 0
        ), known as materialized (
            select seq, terms, (select max(likeness(k, said.p)) from said) as meaning
            from passages k where scope_id = p_scope_id and not indexed and spot + 0 < 0
        ), shared as (
            select seq, 1.0 / count(*) over (partition by term) as rarity
            from known, unnest(terms) term where term in (select unnest((p).terms) from said)
        ), ranked as (
            select seq, rank() over (order by meaning desc nulls last) as by_meaning,
                   case when sum(rarity) > 0 then rank() over (order by sum(rarity) desc nulls last) end as by_words
            from known left join shared using (seq) group by seq, meaning
        )
        select coalesce(json_agg(json_build_object(
            'seq', seq, 'text', (select text from memories m where scope_id = p_scope_id and m.seq = best.seq))), '[]')
        from (
            select seq from ranked
            order by 1.0 / (3 + by_meaning) + coalesce(1.0 / (3 + by_words), 0) desc, seq desc limit 40
        ) best);
end $$;
