-- The parts of a batch for extraction.

-- A message is never cut into smaller parts than this.
create or replace function smallest_part() returns integer
language sql immutable as $$ select 200 $$;

-- A hash of what is left to extract of these messages, by which a commit sees that its batch is still the same.
-- The cast keeps the planner off the index by state, which would read all that is due in the scope.
create or replace function batch_hash(p_scope_id bigint, p_seqs bigint[]) returns text
language sql stable as $$
    select encode(sha256(convert_to(string_agg((seq, done_chars, remainder)::text, '' order by seq), 'UTF8')), 'hex')
    from backlog where scope_id = p_scope_id and seq = any(p_seqs) and state::text = 'due'
$$;

-- The bot's message just before a batch: "yes, since 2019" means nothing without it.
create or replace function question_before(p_scope_id bigint, p_seq bigint) returns bigint[]
language sql stable as $$
    select array(
        select earlier.seq from messages first, lateral (
            select * from messages where thread_id = first.thread_id and (place, seq) < (first.place, first.seq)
            order by place desc, seq desc limit 1
        ) earlier
        where first.scope_id = p_scope_id and first.seq = p_seq and first.role = 'user'
          and earlier.role = 'assistant' and earlier.learn and not earlier.forgotten)
$$;

-- Ends a batch's lease, unless another worker has taken it over.
create or replace function release_claim(p_claim jsonb) returns void
language sql as $$
    update scopes set extracting_until = null
    where id = (p_claim->>'scope_id')::bigint and extracting_until = (p_claim->>'lease')::timestamptz
$$;
