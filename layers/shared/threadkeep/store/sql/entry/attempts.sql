-- Tells a retried chat completion from a new one.

-- The id for a completion request's new message: a retry gets that of its first attempt, whether or not that one has
-- finished. `said` holds hashes of the thread's last user messages, newest first and forgotten ones included.
create or replace function begin_attempt(
    p_scope bytea, p_thread text, p_request text, p_new_id text, p_retry boolean, p_look_back integer
) returns json language plpgsql as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope for key share);
    v_since timestamptz := now() - interval '10 minutes';
    v_id text := p_new_id;
begin
    -- A request that may yet fail creates no scope. A scope's first message goes by the hash instead.
    if v_scope_id is null then
        return json_build_object(
            'id', p_request, 'said', '[]'::json, 'erased', has_tombstone_since(p_scope, '-infinity'));
    end if;
    if p_retry then
        v_id := coalesce(
            (select message_id from attempts where scope_id = v_scope_id and request = p_request and made_at > v_since),
            (select id from messages where scope_id = v_scope_id and id = p_request and created_at > v_since),
            p_new_id);
    end if;
    insert into attempts values (v_scope_id, p_request, v_id)
    on conflict (scope_id, request) do update set message_id = excluded.message_id, made_at = excluded.made_at;
    delete from attempts where (scope_id, request) in (
        select scope_id, request from attempts
        where scope_id = v_scope_id and made_at <= v_since for update skip locked);
    return json_build_object('id', v_id, 'said', array(
        select encode(sha256(convert_to(content, 'UTF8')), 'hex') from messages
        where thread_id = (select id from threads where scope_id = v_scope_id and name = p_thread)
          and role = 'user' and not command
        order by place desc, seq desc limit p_look_back));
end $$;
