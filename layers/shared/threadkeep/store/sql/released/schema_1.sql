-- Routines that only the first release calls. It still runs during a deploy, and after a rollback.

create or replace function status(p_tenant text, p_name text, p_prefix text, p_embedding text) returns json
language plpgsql stable as $$ begin return status(p_tenant, p_name, p_prefix, true, p_embedding); end $$;

create or replace function sweep(p_quiet_seconds double precision, p_embedding text) returns json
language plpgsql as $$ begin return sweep(p_quiet_seconds, true, p_embedding); end $$;

create or replace function list_memories(p_scope bytea, p_all boolean, p_before bigint, p_limit integer) returns json
language plpgsql stable as $$
begin
    return list_memories(
        p_scope, jsonb_build_object('status', case when p_all then 'all' else 'current' end), p_before, p_limit);
end $$;

create or replace function import_records(
    p_scope jsonb, p_settings jsonb, p_removals jsonb, p_turns jsonb, p_memories jsonb,
    p_exported_at timestamptz, p_at timestamptz
) returns json language plpgsql as $$
begin
    return import_records(p_scope, p_settings, p_removals, p_turns, p_memories, p_exported_at, p_at, true);
end $$;

create or replace function list_scopes(p_tenant text, p_name text, p_prefix text, p_after text, p_limit integer)
returns json language plpgsql stable as $$
begin
    return list_scopes(p_tenant, p_name, p_prefix, null, p_after, p_limit);
end $$;

create or replace function update_memory(p_scope bytea, p_id text, p_correction jsonb, p_pinned boolean, p_at timestamptz)
returns json language plpgsql as $$ begin return update_memory(p_scope, p_id, p_correction, p_pinned, null, p_at); end $$;

-- export_page without the fields that the first release refuses in a record.
create or replace function export_records(
    p_tenant text, p_name text, p_prefix text, p_after jsonb, p_limit integer, p_bytes integer
) returns json language plpgsql stable as $$
begin
    return (
        select coalesce(json_agg(
            entry::jsonb #- '{row,never_true}' #- '{row,memory_type}' #- '{row,on}' #- '{row,importance}'
                         #- '{row,pinned_by}' #- '{row,trace}' #- '{row,read_for_events}'
                         #- '{row,withdrawn}' #- '{row,follows}' #- '{row,author_name}' #- '{row,quoted}'
                         #- '{row,quoted_ids}' order by n), '[]')
        from json_array_elements(export_page(p_tenant, p_name, p_prefix, p_after, p_limit, p_bytes))
             with ordinality page (entry, n));
end $$;

-- The newest messages that recall cannot find and that match one of the patterns, for a list of what to forget.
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

-- The present one, with a list for each candidate in place of one for each field.
create or replace function recall(
    p_scope bytea, p_also jsonb, p_thread text, p_known_version bigint, p_query jsonb, p_vector text, p_exchange jsonb
) returns json language plpgsql stable as $$
declare
    v_answer jsonb := recall(
        p_scope, p_also, p_thread, p_known_version, p_query, p_vector, cardinality(string_to_array(p_vector, ',')), p_exchange);
begin
    return jsonb_set(v_answer, '{found,result,candidates}', (
        select coalesce(jsonb_agg(candidate), '[]') from (
            select jsonb_agg(value order by f) as candidate
            from jsonb_array_elements(nullif(v_answer #> '{found,result,candidates}', 'null')) with ordinality fields (field, f),
                 jsonb_array_elements(field) with ordinality given (value, n)
            group by n) candidates));
end $$;
