-- That many more scopes, and as many old messages and memories, each in the thread that the condition picks.
create temp view numbers as select generate_series({first}, {first} + {rows} - 1) as n;
with new as (
    insert into scopes (digest, tenant, name) select sha256(n::text::bytea), 'default', n from numbers returning *
), buried as (insert into tombstones select sha256(digest), now() from new)
insert into threads (scope_id, name) select id, 'old' from new;
with new as (
    insert into messages (scope_id, seq, thread_id, place, created_at, learn, id, role, content)
    select scope_id, -n, id, -n, now(), true, n, 'user', 'Hello'
    from numbers, (select max(id) + 1 as last from threads) newest, threads where {thread} returning *
), held as (
    insert into backlog (scope_id, seq, thread_id, state) select scope_id, seq, thread_id, 'held' from new
), learned as (
    insert into memories (scope_id, seq, kind, passages, text, fingerprint, created_at, stated_at, weight)
    select scope_id, seq, 'fact', '[]', 'Hello', sha256(id::bytea), now(), now(), {weight} from new
)
insert into memory_sources select scope_id, seq, seq from new;
