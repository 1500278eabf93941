-- Routines that only the first release calls, and that need pgvector.

create or replace function release_unembedded(p_scope_id bigint, p_embedding text) returns boolean
language plpgsql as $$ begin return release_unembedded(p_scope_id, p_embedding, true); end $$;

create or replace function add_embedding_model(
    p_embedding text, p_dimensions integer, p_note_cutoff double precision, p_deviation double precision
) returns void language plpgsql as $$
begin
    perform add_embedding_model(p_embedding, p_dimensions, p_note_cutoff, p_deviation, null);
end $$;
