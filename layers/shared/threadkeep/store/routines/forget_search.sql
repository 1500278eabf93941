-- Messages that are never recalled can still be in a window, so whoever forgets must be able to find them. These are
-- the newest that hold one of the patterns, for the caller to match properly.
create or replace function unlearned_messages(p_scope bytea, p_patterns jsonb) returns json
language plpgsql stable set enable_seqscan = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
    v_patterns text[] := array(select jsonb_array_elements_text(p_patterns));
begin
    return (
        select coalesce(json_agg(held), '[]') from (
            select id, role, author, created_at, left(content, 24000) as text
            from (select * from messages where scope_id = v_scope_id order by seq desc limit 5000) newest
            where not learn and not command and not forgotten
              and lower(regexp_replace(normalize(left(content, 24000), nfkd), '[\u0300-\u036f]', '', 'g'))
                  like any(v_patterns)
            limit 100
        ) held);
end $$;
