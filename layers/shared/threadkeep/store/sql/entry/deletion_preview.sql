-- Tells which current memories would go, and which earlier ones would return, if a message or a thread were deleted.
-- It deletes and then takes that back, so that it cannot disagree with the deletion. Null if there is nothing to
-- delete. Of more than p_limit messages that taught something, only the newest are tried, and it says `more`.
create or replace function preview_deletion(p_scope bytea, p_id text, p_thread text, p_limit integer) returns json
language plpgsql set enable_seqscan = off as $$
declare
    s scopes := (select known from scopes known where digest = p_scope);
    v_seqs bigint[] := array(
        select seq from messages where scope_id = s.id and id = p_id
        union all
        select seq from messages where thread_id = (select id from threads where scope_id = s.id and name = p_thread));
    v_sources bigint[] := array(
        select distinct message_seq from memory_sources where scope_id = s.id and message_seq = any(v_seqs)
        order by 1 desc limit p_limit + 1);
    v_versions bigint[] := versions_of(s.id, learned_from(s.id, v_sources[:p_limit]));
    v_current bigint[];
begin
    if v_seqs = '{}' then
        return null;
    end if;
    begin
        perform lock_scope(p_scope);
        perform take_back_messages(s.id, v_sources[:p_limit]);
        v_current := array(select seq from memories where scope_id = s.id and seq = any(v_versions) and not replaced);
        raise sqlstate 'TKUND';
    exception when sqlstate 'TKUND' then
    end;
    return (
        select json_build_object(
            'removed', coalesce(json_agg(memory_json(m) order by seq desc) filter (where not replaced), '[]'),
            -- A message that was not tried might take it too.
            'restored', coalesce(json_agg(memory_json(m) order by seq desc) filter (
                where replaced and cardinality(v_sources) <= p_limit), '[]'),
            'more', cardinality(v_sources) > p_limit)
        from memories m where scope_id = s.id and seq = any(v_versions) and replaced = (seq = any(v_current)));
end $$;
