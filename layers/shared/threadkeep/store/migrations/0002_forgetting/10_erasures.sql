-- When someone last had a scope erased. A tombstone only has to outlive the queue, but a file may be imported again
-- years later, so these stay. See erase_scope for the two things that are hashed.
create table erasures (
    digest bytea primary key,
    erased_at timestamptz not null
);

-- An earlier erasure left only a tombstone, which looks like any other. Those of other things match no scope, and do
-- nothing here. Those that are known to hash a memory's text are not kept for longer than they would have been.
insert into erasures
select digest, buried_at from tombstones t
where not exists (
    select from removals r join scopes s on s.id = r.scope_id
    where r.kind = 'memory' and t.digest = sha256(s.digest || convert_to('memory:' || encode(r.hash, 'hex'), 'UTF8')));
