-- Shows an API key, without its hash.

create or replace function key_json(k api_keys) returns jsonb
language sql stable as $$ select to_jsonb(k) - 'digest' $$;
