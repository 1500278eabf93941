alter table memories
    -- Who pinned it, where that is known. An owner's pin passes to the next value; the model decides anew about its own.
    add column pinned_by text check (pinned_by in ('owner', 'model')),
    add column importance smallint check (importance between 1 and 3);  -- As the model rated it, if it did.

-- On a user's message: extraction has looked in it for events and plans, which the code of schema 1 did not.
alter table messages add column read_for_events boolean not null default false;

-- Its facts are known already, and it is read again for events and plans alone.
alter table backlog add column rereading boolean not null default false;
