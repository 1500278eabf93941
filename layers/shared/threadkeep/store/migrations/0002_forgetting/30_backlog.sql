-- What a hidden message may still teach. Where it is set, extraction reads it in place of the message's content.
alter table backlog add column remainder text;

-- How much of the users' words a batch that starts here may hold, once a larger one was too much for the model.
alter table backlog add column batch_chars integer;

-- Set while a message is held because its scope stopped learning: the state to which it will go back.
alter table backlog add column resumes_as backlog_state;

alter table scopes
    add column extracted_at timestamptz,  -- When the model last gave a usable answer.
    add column unembedded_since timestamptz;  -- Since when passages have waited with none getting a vector.
create index scopes_unembedded on scopes (id) where unembedded_since is not null;
