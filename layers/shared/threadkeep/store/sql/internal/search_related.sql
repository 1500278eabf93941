-- Replaced in vectors/ when embeddings are on.
create or replace function likeness(a passages, b passages) returns real
language sql immutable as $$ select null::real $$;

-- The current memories that an extraction of these messages is shown, most related first. The order by words and
-- the order by meaning count alike, so that "I live in Berlin" is shown for "we have moved to Lisbon". Each message
-- has its own order by meaning, or a much-discussed subject would crowd out one that is only touched on.
-- All memories are read: one that an index missed would never be replaced. While they are few, every fact, plan and
-- note is shown. An event is shown only where it might be told again or corrected: if it is recent, or much alike.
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
    -- The bot's answer often names the old state in the very words of its memory.
    v_answer_terms integer[] := array(
        select distinct unnest(terms) from passages_of(p_scope_id, p_seqs) where has_trait(traits, {{traits.BY_ASSISTANT}}));
    v_when tstzrange := (
        select tstzrange(min(created_at) - interval '36 hours', max(created_at) + interval '24 hours')
        from messages where scope_id = p_scope_id and seq = any(p_seqs));
begin
    return (
        with known as materialized (
            select k.seq, k.terms, k.said_at, has_trait(k.traits, {{traits.EVENT}}) as is_event, nearest.*
            from passages k left join lateral (
                select said.spot, likeness(k, said) as meaning from unnest(v_said) said
                order by meaning desc nulls last limit 1
            ) nearest on true
            where k.scope_id = p_scope_id and not k.indexed and k.spot + 0 < 0
        ), shared as (
            select unnest(array_agg(seq)) as seq, 1 / count(*)::float8 as rarity, term = any(v_terms) as is_users
            from (select seq, unnest(terms) as term from known) known_terms
            where term in (select unnest(v_terms || v_answer_terms)) group by term
        ), ranks (seq, rank) as (
            select seq, rank() over (partition by is_event, is_users order by sum(rarity) desc)
            from shared join known using (seq) group by seq, is_event, is_users
            union all
            select * from (
                select seq, rank() over (partition by is_event, spot order by meaning desc) from known where meaning is not null
            ) beside where rank <= 40
            union all
            -- What has changed before is likely to change again, whatever words or language tell of it.
            select seq, 5 from known
            where not is_event and exists (select from memories where scope_id = p_scope_id and replaced_by = known.seq)
            union all
            -- And what matters most does the most harm when it is stale.
            select seq, 5 + rank() over (order by weight desc) from (
                select seq, weight from memories
                where scope_id = p_scope_id and kind = 'fact' and type <> 'event' and not replaced
                order by weight desc, stated_at desc limit {{limits.PROFILE_ENTRIES}}
            ) weightiest
        ), scored as (
            select seq, is_event, is_event and said_at <@ v_when as is_recent, score,
                   row_number() over (partition by is_event, is_event and said_at <@ v_when
                                      order by score desc nulls last, seq desc) as place
            from known left join (select seq, sum(1 / (3 + rank)::float8) as score from ranks group by seq) sums using (seq)
        )
        select coalesce(json_agg(json_build_object(
            'seq', m.seq, 'text', m.text, 'type', memory_type(m), 'stated_at', m.stated_at, 'on', m.happened_on,
            'expires_at', m.expires_at, 'pinned', m.pinned, 'pinned_by', m.pinned_by, 'author', m.author
        ) order by place, is_event, m.seq desc), '[]')
        from scored, lateral (select * from memories where scope_id = p_scope_id and seq = scored.seq limit 1) m
        where case when not is_event then place <= {{limits.KNOWN_STATES}}
                   when is_recent then place <= {{limits.KNOWN_EVENTS}}
                   else place = 1 and score is not null end);
end $$;
