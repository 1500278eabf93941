-- What lets an extraction or a forget find memories without reading them all.

create type standing as enum ('replaced', 'event', 'state');  -- A state is a current fact, plan or note.

-- A row for each term of each memory. Unlike a GIN index, it can stop after a term's first few holders.
create table memory_terms (
    scope_id bigint not null,
    seq bigint not null,
    term integer not null,
    standing standing not null,
    primary key (scope_id, term, standing, seq)
);

-- A memory's vector in one bit for each dimension: on which side of its model's centre it lies. Null if it was
-- embedded before the model had a centre.
alter table embedding_models add column centre real[];
alter table passages add column sketch bit varying;
alter table passages alter column sketch set storage plain;

-- Read through `memory_sketches`.
create index passages_of_memories on passages (scope_id, (traits & {{traits.EVENT}}), said_at)
    include (spot, seq, traits, model, sketch) where traits & ({{traits.NOTE}} | {{traits.FACT}}) <> 0;
