-- Picks and lays out a page of history. messages_by_time and messages_by_term leave out a scope's EARLY_MESSAGES.

-- A page's share of Lambda's payload limit.
create or replace function message_page_bytes() returns integer
language sql immutable as $$ select 400000 $$;

-- These messages as a page, each with its position in history or in time. Rows past the page's bytes come back as
-- null, which ends the page.
create or replace function message_page(p_scope_id bigint, p_seqs bigint[], p_by_time boolean) returns json
language plpgsql stable set enable_seqscan = off set enable_sort = off as $$
begin
    return (
        select coalesce(json_agg(json_build_object(
            'position', json_build_array(
                case when p_by_time then to_json((m).created_at) else to_json((m).place) end, (m).seq),
            'row', case when bytes_before < message_page_bytes() then message_json(m, thread, (m).content)::jsonb
                || jsonb_build_object('author_name', name_of(p_scope_id, (m).author)) end
        ) order by n), '[]')
        from (
            select m, n, t.name as thread, sum(octet_length(m.content)) over (order by n) - octet_length(m.content)
            from unnest(p_seqs) with ordinality page (seq, n)
            join messages m on m.scope_id = p_scope_id and m.seq = page.seq and m.seq = any(p_seqs)
            join threads t on t.id = m.thread_id
        ) page (m, n, thread, bytes_before));
end $$;

-- The last messages said before a position, in one thread or in any.
create or replace function said_before(
    p_scope_id bigint, p_thread_id bigint, p_said_at timestamptz, p_seq bigint, p_limit integer
) returns bigint[] language plpgsql stable set enable_bitmapscan = off as $$
declare
    v_deleted bigint[] := deleted_threads(array[p_scope_id]);
begin
    return array(
        select seq from (
            (select created_at, seq from messages
             where scope_id = p_scope_id and seq > {{limits.EARLY_MESSAGES}} and (created_at, seq) < (p_said_at, p_seq)
               and thread_id between coalesce(p_thread_id, 0) and coalesce(p_thread_id, 9223372036854775807)
               and thread_id <> all(v_deleted)
             order by created_at desc, seq desc limit p_limit)
            union all
            select created_at, seq from messages
            where scope_id = p_scope_id and seq <= {{limits.EARLY_MESSAGES}} and (created_at, seq) < (p_said_at, p_seq)
              and thread_id = coalesce(p_thread_id, thread_id) and thread_id <> all(v_deleted)
        ) said
        order by created_at desc, seq desc limit p_limit);
end $$;

-- The messages that hold all these terms, in however many of their passages. What is in no search index is read
-- whole. `scope_id + 0` keeps the planner from reading the rest that way.
create or replace function messages_holding(p_scope_id bigint, p_terms integer[])
returns table (seq bigint, said_at timestamptz, thread_id bigint) language sql stable as $$
    select seq, min(said_at), min(thread_id) from (
        select term, seq, said_at, thread_of(spot) as thread_id from passages, unnest(p_terms) term
        where scope_id = p_scope_id and not indexed and spot + 0 > 0 and terms && p_terms and term = any(terms)
        union all
        select term, p.* from unnest(p_terms) term, lateral (
            select seq, said_at, thread_of(spot) from passages
            where indexed and terms || hashint8(scope_id) @> array[term, hashint8(p_scope_id)]
              and scope_id + 0 = p_scope_id offset 0) p
    ) holder
    group by seq having count(distinct term) = cardinality(p_terms)
    union
    select seq, created_at, thread_id from messages where scope_id = p_scope_id and seq <= {{limits.EARLY_MESSAGES}} and terms @> p_terms
    union
    select seq, created_at, thread_id from messages
    where terms is not null and seq > {{limits.EARLY_MESSAGES}} and terms || hashint8(scope_id) @> (p_terms || hashint8(p_scope_id))
      and scope_id + 0 = p_scope_id
$$;
