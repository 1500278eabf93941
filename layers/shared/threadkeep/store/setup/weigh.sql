-- Weighs the memories that an earlier release stored. In a scope with few, the order can wait for its next extraction.
select weigh_memories(scope_id) from memories
where weight = 0 and kind = 'fact' and type <> 'event' and not replaced group by scope_id having count(*) > 10
