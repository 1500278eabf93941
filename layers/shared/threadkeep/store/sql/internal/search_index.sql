-- Keeps `passages` in step with messages and memories. Writers hold the scope's lock.

-- A scope's later passages enter the indexes of words and times, which searches use from twice this size on.
create or replace function small_scope_size() returns integer
language sql immutable as $$ select 1000 $$;

-- The message or memory with this number.
create or replace function said_in(p_scope_id bigint, p_seq bigint)
returns table (id text, author text, text text, created_at timestamptz, traits integer, lapsed boolean)
language sql stable as $$
    select id, author, content, created_at, case role when 'assistant' then {{traits.BY_ASSISTANT}} else 0 end, false
    from messages where scope_id = p_scope_id and seq = p_seq
    union all
    select id::text collate "C", author, text, memory_date(memories),
           case when kind = 'note' then {{traits.NOTE}}
                else {{traits.FACT}} | case type when 'event' then {{traits.EVENT}} when 'plan' then {{traits.PLAN}} else 0 end
           end,
           coalesce(expires_at < now(), false)
    from memories where scope_id = p_scope_id and seq = p_seq
    limit 1
$$;

-- p_rows is [{seq, passages}] for one memory, or for messages of one thread, that are already stored.
create or replace function index_passages(p_scope_id bigint, p_rows jsonb) returns void
language plpgsql set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_count integer := (select coalesce(sum(jsonb_array_length(r->'passages')), 0) from jsonb_array_elements(p_rows) r);
    v_in_scope integer;
    v_spot bigint;
begin
    update scopes set passage_count = passage_count + v_count where id = p_scope_id
    returning passage_count - v_count into v_in_scope;
    update threads set passage_count = passage_count + v_count
    where id = (select thread_id from messages where scope_id = p_scope_id and seq = (p_rows->0->>'seq')::bigint)
    returning spot_at(id, passage_count - v_count) into v_spot;

    insert into passages (spot, scope_id, seq, said_at, start, speaker, length, traits, indexed, terms)
    select coalesce(v_spot + p.n, nextval('memory_spots')), p_scope_id, p.seq, said.created_at, p.start,
           coalesce(hashtext(coalesce(
               (select first_name from people where scope_id = p_scope_id and author = said.author), p.speaker)), 0),
           p.length,
           p.traits | said.traits | case when p.start > 0 then {{traits.CONTINUES}} else 0 end,
           v_spot is not null and v_in_scope + p.n > small_scope_size(), p.terms
    from (
        select r.seq, p.*, row_number() over (order by r.seq, p.start) as n
        from jsonb_to_recordset(p_rows) as r (seq bigint, passages jsonb),
             jsonb_to_recordset(r.passages)
                 as p (start integer, length smallint, traits smallint, terms integer[], speaker text)
    ) p, said_in(p_scope_id, p.seq) said;
end $$;

-- One look-up for each number. Given them all at once, a planner that takes the scope for small reads all of it.
create or replace function passages_of(p_scope_id bigint, p_seqs bigint[]) returns setof passages
language sql stable as $$
    select p.* from unnest(p_seqs) wanted,
         lateral (select * from passages where scope_id = p_scope_id and seq = wanted offset 0) p
$$;

create or replace function drop_passages(p_scope_id bigint, p_seqs bigint[]) returns void
language plpgsql set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_count integer;
begin
    delete from passages where spot = any(array(select spot from passages_of(p_scope_id, p_seqs)));
    get diagnostics v_count = row_count;
    update scopes set passage_count = passage_count - v_count where id = p_scope_id and v_count > 0;
end $$;

-- -1 for a model that has embedded nothing yet.
create or replace function model_id(p_embedding text) returns smallint
language sql stable as $$ select coalesce((select id from embedding_models where label = p_embedding), -1) $$;

-- Two ranges, because an index can serve those, and cannot serve <>.
create or replace function not_embedded_with(p_model smallint) returns setof passages
language sql stable as $$
    select * from passages where model < p_model union all select * from passages where model > p_model
$$;

create or replace function count_unembedded(p_scope_ids bigint[], p_embedding text) returns bigint
language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_model smallint := model_id(p_embedding);
begin
    return (select count(*) from not_embedded_with(v_model)
            where p_embedding is not null and scope_id = any(p_scope_ids) and indexed = any('{f,t}'));
end $$;

create or replace function scopes_with_unembedded(p_embedding text) returns setof bigint
language plpgsql stable set enable_seqscan = off as $$
declare
    v_model smallint := model_id(p_embedding);
begin
    return query select distinct scope_id from not_embedded_with(v_model) where p_embedding is not null and length >= 0;
end $$;
