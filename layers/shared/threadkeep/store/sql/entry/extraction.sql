-- Hands out batches of messages to extract facts from, and takes back the result.

-- Hands out the scope's next batch under a lease. One extraction runs per scope at a time, so that each is shown
-- what the one before it learned.
create or replace function claim_batch(
    p_scope_id bigint, p_messages integer, p_chars integer, p_lease_seconds double precision
) returns json language plpgsql set lock_timeout = '10s' set enable_seqscan = off
set plan_cache_mode = force_generic_plan as $$
declare
    s scopes;
    v_first backlog;
    v_size integer;
    v_chars integer;
    v_part integer;
    v_seqs bigint[];
    v_goes_on boolean;
    v_bot_chars integer;
begin
    select * into s from scopes where id = p_scope_id and digest is not null for no key update;
    if not found or s.extracting_until > now() then
        return null;
    end if;
    select * into v_first from next_due(s.id, 1);
    if not found then
        return null;
    end if;

    -- A batch that failed twice is split, down to the one message that is to blame.
    v_size := case when v_first.attempts < 2 then p_messages when v_first.attempts = 2 then 4 else 1 end;
    v_chars := least(p_chars, v_first.batch_chars);
    v_part := greatest(v_chars, smallest_part());
    -- A model that keeps failing may have no room for the bot's words.
    v_bot_chars := case when v_first.attempts < 3 then {{limits.BOT_MESSAGE_CHARS}} else smallest_part() end;
    v_seqs := array(
        select seq from (
            select b.seq,
                   sum(length(coalesce(b.remainder, m.content)) - b.done_chars) filter (where m.role = 'user') over so_far
                       as chars,
                   sum(octet_length(left(m.content, v_bot_chars))) filter (where m.role <> 'user') over so_far as bot_bytes
            from next_due(s.id, v_size) b,
                 lateral (select * from messages where scope_id = s.id and seq = b.seq limit 1) m
            window so_far as (order by b.seq)
        ) batch
        where seq = v_first.seq or coalesce(chars, 0) <= v_chars and coalesce(bot_bytes, 0) <= {{limits.EXTRACTION_BOT_BYTES}}
        order by seq);
    select role = 'user' and length(coalesce(v_first.remainder, content)) > v_first.done_chars + v_part into v_goes_on
    from messages where scope_id = s.id and seq = v_first.seq;
    if v_first.attempts < 2 and not v_goes_on then
        v_seqs := v_seqs || make_answer_due(s.id, v_seqs[cardinality(v_seqs)], v_first.rereading);
    end if;

    update scopes set extracting_until = clock_timestamp() + make_interval(secs => p_lease_seconds)
    where id = s.id returning * into s;
    return json_build_object(
        'claim', json_build_object(
            'scope_id', s.id, 'thread_id', v_first.thread_id, 'lease', s.extracting_until,
            'memories_version', s.memories_version, 'seqs', v_seqs, 'done_chars', v_first.done_chars,
            'rows', batch_hash(s.id, v_seqs), 'part', v_part,
            -- Set if the message goes on after this part. The worker moves it to the start of a sentence.
            'resume_at', case when v_goes_on then v_first.done_chars + v_part - least(300, v_part / 3) end,
            'rereading', v_first.rereading),
        'messages', (
            select json_agg(json_build_object(
                'seq', m.seq, 'role', m.role, 'author', m.author, 'created_at', m.created_at, 'timezone', m.timezone,
                'read_for', shown.read_for, 'quotes', m.quoted_ids is not null,
                'opening', case when b.done_chars > 0 then left(words, least(b.done_chars, 120)) end,
                'content', case when m.role = 'user' and b.seq is not null then substr(words, b.done_chars + 1, v_part)
                                when m.role = 'user' then start_and_end(words, least(v_part, v_bot_chars))
                                else start_and_end(words, v_bot_chars) end) order by m.place, m.seq)
            from (select unnest(v_seqs), case when v_first.rereading then 'events' else 'everything' end
                  union all
                  select * from lead_up_to(s.id, v_first.seq) before
                  where before.seq <> all(v_seqs) and (before.read_for = 'context' or not v_first.rereading)
            ) shown (seq, read_for)
            cross join lateral (select * from messages where scope_id = s.id and seq = shown.seq limit 1) m
            left join lateral (select * from backlog where scope_id = s.id and seq = m.seq limit 1) b on true,
            coalesce(b.remainder, m.content) words),
        'people', people_in(s.id), 'personal_scope', case when not s.shared then s.name end,
        'known', related_memories(s.id, v_seqs));
end $$;

-- Stores the facts and takes their messages off the backlog together, unless anything that they rest on has changed.
create or replace function commit_batch(p_claim jsonb, p_facts jsonb) returns boolean
language plpgsql set enable_seqscan = off as $$
declare
    s scopes := lock_scope((select digest from scopes where id = (p_claim->>'scope_id')::bigint));
    v_seqs bigint[] := array(select jsonb_array_elements_text(p_claim->'seqs')::bigint);
    v_fact jsonb;
begin
    perform release_claim(p_claim);
    if s.id is distinct from (p_claim->>'scope_id')::bigint
        or s.memories_version <> (p_claim->>'memories_version')::bigint
        or (batch_hash(s.id, v_seqs) = p_claim->>'rows') is not true
    then
        return false;
    end if;

    for v_fact in select jsonb_array_elements(p_facts) loop
        perform store_fact(s, v_fact || jsonb_build_object('rereading', p_claim->'rereading'));
    end loop;
    if p_facts <> '[]' then
        perform weigh_memories(s.id);
        perform memories_changed(s.id);
    end if;
    if p_claim->>'resume_at' is null then
        delete from backlog where scope_id = s.id and seq = any(v_seqs);
        update messages set read_for_events = true
        where scope_id = s.id and seq = any(v_seqs) and role = 'user' and p_claim ? 'read_for_events';
    else
        -- Past a dense stretch the parts grow again.
        update backlog
        set done_chars = (p_claim->>'resume_at')::integer, attempts = 0,
            batch_chars = case when jsonb_array_length(p_facts) >= 3 then batch_chars
                               when batch_chars < 100000 then 2 * greatest(batch_chars, smallest_part()) end
        where scope_id = s.id and seq = any(v_seqs);
    end if;
    update scopes set extracted_at = now()
    where id = s.id and exists (select from messages where scope_id = s.id and seq = any(v_seqs) and role = 'user');
    update threads set failures = 0, retry_at = null where id = (p_claim->>'thread_id')::bigint and failures > 0;
    if s.last_failure is not null and not has_failing_messages(s.id) then
        perform record_failure(s.id, 'extraction', null);
    end if;
    perform analyze_outgrown_tables();
    return true;
end $$;

-- Halves a batch that was too much for the model, to be claimed again at once. That is no failure, and costs no
-- attempt. p_sizes is the length of each user's message in it. False if it cannot get smaller.
create or replace function split_batch(p_claim jsonb, p_sizes jsonb) returns boolean
language plpgsql set enable_seqscan = off as $$
declare
    v_scope_id bigint := p_claim->>'scope_id';
    v_chars integer := (select sum(size::integer) from jsonb_array_elements_text(p_sizes) size);
begin
    if jsonb_array_length(p_sizes) < 2 and coalesce(v_chars, 0) <= smallest_part() then
        return false;
    end if;
    perform from scopes where id = v_scope_id for no key update;
    update backlog set batch_chars = least(batch_chars, v_chars / 2)
    where scope_id = v_scope_id and seq = any(array(select jsonb_array_elements_text(p_claim->'seqs')::bigint));
    perform release_claim(p_claim);
    return true;
end $$;

-- Records a failed extraction and ends its lease. Returns the seconds until the thread is tried again. Only an answer
-- that the input may be to blame for counts against the messages; an outage never sets them aside.
create or replace function fail_batch(p_claim jsonb, p_reason text, p_blame_input boolean) returns double precision
language plpgsql set enable_seqscan = off as $$
declare
    v_scope_id bigint := p_claim->>'scope_id';
    v_seqs bigint[] := array(select jsonb_array_elements_text(p_claim->'seqs')::bigint);
    v_delay double precision;
begin
    -- The batch may have been committed after all, or taken over by another worker.
    perform from scopes where id = v_scope_id and extracting_until = (p_claim->>'lease')::timestamptz for no key update;
    if not found then
        return 0;
    end if;
    perform release_claim(p_claim);
    if batch_hash(v_scope_id, v_seqs) is null then  -- Deleted meanwhile, or the scope stopped learning.
        return 0;
    end if;
    perform record_failure(v_scope_id, 'extraction', p_reason);
    if p_blame_input then
        update backlog
        set attempts = attempts + 1,
            state = case when attempts >= 4 and cardinality(v_seqs) = 1 then 'failed' else state end,
            -- A slow model runs out of time before it is cut off, so a lone message that keeps failing is halved too.
            batch_chars = case when attempts = 0 or cardinality(v_seqs) > 1 then batch_chars else (
                select least((p_claim->>'part')::integer, length(coalesce(remainder, content)) - done_chars) / 2
                from messages m where m.scope_id = v_scope_id and m.seq = backlog.seq) end
        where scope_id = v_scope_id and seq = any(v_seqs);
    end if;
    update threads
    set failures = failures + 1, retry_at = now() + make_interval(secs => least(900, 2 ^ least(failures + 1, 10)))
    where id = (p_claim->>'thread_id')::bigint returning extract(epoch from retry_at - now()) into v_delay;
    return coalesce(v_delay, 0);
end $$;
