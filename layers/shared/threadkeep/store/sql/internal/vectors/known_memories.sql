-- Finds the memories that mean something like an extraction's messages.

-- Two sketches differ in fewer bits the more alike their vectors are. Some models put all their vectors close together,
-- so the bits are taken from the centre.
create or replace function sketch_of(p_vector halfvec, p_centre halfvec) returns bit varying
language sql immutable as $$ select binary_quantize(subvector(p_vector - p_centre, 1, 512)) $$;

-- The memories nearest to these passages. Each passage has its own order, or a much-discussed subject would crowd out
-- one that is only touched on. The sketch of every state is read, as one that an index missed would never be replaced;
-- then the best are compared in full, with all that have no sketch.
create or replace function ranked_by_meaning(p_scope_id bigint, p_said passages[])
returns table (seq bigint, is_state boolean, rank bigint) language plpgsql stable set enable_sort = off as $$
declare
    v_model smallint := (select model from unnest(p_said) where embedding is not null order by spot desc limit 1);
    v_centre halfvec := (select centre from embedding_models where id = v_model);
    v_vectors halfvec[] := array(select embedding from unnest(p_said) where model = v_model and embedding is not null);
    v_sketches bit varying[] := array(select sketch_of(unnest(v_vectors), v_centre));
    -- One expression for all the passages takes a fifth of the time of a join. The least of them holds the distance
    -- before the point, and the passage's number after it.
    v_rough text := (select string_agg(format('(sketch <~> $3[%s]) + %1$s / 1024.0::float8', n), ', ')
                     from generate_subscripts(v_vectors, 1) n);
    v_exact text := (select string_agg(format('round(1e5 * (embedding <#> $4[%s])) + %1$s / 1024.0::float8', n), ', ')
                     from generate_subscripts(v_vectors, 1) n);
begin
    if v_model is null then
        return;
    end if;
    return query execute format($query$
        with alike as (
            select true as is_state, least(%1$s) as distance, array_agg(spot) as spots
            from memory_sketches($1, true) where model = $2 group by 2
            union all
            select false, least(%1$s), array_agg(spot)
            from (select * from memory_sketches($1, false) order by said_at desc limit {{limits.COMPARED_EVENTS}}) newest
            where model = $2 group by 2
        ), best as (
            select unnest(spots) from (
                select *, sum(cardinality(spots)) over (partition by is_state, distance - floor(distance) order by distance)
                          - cardinality(spots) as nearer
                from alike
            ) counted where nearer < case when is_state then $5 else $5 / 6 end or distance is null
        )
        select * from (
            select seq, is_state, rank() over (partition by is_state, distance - floor(distance) order by distance)
            from (select seq, not has_trait(traits, {{traits.EVENT}}) as is_state, least(%2$s) as distance
                  from passages where spot = any(array(table best)) offset 0) compared
            where distance is not null
        ) ranked where rank <= 40
    $query$, v_rough, v_exact)
    using p_scope_id, v_model, v_sketches, v_vectors, greatest(24, 360 / cardinality(v_vectors));
end $$;
