-- Reads what a forget has found.

-- The messages and memories with these numbers, with their texts and quotes. A message's text ends with its trace.
create or replace function texts_by_seq(p_scope_id bigint, p_seqs bigint[]) returns json
language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select coalesce(json_agg(said order by n), '[]') from unnest(p_seqs) with ordinality wanted (seq, n), lateral (
            select m.seq, id, case when command then 'command' else role end as kind, null as type,
                   author, concat_ws(E'\n', content, trace) as text, created_at, trace, null as author_name,
                   (select coalesce(remainder, concat_ws(E'\n', content, trace)) from backlog
                    where scope_id = p_scope_id and seq = m.seq and not rereading) as unextracted,
                   (select coalesce(json_agg(json_build_object('memory', memory_seq, 'message', m.seq, 'text', quote)), '[]')
                    from memory_sources where scope_id = p_scope_id and message_seq = m.seq) as quotes
            from messages m where scope_id = p_scope_id and m.seq = wanted.seq
            union all
            select m.seq, id::text collate "C", kind, memory_type(m), author, text, created_at, null,
                   name_of(p_scope_id, author), null,
                   (select coalesce(json_agg(json_build_object('memory', m.seq, 'message', message_seq, 'text', quote)), '[]')
                    from memory_sources where scope_id = p_scope_id and memory_seq = m.seq)
            from memories m where scope_id = p_scope_id and m.seq = wanted.seq
            limit 1
        ) said);
end $$;

-- Replaced in vectors/ when embeddings are on.
create or replace function likeness(a passages, b passages) returns real
language sql immutable as $$ select null::real $$;

-- The scope's newest memories, then passages of users, then those of the bot. search/pool.py goes on to a kind only
-- when it has shown all of the one before, so none follows once there is more than a model can be shown.
create or replace function newest_texts(p_scope_id bigint) returns table (seq bigint, start integer)
language plpgsql stable set enable_sort = off set plan_cache_mode = force_generic_plan as $$
declare
    v_room integer := 3 * {{limits.PICK_BYTES}} / 2;  -- With some to spare, for what has been found already.
    v_by_assistant boolean;
    v_length integer;
begin
    start := 0;
    for seq, v_length in
        select m.seq, length(text) from memories m where scope_id = p_scope_id order by m.seq desc limit {{limits.PICK_POOL}}
    loop
        return next;
        v_room := v_room - v_length - 8;
    end loop;
    foreach v_by_assistant in array '{f,t}'::boolean[] loop
        exit when v_room < 0;
        for seq, start, v_length in
            select said.seq, said.start, length from (
                (select p.seq, p.start, length, traits from passages p where scope_id = p_scope_id and indexed and spot + 0 > 0
                 order by said_at desc limit 20 * {{limits.PICK_POOL}})
                union all
                (select p.seq, p.start, length, traits from passages p where scope_id = p_scope_id and not indexed and spot > 0
                 order by p.seq + 0 desc)
            ) said where has_trait(traits, {{traits.BY_ASSISTANT}}) = v_by_assistant limit {{limits.PICK_POOL}}
        loop
            return next;
            v_room := v_room - v_length - 8;
        end loop;
    end loop;
end $$;
