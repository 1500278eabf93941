-- Whether the bot's passage answers this message, holds a term of the replaced memory that its replacement lacks, and has
-- no memory resting on it.
create or replace function repeats_old_value(p_spot bigint, p_message_seq bigint, p_memory_seq bigint) returns boolean
language plpgsql stable set enable_seqscan = off as $$
declare
    p passages;
    old memories;
begin
    select * into p from passages where spot = p_spot;
    select * into old from memories where scope_id = p.scope_id and seq = p_memory_seq;
    return thread_of(p_spot) = (select thread_id from messages where scope_id = p.scope_id and seq = p_message_seq)
        and not exists (select from memory_sources where scope_id = p.scope_id and message_seq = p.seq)
        and p.terms && array(
            select unnest(terms_given(jsonb_build_object('passages', old.passages)))
            except
            select unnest(terms_given(jsonb_build_object('passages', passages)))
            from memories where scope_id = old.scope_id and seq = old.replaced_by);
end $$;

-- Whether this part of a long message holds the quote. Every part does, if the quote cannot be placed.
create or replace function holds_quote(p_scope_id bigint, p_seq bigint, p_start integer, p_length integer, p_quote text)
returns boolean language plpgsql stable set enable_seqscan = off as $$
begin
    return coalesce((
        select nullif(strpos(lower(content), lower(p_quote)), 0) between p_start + 2 - length(p_quote) and p_start + p_length
        from messages where scope_id = p_scope_id and seq = p_seq), true);
end $$;

-- The memories that were extracted from these passages: for each, the passage's position and a `LinkedMemory` of
-- search/candidates.py.
create or replace function drawn_from(p_spots bigint[], p_terms integer[]) returns json
language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select json_agg(json_build_array(
            p.spot, f.id, f.replaced or coalesce(f.expires_at < now(), false),
            -- They are only compared with the passage's own.
            case when p.terms && p_terms then (
                select bit_or(hits) from passages own, term_hits(own.terms, p_terms)
                where own.scope_id = f.scope_id and own.seq = f.seq) end,
            length(link.quote)))
        from passages p, lateral (
            -- The assistant's answer may repeat a statement, and then goes out of date with it.
            select * from memory_sources
            where scope_id = p.scope_id
              and message_seq between p.seq - has_trait(p.traits, {{traits.BY_ASSISTANT}})::integer and p.seq offset 0
        ) link, lateral (
            select scope_id, seq, id, replaced, expires_at, standalone from memories
            where scope_id = p.scope_id and seq = link.memory_seq offset 0
        ) f
        where p.spot = any(p_spots) and p.spot + 0 > 0
          -- A corrected memory keeps its sources, but what they say is the version that was never true.
          and not (f.standalone and exists (
              select from memories wrong join memory_sources said on (said.scope_id, said.memory_seq) = (wrong.scope_id, wrong.seq)
              where wrong.scope_id = f.scope_id and wrong.replaced_by = f.seq and wrong.never_true
                and said.message_seq = link.message_seq))
          and case when link.message_seq <> p.seq then f.replaced and repeats_old_value(p.spot, link.message_seq, f.seq)
                   when is_part(p.traits) then holds_quote(p.scope_id, p.seq, p.start, p.length, link.quote)
                   else true end);
end $$;
