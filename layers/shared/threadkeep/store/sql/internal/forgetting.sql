-- Hides and deletes messages and memories. The caller holds the scope's lock.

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

create or replace function learned_from(p_scope_id bigint, p_messages bigint[]) returns bigint[]
language plpgsql stable as $$
begin
    return array(select distinct memory_seq from memory_sources where scope_id = p_scope_id and message_seq = any(p_messages));
end $$;

-- Takes messages and the answers to them out of every later prompt. They stay in scroll-back, marked.
create or replace function hide_messages(p_scope_id bigint, p_seqs bigint[]) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_seqs bigint[] := p_seqs || answers_to(p_scope_id, p_seqs);
begin
    update messages set forgotten = true, withdrawn = false
    where scope_id = p_scope_id and seq = any(v_seqs) and (withdrawn or not forgotten);
    delete from backlog where scope_id = p_scope_id and seq = any(v_seqs);
    perform drop_passages(p_scope_id, v_seqs);
end $$;

-- Hides the words that these memories came from, and keeps a message that still waits from teaching them again.
create or replace function hide_sources(s scopes, p_seqs bigint[], p_at timestamptz) returns void
language plpgsql as $$
declare
    v_sources bigint[] := sources_of(s.id, p_seqs);
begin
    perform mark_unanswered(s, v_sources);
    perform hide_messages(s.id, v_sources);
    perform add_tombstones(array(
        select tombstone_for(s.digest, 'memory', encode(fingerprint, 'hex'))
        from memories where scope_id = s.id and seq = any(p_seqs)), p_at);
end $$;

-- Deletes memories and their passages.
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
    v_learned bigint[] := learned_from(p_scope_id, p_seqs);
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
          -- A plan does not outlive its acceptance, though the bot's proposal is a source too.
          and not exists (
              select from memory_sources link, lateral (
                  select role from messages where scope_id = p_scope_id and seq = link.message_seq limit 1) source
              where link.scope_id = p_scope_id and link.memory_seq = m.seq and (source.role = 'user' or m.type <> 'plan'))));
end $$;

-- As if the messages had never been sent: they are taken back, and their answers are hidden.
create or replace function delete_messages(s scopes, p_seqs bigint[]) returns void
language plpgsql set enable_seqscan = off as $$
begin
    perform mark_unanswered(s, p_seqs);
    perform hide_messages(s.id, answers_to(s.id, p_seqs));
    perform take_back_messages(s.id, p_seqs);
end $$;

-- Deletes messages and what was learned only from them. What that replaced is current again.
create or replace function take_back_messages(p_scope_id bigint, p_seqs bigint[]) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_versions bigint[] := versions_of(p_scope_id, learned_from(p_scope_id, p_seqs));
    m memories;
begin
    perform drop_messages(p_scope_id, p_seqs);
    for m in
        select * from memories
        where scope_id = p_scope_id and seq = any(v_versions) and replaced and replaced_by is null and withdrawal is null
        order by stated_at desc
    loop
        perform make_current(m);
    end loop;
end $$;

-- Records a deletion in a scope that is not stored yet, and returns the version to purge at: the cache may hold its
-- queued messages all the same.
create or replace function forget_in_unknown_scope(p_scope bytea) returns bigint
language plpgsql as $$
declare
    s scopes;
begin
    perform add_tombstones(array[tombstone_for(p_scope, 'forget', '')], now());
    s.digest := p_scope;
    s.version := microseconds(now());
    return require_purge(s);
end $$;

-- Deletes hidden messages. One that has other facts yet to teach is cut down to those, under a new id.
create or replace function delete_keeping_memories(s scopes, p_seqs bigint[], p_at timestamptz) returns void
language plpgsql set enable_seqscan = off as $$
declare
    v_unextracted bigint[] := array(select seq from backlog where scope_id = s.id and seq = any(p_seqs));
begin
    update memories set standalone = true
    where scope_id = s.id and not standalone and seq = any(array(
        select memory_seq from memory_sources where scope_id = s.id and message_seq = any(p_seqs)));
    perform add_tombstones(array(
        select tombstone_for(s.digest, 'message', id) from messages where scope_id = s.id and seq = any(p_seqs)), p_at);
    perform record_removal(s.id, 'message', message_hash(id), created_at, p_at)
    from messages where scope_id = s.id and seq = any(v_unextracted);
    -- As a chat platform's edit is named, so that withdrawing the message there takes this too.
    update messages m
    set id = left(id, 170) || '@rest' || seq, terms = null,
        content = (select remainder from backlog where scope_id = s.id and seq = m.seq)
    where scope_id = s.id and seq = any(v_unextracted);
    perform drop_messages(s.id, array(select unnest(p_seqs) except select unnest(v_unextracted)));
end $$;
