-- The parts of a batch for extraction.

-- A message is never cut into smaller parts than this.
create or replace function smallest_part() returns integer
language sql immutable as $$ select 200 $$;

-- The oldest due messages of the scope's first thread that may be tried now. All are read for the same purpose.
create or replace function next_due(p_scope_id bigint, p_limit integer) returns setof backlog
language plpgsql stable set enable_sort = off set enable_incremental_sort = off as $$
declare
    v_first backlog;
begin
    select * into v_first from backlog b
    where state = 'due' and scope_id = p_scope_id
      and (select retry_at > now() from threads where id = b.thread_id) is not true
    order by thread_id, seq limit 1;
    return query
    select * from (
        select * from backlog where state = 'due' and scope_id = p_scope_id and thread_id >= v_first.thread_id
        order by thread_id, seq limit p_limit
    ) oldest where thread_id = v_first.thread_id and rereading = v_first.rereading;
end $$;

-- A hash of what is left to extract of these messages, by which a commit sees that its batch is still the same.
-- The cast keeps the planner off the index by state, which would read all that is due in the scope.
create or replace function batch_hash(p_scope_id bigint, p_seqs bigint[]) returns text
language sql stable as $$
    select encode(sha256(convert_to(string_agg((seq, done_chars, remainder)::text, '' order by seq), 'UTF8')), 'hex')
    from backlog where scope_id = p_scope_id and seq = any(p_seqs) and state::text = 'due'
$$;

-- A text in at most about this many characters. Its substance tends to come first, and its question last.
create or replace function start_and_end(p_text text, p_chars integer) returns text
language sql immutable as $$
    select case when length(p_text) <= p_chars then p_text
                else left(p_text, p_chars - greatest(p_chars / 5, 120)) || ' … ' || right(p_text, greatest(p_chars / 5, 120)) end
$$;

-- Makes the bot's messages that come right after this one due, and returns them: a request is read with its answer.
create or replace function make_answer_due(p_scope_id bigint, p_seq bigint, p_rereading boolean) returns bigint[]
language plpgsql set enable_seqscan = off as $$
declare
    v_answer bigint[] := '{}';
    m messages;
begin
    for m in
        select later.* from messages asked, lateral (
            select * from messages where thread_id = asked.thread_id and (place, seq) > (asked.place, asked.seq)
              and not withdrawn
            order by place, seq limit 3
        ) later
        where asked.scope_id = p_scope_id and asked.seq = p_seq
    loop
        exit when m.role = 'user' or m.seq < p_seq;
        update backlog set state = 'due', since = case state when 'due' then since else now() end
        where scope_id = p_scope_id and seq = m.seq and state::text in ('waiting', 'due') and rereading = p_rereading;
        exit when not found;
        v_answer := v_answer || m.seq;
    end loop;
    return v_answer;
end $$;

-- The messages before a batch without which its first one means nothing, and what each is read for.
create or replace function lead_up_to(p_scope_id bigint, p_seq bigint) returns table (seq bigint, read_for text)
language plpgsql stable set enable_seqscan = off as $$
declare
    v_first messages := (select m from messages m where m.scope_id = p_scope_id and m.seq = p_seq);
    v_before messages[] := '{}';  -- The nearest first.
    m messages;
begin
    for m in
        select * from messages e where e.thread_id = v_first.thread_id and (e.place, e.seq) < (v_first.place, v_first.seq)
          and not e.withdrawn
        order by e.place desc, e.seq desc limit 3
    loop
        -- A user's message that is still on the backlog was set aside, or is not to be read yet.
        exit when m.forgotten or not m.learn
            or m.role = 'user' and exists (select from backlog b where b.scope_id = p_scope_id and b.seq = m.seq);
        v_before := v_before || m;
    end loop;
    if v_first.role = 'assistant' then
        -- The request was read before its answer came.
        return query select v_before[1].seq, 'events' where v_before[1].role = 'user';
    elsif v_before[1].role = 'assistant' then
        -- The question or proposal, also where it came in parts, or a query about it and a shorter answer lie between.
        return query
        select e.seq, 'context' from unnest(v_before[:case
            when v_before[3].role = 'assistant' and v_before[3].created_at > v_first.created_at - interval '12 hours'
                and length(v_before[3].content) > greatest(length(v_before[1].content), 60) then 3
            when v_before[2].role = 'assistant' then 2
            else 1 end]) e;
    end if;
end $$;

-- Ends a batch's lease, unless another worker has taken it over.
create or replace function release_claim(p_claim jsonb) returns void
language sql as $$
    update scopes set extracting_until = null
    where id = (p_claim->>'scope_id')::bigint and extracting_until = (p_claim->>'lease')::timestamptz
$$;

-- For each thread among these messages: how many they are, and the bytes of each side that extraction would read.
create or replace function thread_sizes(p_scope_id bigint, p_seqs bigint[], p_assistant_chars integer) returns json
language sql stable as $$
    select coalesce(json_agg(thread), '[]') from (
        select count(*) as messages,
               coalesce(sum(octet_length(content)) filter (where role = 'user'), 0) as user_bytes,
               coalesce(sum(octet_length(right(content, p_assistant_chars))) filter (where role <> 'user'), 0)
                   as assistant_bytes,
               (select coalesce(sum(octet_length(text)), 0) from memories where scope_id = p_scope_id and not replaced)
                   as scope_memory_bytes
        from messages where scope_id = p_scope_id and seq in (select unnest(p_seqs)) group by thread_id
    ) thread
$$;
