-- How much a fact or plan deserves a place in the profile. 0 until weigh_memories has worked it out.
alter table memories add column weight smallint not null default 0;
create index memories_weightiest on memories (scope_id, weight, stated_at, seq)
    where kind = 'fact' and type <> 'event' and not replaced;
create index memories_oldest on memories (scope_id, created_at);
