-- Whether the bot's passage holds a term of a replaced memory that its replacement lacks, and no memory rests on it.
create or replace function repeats_old_value(p passages, old memories) returns boolean
language plpgsql stable set enable_seqscan = off as $$
begin
    return not exists (select from memory_sources where scope_id = p.scope_id and message_seq = p.seq)
        and p.terms && array(
            select unnest(terms_given(jsonb_build_object('passages', old.passages)))
            except
            select unnest(terms_given(jsonb_build_object('passages', passages)))
            from memories where scope_id = old.scope_id and seq = old.replaced_by);
end $$;

-- The memories that were extracted from these passages: for each, the passage's position and a `LinkedMemory` of
-- search/candidates.py.
create or replace function drawn_from(p_spots bigint[], p_terms integer[]) returns json
language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select json_agg(json_build_array(p.spot, f.id, f.replaced or coalesce(f.expires_at < now(), false), (
            select bit_or(hits) from passages own, term_hits(own.terms, p_terms)
            where own.scope_id = f.scope_id and own.seq = f.seq), length(link.quote)))
        from passages p, lateral (
            -- The assistant's answer may repeat a statement, and then goes out of date with it.
            select * from memory_sources
            where scope_id = p.scope_id
              and message_seq between p.seq - has_trait(p.traits, {{traits.BY_ASSISTANT}})::integer and p.seq offset 0
        ) link, lateral (
            select * from memories where scope_id = p.scope_id and seq = link.memory_seq offset 0
        ) f, lateral (
            select * from messages where scope_id = p.scope_id and seq = link.message_seq offset 0
        ) m
        where p.spot = any(p_spots) and thread_of(p.spot) = m.thread_id
          -- A corrected memory keeps its sources, but what they say is the version that was never true.
          and not (f.standalone and exists (
              select from memories wrong join memory_sources said on (said.scope_id, said.memory_seq) = (wrong.scope_id, wrong.seq)
              where wrong.scope_id = f.scope_id and wrong.replaced_by = f.seq and wrong.never_true and said.message_seq = m.seq))
          and case
            when m.seq <> p.seq then f.replaced and repeats_old_value(p, f)
            -- In a long message, only the passage with the quote; all of them, if the quote cannot be placed.
            else coalesce(nullif(strpos(lower(m.content), lower(link.quote)), 0)
                          between p.start + 2 - length(link.quote) and p.start + p.length, true) end);
end $$;
