alter table chat_events
    add column parts jsonb,  -- Of an album or a split paste that began with this event, until they are answered.
    add column answer_id text;  -- Set where the row stands for one of the bot's posts: the stored message that it shows.

create index chat_events_held on chat_events (created_at) where parts is not null;
