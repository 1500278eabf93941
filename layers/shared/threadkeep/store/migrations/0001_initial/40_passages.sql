-- Vectors are compared only within one of these.
create table embedding_models (
    id smallint generated always as identity primary key,
    label text not null unique,
    dimensions integer not null,
    note_cutoff real not null,  -- The cosine distance within which a note counts as related.
    deviation real not null  -- Of the distances between unrelated texts.
);

-- The searchable units of everything that may be recalled: messages and current memories, by their shared `seq`.
create table passages (
    -- The thread's id above a 24-bit count of its passages, so that neighbours differ by one. Negative for a memory.
    -- Never used twice: a vector that comes late cannot land on a corrected text.
    spot bigint primary key,
    scope_id bigint not null,
    seq bigint not null,
    said_at timestamptz not null,
    start integer not null,
    speaker integer not null default 0,  -- A hash of the author's first name.
    length smallint not null,
    traits smallint not null,  -- The bits of search/traits.py.
    model smallint not null default 0,  -- 0 until embedded. With a model but no vector, the model refused the text.
    -- Set for messages that came when their scope was already large. Only these pay for the search indexes.
    indexed boolean not null,
    terms integer[] not null
) with (autovacuum_vacuum_scale_factor = 0.05);

create sequence memory_spots increment -1;

-- With the scope first, the planner would read a large scope whole through this index, not in part through the next.
create index passages_by_seq on passages (seq, scope_id);
-- These two hold few distinct keys, and so take about 7 bytes a row.
create index passages_by_scope on passages (scope_id, indexed, model);
-- Its condition always holds; it keeps the planner from choosing this index for a search within one scope.
create index passages_by_model on passages (model, scope_id) where length >= 0;
-- The scope counts as one more term, so a lookup skips other scopes' rows inside the index.
create index passages_by_term on passages using gin ((terms || hashint8(scope_id)))
    with (gin_pending_list_limit = 128) where indexed;
create index passages_by_time on passages (scope_id, said_at) where indexed;

alter table scopes add column passage_count integer not null default 0, add column embedding_until timestamptz;
alter table threads add column passage_count integer not null default 0;
