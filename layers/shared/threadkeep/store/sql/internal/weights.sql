-- Works out the weights that a scope's new or changed facts and plans lack. The model's rating counts most. Beyond it,
-- a memory gains by being a plan, having a history, being said again, lasting, and coming from the first week, in
-- which people say who they are.
create or replace function weigh_memories(p_scope_id bigint) returns void
language plpgsql set enable_seqscan = off set enable_sort = off set enable_bitmapscan = off as $$
begin
    update memories m
    set weight = 10 * coalesce(importance, 2)
        + 3 * (type = 'plan')::integer
        + 3 * exists (select from memories old
                      where old.scope_id = p_scope_id and old.replaced_by = m.seq and not old.never_true offset 0)::integer
        -- A range in this order fits only the primary key. A plan made for a tiny table could else read the whole scope.
        + 2 * exists (select from memory_sources
                      where scope_id = p_scope_id and memory_seq between m.seq and m.seq and quote is not null
                      order by memory_seq, message_seq offset 1)::integer
        + 3 * (expires_at is null)::integer
        + 3 * (created_at < (select created_at + interval '7 days' from memories
                             where scope_id = p_scope_id order by created_at limit 1))::integer
    where ctid = any(array(
        select ctid from memories
        where scope_id = p_scope_id and weight < 1 and kind = 'fact' and type <> 'event' and not replaced
        order by weight, stated_at, seq));  -- The order of memories_weightiest, for the same reason.
end $$;
