-- Empties deleted threads, and keeps earlier work out of them. The caller holds the scope's lock.

-- Deletes the oldest messages of one deleted thread, and says whether no such thread is left. Oldest first, so that
-- no value that the thread both taught and replaced is current again on the way.
create or replace function delete_part_of_threads(s scopes) returns boolean
language plpgsql set enable_seqscan = off as $$
declare
    t threads := (select doomed from threads doomed where scope_id = s.id and deleted_at is not null limit 1);
    v_seqs bigint[];
    v_tombstones bytea[];
begin
    select array_agg(seq), array_agg(tombstone_for(s.digest, 'message', id)) into v_seqs, v_tombstones
    from (select seq, id from messages where thread_id = t.id
          order by place, seq limit {{limits.THREAD_DELETION_BATCH}}) oldest;
    if v_seqs is null then
        delete from threads where id = t.id;
    else
        perform add_tombstones(v_tombstones, t.deleted_at);
        perform take_back_messages(s.id, v_seqs);
    end if;
    update scopes set forgot_version = version where id = s.id and t.id is not null;
    return not exists (select from threads where scope_id = s.id and deleted_at is not null);
end $$;

-- Refuses a turn that was accepted before its thread was last deleted.
create or replace function refuse_if_thread_deleted(s scopes, p_turn jsonb) returns void
language plpgsql as $$
begin
    if has_tombstone_since(tombstone_for(s.digest, 'thread', p_turn->>'thread'), (p_turn->>'accepted_at')::timestamptz) then
        perform refuse(410, 'thread: it was deleted while this request was under way. Send it again to start anew.');
    end if;
end $$;
