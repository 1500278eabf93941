-- What a hidden message may still teach. Where it is set, extraction reads it in place of the message's content.
alter table backlog add column remainder text;
