-- Chooses the memories that an extraction is shown. A `state` is a fact, plan or note: any memory but an event.

-- The states or the events of a scope, with only those columns that one index holds.
create or replace function memory_sketches(p_scope_id bigint, p_states boolean)
returns table (spot bigint, seq bigint, said_at timestamptz, model smallint, sketch bit varying) language sql stable as $$
    select spot, seq, said_at, model, sketch from passages
    where scope_id = p_scope_id and traits & {{traits.EVENT}} = case when p_states then 0 else {{traits.EVENT}} end
      and traits & ({{traits.NOTE}} | {{traits.FACT}}) <> 0
$$;

-- Replaced in vectors/ when embeddings are on.
create or replace function ranked_by_meaning(p_scope_id bigint, p_said passages[])
returns table (seq bigint, is_state boolean, rank bigint) language sql stable as $$ select 0::bigint, true, 0::bigint limit 0 $$;

-- The memories that share terms with a text, ranked by how rare those are. A term that `many` states have is passed
-- over, and so are the events of one that a third as many memories have. For a short text there is time to read more.
create or replace function ranked_by_words(p_scope_id bigint, p_terms integer[])
returns table (seq bigint, is_state boolean, rank bigint) language sql stable as $$
    select abs(holder), holder > 0, rank() over (partition by holder > 0 order by sum(1 / sharing::float8) desc)
    from (
        select unnest(holders) as holder, cardinality(holders) as sharing, many
        from (select greatest(24, 3000 / (cardinality(p_terms) + 1))) _ (many), unnest(p_terms) asked, lateral (
            -- States first, and then events as negative numbers.
            select array(select case standing when 'state' then seq else -seq end from memory_terms
                         where scope_id = p_scope_id and term = asked and standing >= 'event'
                         order by standing desc, seq desc limit many)
            offset 0
        ) found (holders)
        where (holders[many] > 0) is not true
    ) shared
    where holder > 0 or sharing < many / 3 group by holder
$$;

-- The current memories that an extraction of these messages is shown, most related first. The order by words and
-- the order by meaning count alike, so that "I live in Berlin" is shown for "we have moved to Lisbon". While they are
-- few, every state is shown. An event is shown only where it might be told again or corrected: if it is recent, or
-- much alike.
create or replace function related_memories(p_scope_id bigint, p_seqs bigint[]) returns json
language plpgsql stable set enable_sort = off set enable_bitmapscan = off set plan_cache_mode = force_generic_plan
as $$
declare
    v_said passages[] := array(
        select p from passages_of(p_scope_id, p_seqs) p where not has_trait(traits, {{traits.BY_ASSISTANT}}));
    v_messages messages[] := array(
        select m from unnest(p_seqs) wanted,
             lateral (select * from messages where scope_id = p_scope_id and seq = wanted limit 1) m);
    -- A hidden message has no passages, only terms.
    v_terms integer[] := array(
        select unnest(terms) from unnest(v_said) union select unnest(terms) from unnest(v_messages) where role = 'user');
    -- The bot's answer often names the old state in the very words of its memory.
    v_answer_terms integer[] := array(
        select unnest(terms) from passages_of(p_scope_id, p_seqs) where has_trait(traits, {{traits.BY_ASSISTANT}})
        except select unnest(v_terms));
    v_from timestamptz := (select min(created_at) - interval '36 hours' from unnest(v_messages));
    v_until timestamptz := (select max(created_at) + interval '24 hours' from unnest(v_messages));
begin
    return (
        with versions as materialized (
            select seq, replaced_by from memories where scope_id = p_scope_id and replaced_by is not null
        ), ranks as (
            select *, false as is_recent from ranked_by_words(p_scope_id, v_terms)
            union all
            select *, false from ranked_by_words(p_scope_id, v_answer_terms)
            union all
            select *, false from ranked_by_meaning(p_scope_id, v_said)
            union all
            -- What has changed before is likely to change again, whatever words or language tell of it.
            select seq, true, 5, false
            from (select replaced_by from versions except select seq from versions order by 1 desc limit 300) changed (seq)
            where (select not replaced and type <> 'event' from memories where scope_id = p_scope_id and seq = changed.seq)
            union all
            -- And what matters most does the most harm when it is stale.
            select seq, true, 5 + rank() over (order by weight desc), false from (
                select seq, weight from memories
                where scope_id = p_scope_id and kind = 'fact' and type <> 'event' and not replaced
                order by weight desc, stated_at desc limit {{limits.PROFILE_ENTRIES}}
            ) weightiest
            union all
            (select seq, true, null, false from memory_sketches(p_scope_id, true)
             order by said_at desc limit {{limits.KNOWN_STATES}})
            union all
            (select seq, false, null, true from memory_sketches(p_scope_id, false)
             where said_at >= v_from and said_at < v_until order by said_at desc limit 300)
        ), scored as (
            select *, row_number() over (partition by is_state, is_recent order by score desc nulls last, seq desc) as place
            from (select seq, is_state, bool_or(is_recent) as is_recent, sum(1 / (3 + rank)::float8) as score
                  from ranks group by seq, is_state) sums
        )
        select coalesce(json_agg(json_build_object(
            'seq', m.seq, 'text', m.text, 'type', memory_type(m), 'stated_at', m.stated_at, 'on', m.happened_on,
            'expires_at', m.expires_at, 'pinned', m.pinned, 'pinned_by', m.pinned_by, 'author', m.author
        ) order by place, is_state desc, m.seq desc), '[]')
        from scored, lateral (select * from memories where scope_id = p_scope_id and seq = scored.seq limit 1) m
        where place <= case when is_state then {{limits.KNOWN_STATES}} when is_recent then {{limits.KNOWN_EVENTS}} else 1 end);
end $$;
