-- Whether an earlier migration installed the part that needs pgvector.
select from pg_class where oid = to_regclass('threadkeep.passages_by_vector')
