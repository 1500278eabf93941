-- Deletes a thread: first its name, at once, and then its messages, in parts.

-- Frees the thread's name, ends all work that was accepted for it, and deletes the first part. p_mark is how chains of
-- responses know the thread. `messages` is how many it had, with any that an earlier deletion has left.
create or replace function delete_thread(p_scope bytea, p_thread text, p_mark text, p_at timestamptz) returns json
language plpgsql set enable_seqscan = off as $$
declare
    s scopes := lock_scope(p_scope);
    -- A request that was accepted while this one waited for the lock has read what is now deleted.
    v_at timestamptz := p_at + (clock_timestamp() - statement_timestamp());
    v_tombstone bytea := tombstone_for(p_scope, 'thread', p_thread);
    v_stand_in text := 'deleting:' || left(encode(v_tombstone, 'hex'), 16) || ':';
    v_thread_id bigint := (select id from threads where scope_id = s.id and name = p_thread);
    v_messages bigint;
begin
    -- Also for a thread that is not here: all its turns may be waiting on the queue.
    perform add_tombstones(array[v_tombstone], v_at);
    insert into erasures values (tombstone_for(p_scope, 'chain', p_mark), v_at)
    on conflict (digest) do update set erased_at = greatest(erasures.erased_at, excluded.erased_at);
    if s.id is null then
        return json_build_object('messages', 0, 'finished', true, 'purge', forget_in_unknown_scope(p_scope));
    end if;

    -- In a thread that has long been quiet no answer is on its way, so a greeting under its name is not taken for one.
    perform mark_unanswered(s, array(
        select seq from messages where thread_id = v_thread_id and not command order by place desc, seq desc limit 1))
    from threads where id = v_thread_id and last_stored_at > now() - interval '1 hour';
    delete from backlog where state = any(enum_range(null::backlog_state)) and scope_id = s.id and thread_id = v_thread_id;
    update threads set name = v_stand_in || id, deleted_at = v_at where id = v_thread_id;
    v_messages := (
        select count(*) from messages where thread_id = any(array(
            select id from threads where scope_id = s.id and deleted_at is not null and starts_with(name, v_stand_in))));
    return json_build_object(
        'scope_id', s.id, 'messages', v_messages, 'finished', delete_part_of_threads(s), 'purge', require_purge(s));
end $$;

-- Deletes the next part of a scope's deleted threads. Says whether they are `finished`, and the version to `purge` at.
create or replace function clear_deleted_threads(p_scope_id bigint) returns json
language plpgsql set enable_seqscan = off as $$
declare
    s scopes;
begin
    if deleted_threads(array[p_scope_id]) <> '{}' then
        s := lock_scope((select digest from scopes where id = p_scope_id));
    end if;
    if s.id is null then
        return json_build_object('finished', true, 'purge', null);
    end if;
    return json_build_object('finished', delete_part_of_threads(s), 'purge', require_purge(s));
end $$;
