-- Hands out passages to embed, and stores their vectors. Needs pgvector.

-- The next passages to embed, with the model's row if it has one. Memories and the newest messages come first.
-- Only one worker at a time gets a scope's messages, so that none is paid for twice; the others get null.
create or replace function claim_unembedded(
    p_scope_id bigint, p_embedding text, p_memories_only boolean, p_limit integer, p_lease double precision
) returns json language plpgsql
-- Only a plain index scan marks the entries of rows that have got their vector since, for later scans to skip.
set enable_seqscan = off set enable_bitmapscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_model smallint := model_id(p_embedding);
    v_newest bigint[] := array(
        select spot from passages_of(p_scope_id, array(
            select generate_series(last_seq - p_limit + 1, last_seq) from scopes where id = p_scope_id))
        where model = 0 order by seq desc);
    v_spots bigint[] := array(select spot from unnest(v_newest) spot where spot < 0);
begin
    v_spots := v_spots || array(
        select spot from not_embedded_with(v_model)
        where scope_id = p_scope_id and not indexed and spot + 0 < 0 and spot <> all(v_spots) limit p_limit);
    if not p_memories_only then
        v_spots := v_spots || array(select spot from unnest(v_newest) spot where spot > 0);
        v_spots := v_spots || array(
            select spot from passages
            where scope_id = p_scope_id and indexed = any('{f,t}') and model = 0 and spot <> all(v_spots) limit p_limit);
        if cardinality(v_spots) < p_limit and not vacuum_is_behind() then
            v_spots := v_spots || array(
                select spot from not_embedded_with(v_model)
                where scope_id = p_scope_id and indexed = any('{f,t}') and spot <> all(v_spots) limit p_limit);
        end if;
        update scopes set embedding_until = now() + make_interval(secs => p_lease)
        where id = p_scope_id and v_spots <> '{}' and coalesce(embedding_until < now(), true);
        if not found then
            return null;
        end if;
    end if;
    return (
        select json_build_object(
            'dimensions', (select dimensions from embedding_models where id = v_model),
            'is_calibrated', exists (select from embedding_models where id = v_model and centre is not null),
            'spots', json_agg(part.spot order by part.spot), 'texts', json_agg(part.text order by part.spot))
        from (
            select scope_id, seq, array_agg(spot order by start) as spots, array_agg(start) as starts, max(length) as length
            from passages where spot = any(v_spots[:p_limit]) group by scope_id, seq
        ) p, said_in(p.scope_id, p.seq) said, unnest(p.spots, case
            when p.starts = '{0}' then array[left(said.text, p.length)]
            else cut_passages(p.scope_id, p.seq, said.text, p.starts) end) part (spot, text)
        having count(*) > 0);
end $$;

-- Records a model. One that the first release recorded gets its centre.
create or replace function add_embedding_model(
    p_embedding text, p_dimensions integer, p_note_cutoff double precision, p_deviation double precision, p_centre jsonb
) returns void language plpgsql as $$
declare
    v_centre real[] := translate(p_centre::text, '[]', '{}');
begin
    -- An insert that conflicts would use up an id each time, and there are few.
    insert into embedding_models (label, dimensions, note_cutoff, deviation)
    select p_embedding, p_dimensions, p_note_cutoff, p_deviation where model_id(p_embedding) < 0 on conflict do nothing;
    update embedding_models set centre = v_centre where label = p_embedding and dimensions = p_dimensions and centre is null;
end $$;

-- Stores the vectors of these passages. p_vectors holds null for a text that the model refused. Rows that are being
-- deleted are skipped, not awaited: this takes no scope's lock and must not deadlock.
create or replace function store_embeddings(p_scope_id bigint, p_embedding text, p_spots jsonb, p_vectors jsonb)
returns void language plpgsql set enable_seqscan = off as $$
declare
    v_model smallint := model_id(p_embedding);
    v_spots bigint[] := array(select jsonb_array_elements_text(p_spots)::bigint);
    v_vectors halfvec[] := array(select jsonb_array_elements_text(p_vectors)::halfvec);
    v_centre halfvec := (select centre from embedding_models where id = v_model);
begin
    update passages
    set model = v_model, embedding = v_vectors[array_position(v_spots, spot)],
        sketch = case when spot < 0 then sketch_of(v_vectors[array_position(v_spots, spot)], v_centre) end
    where spot = any(array(
        select spot from passages where spot = any(v_spots) and model <> v_model for update skip locked));
end $$;

-- Ends the scope's embedding lease. Says whether more is waiting. The update waits for any writer, whose own job may
-- have found the lease taken.
create or replace function release_unembedded(p_scope_id bigint, p_embedding text, p_stored boolean) returns boolean
language plpgsql set enable_seqscan = off as $$
begin
    update scopes
    set embedding_until = null, unembedded_since = case when not p_stored then coalesce(unembedded_since, now()) end
    where id = p_scope_id;
    return has_unembedded(p_scope_id, p_embedding);
end $$;
