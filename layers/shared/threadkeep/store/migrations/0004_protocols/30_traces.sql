-- What a caller's tools returned on the way to an answer. Only its thread's window shows it. It has no passages, so a
-- forget finds it by its terms.
alter table messages add column trace text, add column trace_terms integer[];
