-- What must be known before a message is answered: was it sent before, and does its author have a list open?
create or replace function exchange_state(p_scope bytea, p_exchange jsonb) returns json
language plpgsql stable set enable_seqscan = off as $$
begin
    return (
        select json_build_object(
            'shared', coalesce(s.shared, erased.shared, false),
            'learn', coalesce(s.learn, not s.shared, erased.learn, not erased.shared, true),
            'conflicts', m.seq is not null
                and (m.thread_id, m.role, m.content) is distinct from (t.id, 'user', p_exchange->>'content'),
            'answer', (select content from messages
                       where scope_id = s.id and id = p_exchange->>'answer_id' and m.seq is not null),
            'offer', (select offer from offers
                      where thread_id = t.id and author = coalesce(p_exchange->>'author', '') and expires_at > now()))
        from (select) one
        left join (select * from scopes where digest = p_scope limit 1) s on true
        left join lateral (select * from tombstones where digest = p_scope and s.id is null limit 1) erased on true
        left join threads t on t.scope_id = s.id and t.name = p_exchange->>'thread'
        left join messages m on m.scope_id = s.id and m.id = p_exchange->>'id');
end $$;

create or replace function close_offer(p_scope bytea, p_thread text, p_author text) returns void
language plpgsql set enable_seqscan = off as $$
begin
    delete from offers o using threads t, scopes s
    where s.digest = p_scope and t.scope_id = s.id and t.name = p_thread and o.thread_id = t.id
      and o.author = coalesce(p_author, '');
end $$;
