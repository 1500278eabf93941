-- Hides what a user edited or regenerated away, and brings it back. Nothing is deleted. The caller holds the scope's lock.

-- Takes messages out of every prompt, with the memories that rest on them alone.
create or replace function withdraw_messages(p_scope_id bigint, p_seqs bigint[]) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_learned bigint[] := learned_from(p_scope_id, p_seqs);
    v_seq bigint;
begin
    update messages m
    set forgotten = true, withdrawn = true,
        withdrawn_from = (select coalesce(resumes_as, state) from backlog
                          where scope_id = p_scope_id and seq = m.seq and not rereading)
    where scope_id = p_scope_id and seq = any(p_seqs) and not forgotten;
    delete from backlog where scope_id = p_scope_id and seq = any(p_seqs);
    perform drop_passages(p_scope_id, p_seqs);
    for v_seq in
        select seq from memories m
        where scope_id = p_scope_id and seq = any(v_learned) and not standalone and withdrawal is null
          and not exists (
              select from memory_sources link join messages source
                  on (source.scope_id, source.seq) = (link.scope_id, link.message_seq)
              where link.scope_id = p_scope_id and link.memory_seq = m.seq and not source.withdrawn
                and (source.role = 'user' or m.type <> 'plan'))
        order by seq desc
    loop
        perform withdraw_memory(p_scope_id, v_seq);
    end loop;
end $$;

-- Makes a memory a version that was never true. What it replaced takes its place.
create or replace function withdraw_memory(p_scope_id bigint, p_seq bigint) returns void
language plpgsql set enable_seqscan = off as $$
declare
    m memories := (select known from memories known where scope_id = p_scope_id and seq = p_seq);
    v_older jsonb := '{}';
    older memories;
begin
    update memories set replaced = true, never_true = true where scope_id = p_scope_id and seq = p_seq;
    perform drop_passages(p_scope_id, array[p_seq]);
    for older in select * from memories where scope_id = p_scope_id and replaced_by = p_seq and withdrawal is null loop
        v_older := v_older || jsonb_build_object(older.seq, older.never_true);
        if m.replaced then
            update memories set replaced_by = m.replaced_by where scope_id = p_scope_id and seq = older.seq;
        else
            perform make_current(older);
        end if;
    end loop;
    update memories set withdrawal = jsonb_build_object('never_true', m.never_true, 'older', v_older)
    where scope_id = p_scope_id and seq = p_seq;
    perform memories_changed(p_scope_id);
end $$;

-- Brings withdrawn messages back, with their memories. p_messages is [{seq, passages}].
create or replace function restore_messages(s scopes, p_messages jsonb) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_learns boolean := coalesce(s.learn, not s.shared);
    v_given jsonb;
    v_restored bigint[] := '{}';
    v_seq bigint;
    m messages;
begin
    for v_given in select jsonb_array_elements(p_messages) loop
        select * into m from messages where scope_id = s.id and seq = (v_given->>'seq')::bigint and withdrawn;
        continue when not found;
        update messages set forgotten = false, withdrawn = false, withdrawn_from = null where scope_id = s.id and seq = m.seq;
        v_restored := v_restored || m.seq;
        continue when not m.learn;
        perform index_passages(s.id, jsonb_build_array(v_given));
        insert into backlog (scope_id, seq, thread_id, state, resumes_as)
        select s.id, m.seq, m.thread_id, case when v_learns then m.withdrawn_from else 'held' end,
               case when not v_learns then m.withdrawn_from end
        where m.withdrawn_from is not null;
    end loop;
    for v_seq in
        select seq from unnest(learned_from(s.id, v_restored)) wanted,
             lateral (select * from memories where scope_id = s.id and seq = wanted limit 1) known
        where withdrawal is not null order by seq
    loop
        perform restore_memory(s.id, v_seq);
    end loop;
    perform weigh_memories(s.id);
end $$;

-- Undoes withdraw_memory. If a newer value has come since, the memory returns as history.
create or replace function restore_memory(p_scope_id bigint, p_seq bigint) returns void
language plpgsql set enable_seqscan = off as $$
declare
    m memories := (select known from memories known where scope_id = p_scope_id and seq = p_seq);
    v_older bigint[] := array(select jsonb_object_keys(m.withdrawal->'older')::bigint);
    v_newer bigint := (
        select min(seq) from memories
        where scope_id = p_scope_id and withdrawal is null and seq <> all(v_older) and seq = any(
            m.replaced_by || array(select replaced_by from memories where scope_id = p_scope_id and seq = any(v_older))));
begin
    update memories
    set withdrawal = null, replaced_by = v_newer, never_true = (m.withdrawal->'never_true')::boolean
    where scope_id = p_scope_id and seq = p_seq;
    if v_newer is null then
        perform make_current(m);
    end if;
    update memories set replaced = true, replaced_by = p_seq, never_true = (m.withdrawal->'older'->seq::text)::boolean
    where scope_id = p_scope_id and seq = any(v_older) and withdrawal is null;
    perform drop_passages(p_scope_id, v_older);
    perform memories_changed(p_scope_id);
end $$;
