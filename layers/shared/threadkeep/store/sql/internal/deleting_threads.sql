-- Empties deleted threads, and keeps earlier work out of them. The caller holds the scope's lock.

-- The threads that are deleted but not yet empty. Whatever shows messages leaves these out, and needs no lock for it.
create or replace function deleted_threads(p_scope_ids bigint[]) returns bigint[]
language plpgsql stable set enable_seqscan = off as $$
begin
    return array(select id from threads where scope_id = any(p_scope_ids) and deleted_at is not null);
end $$;

-- Deletes some messages of one deleted thread, and says whether no such thread is left. Those that taught something go
-- first, and of them the oldest, so that no value that the thread both taught and replaced is current again on the way.
create or replace function delete_part_of_threads(s scopes) returns boolean
language plpgsql set enable_seqscan = off as $$
declare
    t threads := (select doomed from threads doomed where scope_id = s.id and deleted_at is not null limit 1);
    v_seqs bigint[];
    v_tombstones bytea[];
begin
    select array_agg(seq), array_agg(tombstone_for(s.digest, 'message', id)) into v_seqs, v_tombstones
    from (
        select seq, id from (
            select m.*, true as taught
            from (select distinct message_seq from memory_sources where scope_id = s.id) link, lateral (
                select seq, id, place from messages
                where scope_id = s.id and seq = link.message_seq and thread_id + 0 = t.id limit 1) m
            union all
            (select seq, id, place, false from messages where thread_id = t.id
             order by place, seq limit {{limits.THREAD_DELETION_BATCH}})
        ) wanted
        group by seq, id, place order by bool_or(taught) desc, place, seq limit {{limits.THREAD_DELETION_BATCH}}
    ) part;
    if v_seqs is null then
        delete from threads where id = t.id;
    else
        perform add_tombstones(v_tombstones, t.deleted_at);
        perform take_back_messages(s.id, v_seqs);
    end if;
    update scopes set forgot_version = version where id = s.id and t.id is not null;
    return deleted_threads(array[s.id]) = '{}';
end $$;

-- Refuses a turn that was accepted before its thread was last deleted.
create or replace function refuse_if_thread_deleted(s scopes, p_turn jsonb) returns void
language plpgsql as $$
begin
    if has_tombstone_since(tombstone_for(s.digest, 'thread', p_turn->>'thread'), (p_turn->>'accepted_at')::timestamptz) then
        perform refuse(410, 'thread: it was deleted while this request was under way. Send it again to start anew.');
    end if;
end $$;
