-- Offers: the numbered lists that "forget …" shows, each open to one author in one thread.

-- Keeps the list that a "forget …" showed, for its author to pick from.
create or replace function open_offer(p_thread_id bigint, p_turn jsonb) returns void
language plpgsql as $$
begin
    insert into offers
    select p_thread_id, coalesce(p_turn->'messages'->0->>'author', ''), p_turn->'offer',
           now() + interval '{{limits.OFFER_MINUTES}} minutes'
    where p_thread_id is not null
    on conflict (thread_id, author) do update set offer = excluded.offer, expires_at = excluded.expires_at;
end $$;

-- Closes the open lists of those who wrote these messages: once a person has moved on, a later "2" must not delete
-- anything. A turn that waited on the queue closes only lists that were shown before it.
create or replace function close_authors_offers(p_thread_id bigint, p_turn jsonb, p_new jsonb) returns void
language plpgsql as $$
declare
    v_late boolean := p_turn->>'late';
    v_accepted_at timestamptz := p_turn->>'accepted_at';
begin
    delete from offers
    where thread_id = p_thread_id
      and (not v_late or expires_at < v_accepted_at + interval '{{limits.OFFER_MINUTES}} minutes')
      and author in (select coalesce(m->>'author', '') from jsonb_array_elements(p_new) m where m->>'role' = 'user');
end $$;
