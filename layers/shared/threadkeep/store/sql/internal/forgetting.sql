-- The bot's answers to these messages: the run of its messages that next follows each in its thread.
create or replace function answers_to(p_scope_id bigint, p_seqs bigint[]) returns bigint[]
language plpgsql stable set enable_sort = off as $$
begin
    return array(
        select answer.seq
        from messages asked, lateral (
            select seq, role, count(*) filter (where role = 'user' and after_answer) over (order by place, seq) as turns
            from (
                select seq, place, role, lag(role) over (order by place, seq) = 'assistant' as after_answer
                from messages
                where thread_id = asked.thread_id and (place, seq) > (asked.place, asked.seq)
                  and command = asked.command
                order by place, seq limit 20
            ) following
        ) answer
        where asked.scope_id = p_scope_id and asked.seq = any(p_seqs) and asked.role = 'user'
          and answer.role = 'assistant' and answer.turns = 0);
end $$;

-- Takes messages and the answers to them out of every later prompt. They stay in scroll-back, marked.
create or replace function hide_messages(p_scope_id bigint, p_seqs bigint[]) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_seqs bigint[] := p_seqs || answers_to(p_scope_id, p_seqs);
begin
    update messages set forgotten = true where scope_id = p_scope_id and seq = any(v_seqs) and not forgotten;
    delete from backlog where scope_id = p_scope_id and seq = any(v_seqs);
    perform drop_passages(p_scope_id, v_seqs);
end $$;

-- A bot with its own model may be writing its answer to one of these messages right now. The tombstone is dated like
-- the thread's last message, so it lapses as soon as another comes.
create or replace function await_answers(s scopes, p_seqs bigint[]) returns void
language plpgsql as $$
begin
    perform bury(array[tombstone_for(s.digest, 'question', t.name)],
                 to_timestamp((select max(place) from messages where thread_id = t.id) / 1e6))
    from threads t
    where t.id = any(array(
        select thread_id from messages
        where scope_id = s.id and seq = any(p_seqs) and role = 'user' and not command
          and answers_to(s.id, array[seq]) = '{}'));
end $$;

-- For a turn, just stored, that opens with the bot's messages.
create or replace function hide_awaited_answer(s scopes, p_thread text, p_first bigint, p_count integer) returns void
language plpgsql set enable_sort = off as $$
declare
    v_place_before bigint := (
        select earlier.place from messages first, lateral (
            select place from messages
            where thread_id = first.thread_id and (place, seq) < (first.place, first.seq) and not command
            order by place desc, seq desc limit 1
        ) earlier
        where first.scope_id = s.id and first.seq = p_first);
    v_erased_at timestamptz := (select buried_at from tombstones where digest = s.digest);
begin
    if buried_since(tombstone_for(s.digest, 'question', p_thread),
                    greatest(to_timestamp(v_place_before / 1e6), v_erased_at, 'epoch'))
    then
        perform hide_messages(s.id, array(select generate_series(p_first, coalesce(
            (select min(seq) from messages where scope_id = s.id and seq > p_first and role = 'user'),
            p_first + p_count) - 1)));
    end if;
end $$;

-- These memories and all their earlier versions.
create or replace function versions_of(p_scope_id bigint, p_seqs bigint[]) returns bigint[]
language sql stable as $$
    with recursive versions (seq) as (
        select unnest(p_seqs)
        union
        select m.seq from versions join memories m on m.scope_id = p_scope_id and m.replaced_by = versions.seq
    )
    select array(select seq from versions)
$$;

create or replace function sources_of(p_scope_id bigint, p_memories bigint[]) returns bigint[]
language sql stable as $$
    select array(select distinct message_seq from memory_sources where scope_id = p_scope_id and memory_seq = any(p_memories))
$$;

-- Hides the words that these memories came from, and keeps a message that still waits from teaching them again.
create or replace function hide_versions(s scopes, p_seqs bigint[], p_at timestamptz) returns void
language plpgsql as $$
declare
    v_sources bigint[] := sources_of(s.id, p_seqs);
begin
    perform await_answers(s, v_sources);
    perform hide_messages(s.id, v_sources);
    perform bury(array(
        select tombstone_for(s.digest, 'memory', encode(fingerprint, 'hex'))
        from memories where scope_id = s.id and seq = any(p_seqs)), p_at);
end $$;

create or replace function drop_memories(p_scope_id bigint, p_seqs bigint[]) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_seq bigint;
begin
    -- One at a time, so that the history of what stays skips over all that goes.
    foreach v_seq in array p_seqs loop
        with gone as (delete from memories where scope_id = p_scope_id and seq = v_seq returning replaced_by)
        update memories m set replaced_by = gone.replaced_by from gone
        where m.scope_id = p_scope_id and m.replaced_by = v_seq;
    end loop;
    perform drop_passages(p_scope_id, p_seqs);
    perform memories_changed(p_scope_id);
end $$;

-- Deletes messages and what was learned only from them.
create or replace function drop_messages(p_scope_id bigint, p_seqs bigint[]) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_learned bigint[] := array(
        select distinct memory_seq from memory_sources where scope_id = p_scope_id and message_seq = any(p_seqs));
    v_threads bigint[];
begin
    with gone as (delete from messages where scope_id = p_scope_id and seq = any(p_seqs) returning thread_id),
    counted as (update scopes set message_count = message_count - (select count(*) from gone) where id = p_scope_id)
    select array_agg(distinct thread_id) into v_threads from gone;
    delete from threads t where id = any(v_threads) and not exists (select from messages where thread_id = t.id);
    perform drop_passages(p_scope_id, p_seqs);
    perform drop_memories(p_scope_id, array(
        select seq from memories m
        where scope_id = p_scope_id and seq = any(v_learned) and not standalone
          and not exists (select from memory_sources where scope_id = p_scope_id and memory_seq = m.seq)));
end $$;

-- As if the messages had never been sent: their answers are hidden, and what they replaced is current again.
create or replace function delete_messages(s scopes, p_seqs bigint[]) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_versions bigint[] := versions_of(s.id, array(
        select memory_seq from memory_sources where scope_id = s.id and message_seq = any(p_seqs)));
    m memories;
begin
    perform await_answers(s, p_seqs);
    perform hide_messages(s.id, answers_to(s.id, p_seqs));
    perform drop_messages(s.id, p_seqs);
    for m in
        select * from memories where scope_id = s.id and seq = any(v_versions) and replaced and replaced_by is null
        order by stated_at desc
    loop
        -- If it has been said anew since, it stays history.
        update memories
        set (replaced, replaced_by) = (select count(*) > 0, min(seq) from memories
                                       where scope_id = s.id and fingerprint = m.fingerprint and not replaced)
        where scope_id = s.id and seq = m.seq returning * into m;
        if not m.replaced then
            perform index_memory(m);
        end if;
    end loop;
end $$;
