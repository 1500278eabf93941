-- The terms of a message that has no passages, by which a forget finds it. Null until they have been worked out.
alter table messages add column terms integer[];
create index messages_without_terms on messages (scope_id, seq) where terms is null and (forgotten or not learn);
