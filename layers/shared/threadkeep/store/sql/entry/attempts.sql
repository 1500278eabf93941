-- Tells a retried, edited or regenerated chat completion from a new one.

-- The id for a completion request's new message: a retry gets that of its first attempt, whether or not that one has
-- finished. `said` holds hashes of the thread's last user messages, newest first and forgotten ones included.
-- `thread` holds its last messages, oldest first, each a `ThreadMessage` of domain/branches.py.
create or replace function begin_attempt(
    p_scope bytea, p_thread text, p_request text, p_new_id text, p_retry boolean, p_look_back integer
) returns json language plpgsql set enable_seqscan = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope for key share);
    v_since timestamptz := now() - interval '10 minutes';
    v_id text := p_new_id;
    v_thread_id bigint := (select id from threads where scope_id = v_scope_id and name = p_thread);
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
    return json_build_object('id', v_id, 'erased', (
        v_thread_id is null and has_tombstone_since(tombstone_for(p_scope, 'thread', p_thread), '-infinity')
    ), 'said', array(
        select encode(sha256(convert_to(content, 'UTF8')), 'hex') from messages
        where thread_id = v_thread_id and role = 'user' and not command
        order by place desc, seq desc limit p_look_back
    ), 'thread', array(
        select json_build_array(
            seq, id, role, author, follows, encode(sha256(convert_to(btrim(content, E' \t\r\n'), 'UTF8')), 'hex'),
            case when withdrawn then content when role = 'user' then left(content, {{limits.MARKED_CHARS}}) end,
            withdrawn, forgotten and not withdrawn, is_data(content))
        from (select * from messages where thread_id = v_thread_id and not command
              order by place desc, seq desc limit {{limits.FOLLOWED_MESSAGES}}) newest
        order by place, seq));
end $$;

-- Withdraws the messages with these numbers and restores others, given as [{seq, passages}]. Returns the version to
-- purge the cache at.
create or replace function switch_branch(p_scope bytea, p_withdraw jsonb, p_restore jsonb) returns bigint
language plpgsql set enable_seqscan = off as $$
declare
    s scopes := lock_scope(p_scope);
begin
    if s.id is null then  -- It was erased meanwhile.
        return null;
    end if;
    perform withdraw_messages(s.id, array(select jsonb_array_elements_text(p_withdraw)::bigint));
    perform restore_messages(s, p_restore);
    return require_purge(s);
end $$;
