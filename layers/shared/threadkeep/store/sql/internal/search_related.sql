-- Replaced in vectors/ when embeddings are on.
create or replace function likeness(a passages, b passages) returns real
language sql immutable as $$ select null::real $$;

-- The current memories that an extraction of these messages is shown, most related first. The order by words and
-- the order by meaning count alike, so that "I live in Berlin" is shown for "we have moved to Lisbon". Each message
-- has its own order by meaning, or a much-discussed subject would crowd out one that is only touched on.
-- All memories are read: one that an index missed would never be replaced.
create or replace function related_memories(p_scope_id bigint, p_seqs bigint[]) returns json
language plpgsql stable set enable_mergejoin = off as $$
declare
    v_said passages[] := array(
        select p from passages_of(p_scope_id, p_seqs) p where not has_trait(traits, {{traits.BY_ASSISTANT}}));
    -- A hidden message has no passages, only terms.
    v_terms integer[] := array(
        select unnest(terms) from unnest(v_said)
        union
        select unnest(terms) from messages where scope_id = p_scope_id and seq = any(p_seqs) and role = 'user');
begin
    return (
        with known as materialized (
            select k.seq, k.terms, nearest.*
            from passages k left join lateral (
                select said.spot, likeness(k, said) as meaning from unnest(v_said) said
                order by meaning desc nulls last limit 1
            ) nearest on true
            where k.scope_id = p_scope_id and not k.indexed and k.spot + 0 < 0
        ), shared as (
            select unnest(array_agg(seq)) as seq, 1 / count(*)::float8 as rarity
            from (select seq, unnest(terms) as term from known) known_terms
            where term in (select unnest(v_terms)) group by term
        ), ranks (seq, rank) as (
            (select seq, rank() over (order by sum(rarity) desc) from shared group by seq order by 2, 1 desc limit 200)
            union all
            select * from (
                select seq, rank() over (partition by spot order by meaning desc) from known where meaning is not null
            ) beside where rank <= 40
            union all
            (select seq, null from known order by seq desc limit 40)  -- The newest fill what room is left.
        )
        select coalesce(json_agg(json_build_object(
            'seq', seq, 'text', (select text from memories m where scope_id = p_scope_id and m.seq = best.seq))), '[]')
        from (
            select seq from ranks group by seq order by sum(1 / (3 + rank)::float8) desc nulls last, seq desc limit 40
        ) best);
end $$;
