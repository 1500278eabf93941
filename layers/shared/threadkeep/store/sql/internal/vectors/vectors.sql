-- All that needs pgvector. Vectors are stored at length 1, so their inner product is their cosine.

-- Padded or cut to one width, so that a change of model needs no new index. Scores use the whole vector.
create or replace function index_key(p_vector halfvec) returns halfvec
language sql immutable return subvector(p_vector || array_fill(0, '{512}')::halfvec, 1, 512)::halfvec(512);

do $$
begin
    -- Asked first, since even an ALTER that changes nothing would stop every search while it waits for its lock.
    if to_regclass('passages_by_vector') is null then
        alter table passages add column embedding halfvec;
        alter table passages alter column embedding set storage main;
        create index passages_by_vector on passages using hnsw ((index_key(embedding)::halfvec(512)) halfvec_cosine_ops)
        where indexed;
    end if;
end $$;

create or replace function similarity(p passages, p_model smallint, p_vector halfvec) returns real
language sql immutable as $$
    select case when p.model = p_model then inner_product(p.embedding, p_vector)::real end
$$;

create or replace function likeness(a passages, b passages) returns real
language sql immutable as $$ select similarity(a, b.model, b.embedding) $$;

-- Halfway between the direction of these passages and a vector.
create or replace function blend(p_spots bigint[], p_model smallint, p_with halfvec) returns halfvec
language plpgsql stable set enable_seqscan = off as $$
declare
    v_sum halfvec := (
        select l2_normalize(sum(embedding)) from passages where spot = any(p_spots) and model + 0 = p_model);
begin
    return coalesce(l2_normalize(v_sum + p_with), v_sum);
end $$;

-- The direction in which these passages differ from typical ones: their subject, without the tone that all share.
create or replace function contrast(p_spots bigint[], p_typical bigint[], p_model smallint) returns halfvec
language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select l2_normalize(coalesce(these - typical, these))
        from (select avg(embedding) from passages where spot = any(p_spots) and model + 0 = p_model) a (these),
             (select avg(embedding) from passages where spot = any(p_typical) and model + 0 = p_model) b (typical));
end $$;

-- The nearest of the scopes' p_indexed indexed passages, or null when reading them all is the better way.
create or replace function indexed_nearest(
    p_scope_ids bigint[], p_indexed bigint, p_model smallint, p_vector halfvec, p_wanted integer
) returns bigint[] language plpgsql stable set enable_seqscan = off set enable_sort = off as $$
declare
    v_spots bigint[];
begin
    -- The graph is shared: the smaller a scope's share of it, the more of other scopes' rows a search must pass.
    if p_indexed::float8 * p_indexed < 10.0 * p_wanted * (
        select reltuples from pg_class where oid = 'passages_by_vector'::regclass
    ) then
        return null;
    end if;
    perform set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.ef_search', '200', true);
    v_spots := array(
        select spot from passages where indexed and scope_id + 0 = any(p_scope_ids) and model + 0 = p_model
        order by index_key(embedding)::halfvec(512) <=> index_key(p_vector)
        limit 2 * p_wanted);
    -- A scan that gave up early has missed some.
    return case when cardinality(v_spots) = 2 * p_wanted then v_spots end;
end $$;

-- Whether nothing in the graph is like this vector. Searches seldom reach such a point, and it is just the kind
-- that people ask about, so it stays out of the graph and is read on every search instead.
create or replace function stands_alone(p_model smallint, p_vector halfvec) returns boolean
language plpgsql stable set enable_seqscan = off set enable_sort = off as $$
begin
    return coalesce((
        select 1 - inner_product(embedding, p_vector) from passages
        where indexed and model + 0 = p_model and p_vector is not null
        order by index_key(embedding)::halfvec(512) <=> index_key(p_vector) limit 1
    ) > (select note_cutoff - deviation from embedding_models where id = p_model), false);
end $$;
