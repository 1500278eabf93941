-- What can be known of a database whether or not it has been migrated. It changes nothing.
select json_build_object(
    'version', current_setting('server_version_num')::integer / 10000,
    'encoding', current_setting('server_encoding'),
    'read_only', current_setting('transaction_read_only')::boolean,
    'megabytes', pg_database_size(current_database()) / 1000000,
    'may_create', has_database_privilege(current_database(), 'create'),
    'may_use', (select has_schema_privilege(oid, 'usage') from pg_namespace where nspname = 'threadkeep'),
    'open_to', array(
        select rolname from pg_roles, pg_namespace n
        where rolname in ('anon', 'authenticated') and nspname = 'threadkeep'
          and has_schema_privilege(rolname, n.oid, 'usage')),
    'pgvector', (select extversion from pg_extension where extname = 'vector'),
    'pgvector_available', (select default_version from pg_available_extensions where name = 'vector'),
    'has_vectors', exists (
        select from pg_attribute a join pg_class c on c.oid = a.attrelid join pg_type t on t.oid = a.atttypid
        where c.relnamespace = to_regnamespace('threadkeep') and t.typname = 'halfvec'))
