-- Routines that only the first release calls, and that need pgvector.

create or replace function release_unembedded(p_scope_id bigint, p_embedding text) returns boolean
language plpgsql as $$ begin return release_unembedded(p_scope_id, p_embedding, true); end $$;
