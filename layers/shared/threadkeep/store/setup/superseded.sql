-- The routines that this transaction has not just created or replaced, which are those that no file defines any more.
-- One that an index, trigger or view needs is not listed, and nor is an extension's.
select p.oid::regprocedure::text from pg_proc p
where p.pronamespace = 'threadkeep'::regnamespace and p.xmin <> pg_current_xact_id()::xid
  and not exists (select from pg_depend where refclassid = 'pg_proc'::regclass and refobjid = p.oid)
  and not exists (select from pg_depend where classid = 'pg_proc'::regclass and objid = p.oid and deptype = 'e')
