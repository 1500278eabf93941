-- p_rows is [{seq, passages}] for messages or memories that are already stored.
create or replace function index_passages(p_scope_id bigint, p_rows jsonb) returns void
language plpgsql as $$
begin
    insert into passages (scope_id, seq, start, length, words)
    select p_scope_id, r.seq, p.start, p.length, to_tsvector('english', p.words)
    from jsonb_to_recordset(p_rows) as r (seq bigint, passages jsonb),
         jsonb_to_recordset(r.passages) as p (start integer, length integer, words text);
end $$;

create or replace function drop_passages(p_scope_id bigint, p_seqs bigint[]) returns void
language sql as $$ delete from passages where scope_id = p_scope_id and seq = any(p_seqs) $$;

create or replace function count_unembedded(p_scope_ids bigint[], p_embedding text) returns bigint
language sql stable as $$
    select count(*) from passages
    where p_embedding is not null and scope_id = any(p_scope_ids) and embedded_with is distinct from p_embedding
$$;

create or replace function scopes_with_unembedded(p_embedding text) returns setof bigint
language sql stable as $$
    select distinct scope_id from passages where p_embedding is not null and embedded_with is distinct from p_embedding
$$;

-- The current memories that an extraction of these messages is shown, most related first.
create or replace function related_memories(p_scope_id bigint, p_seqs bigint[]) returns json
language plpgsql stable as $$
declare
    v_words text[] := array(
        select unnest(tsvector_to_array(words)) from passages where scope_id = p_scope_id and seq = any(p_seqs));
begin
    return (
        select coalesce(json_agg(json_build_object('seq', seq, 'text', text)), '[]') from (
            select m.seq, m.text from memories m join passages p using (scope_id, seq) where m.scope_id = p_scope_id
            order by length(p.words) - length(ts_delete(p.words, v_words)) desc, m.seq desc limit 40
        ) related);
end $$;

-- Candidates from a scope (null if it does not exist) and those read beside it, leaving out the scope's window.
create or replace function search(p_scope_id bigint, p_also bigint[], p_window bigint[], p_query jsonb, p_vector text)
returns json language plpgsql stable as $$
declare
    v_scopes bigint[] := p_also || p_scope_id;
    v_words tsquery := replace(plainto_tsquery('english', p_query->>'words')::text, '&', '|');
    v_near jsonb := '{}';
begin
    if p_vector is not null then
        v_near := nearest_passages(v_scopes, p_query->>'embedding', p_vector);
    end if;
    return json_build_object('unembedded', count_unembedded(v_scopes, p_query->>'embedding'), 'candidates', (
        select coalesce(json_agg(c), '[]') from (
            select coalesce(m.id, f.id::text) as id, coalesce(f.kind, 'message') as kind,
                   substr(coalesce(m.content, f.text), p.start + 1, p.length) as text,
                   coalesce(m.author, f.author, nullif(m.role, 'user')) as author,
                   coalesce(m.created_at, f.created_at) as created_at, ts_rank(p.words, v_words) as words,
                   coalesce((v_near->>concat_ws(':', p.scope_id, p.seq, p.start))::real, 0) as similarity
            from passages p left join messages m using (scope_id, seq) left join memories f using (scope_id, seq)
            where p.scope_id = any(v_scopes) and (p.scope_id = p_scope_id and p.seq = any(p_window)) is not true
              and (p.words @@ v_words or v_near ? concat_ws(':', p.scope_id, p.seq, p.start))
            order by similarity desc, words desc limit 300
        ) c));
end $$;
