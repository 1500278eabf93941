-- Events and plans have the kind 'fact', which is all that the code of schema 1 knows.
alter table memories
    add column type text not null default 'fact' check (type in ('fact', 'event', 'plan')),
    add column happened_on date;  -- An event's day, where its speaker was.
