-- All that needs pgvector. Vectors are stored at length 1, so their inner product is their cosine.

do $$
begin
    -- Asked first, since even an ALTER that changes nothing would stop every search while it waits for its lock.
    if not exists (select from pg_attribute where attrelid = 'passages'::regclass and attname = 'embedding') then
        alter table passages add column embedding halfvec;
        alter table passages alter column embedding set storage main;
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

-- Summed as `vector`s and then divided, which takes half the time of `avg`.
create or replace function mean_vector(p_spots bigint[], p_model smallint) returns setof vector
language sql stable as $$
    select total * array_fill(1::real / size, array[vector_dims(total)])::vector
    from (select sum(embedding::vector), count(embedding) from passages
          where spot = any(p_spots) and model + 0 = p_model having count(embedding) > 0) _ (total, size)
$$;

-- The direction in which these passages differ from typical ones: their subject, without the tone that all share.
create or replace function contrast(p_spots bigint[], p_typical bigint[], p_model smallint) returns halfvec
language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
begin
    return (
        select l2_normalize(coalesce(these - typical, these))::halfvec
        from mean_vector(p_spots, p_model) these left join mean_vector(p_typical, p_model) typical on true);
end $$;
