-- Whether an earlier migration installed the part that needs pgvector.
select from pg_attribute where attrelid = 'threadkeep.passages'::regclass and attname = 'embedding'
