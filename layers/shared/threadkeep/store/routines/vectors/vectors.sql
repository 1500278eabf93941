alter table passages add column if not exists embedding halfvec;

create or replace function nearest_passages(p_scope_ids bigint[], p_embedding text, p_vector text) returns jsonb
language sql stable as $$
    select coalesce(jsonb_object_agg(key, similarity), '{}') from (
        select concat_ws(':', scope_id, seq, start) as key, 1 - (embedding <=> p_vector::halfvec) as similarity
        from passages where scope_id = any(p_scope_ids) and embedded_with = p_embedding order by 2 desc limit 100
    ) nearest
$$;

create or replace function unembedded_passages(p_scope_id bigint, p_embedding text, p_memories_only boolean)
returns json language plpgsql stable as $$
begin
    return (
        select coalesce(json_agg(batch), '[]') from (
            select seq, start, substr(coalesce(m.content, f.text), start + 1, length) as text
            from passages p left join messages m using (scope_id, seq) left join memories f using (scope_id, seq)
            where scope_id = p_scope_id and embedded_with is distinct from p_embedding
              and (f.id is not null or not p_memories_only)
            order by seq desc limit 64
        ) batch);
end $$;

create or replace function store_embeddings(p_scope_id bigint, p_embedding text, p_rows jsonb) returns void
language plpgsql as $$
begin
    update passages p set embedding = r.vector::halfvec, embedded_with = p_embedding
    from jsonb_to_recordset(p_rows) as r (seq bigint, start integer, vector text)
    where p.scope_id = p_scope_id and p.seq = r.seq and p.start = r.start;
end $$;
