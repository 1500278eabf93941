-- Senders' limits, and what an erasure does to chat events.

-- Whether a sender may have one more message answered. Locks the sender until the call ends.
create or replace function sender_is_within_limit(p_sender bytea, p_hourly integer, p_daily integer) returns boolean
language plpgsql as $$
begin
    -- One person can write in several conversations at once.
    perform pg_advisory_xact_lock(hashtextextended(encode(p_sender, 'hex'), 0));
    return (
        select count(*) filter (where created_at > now() - interval '1 hour') < p_hourly and count(*) < p_daily
        from chat_events where sender = p_sender and admitted and created_at > now() - interval '1 day');
end $$;

-- An erased scope's unsent answers and held parts go with it. The keys stay, or a platform's retry would bring a message back.
create or replace function erase_chat_events() returns trigger
language plpgsql as $$
begin
    delete from chat_aliases where scope_id = old.id;
    update chat_events
    set done = done or posts is not null or parts is not null, posts = null, parts = null, answer_id = null,
        scope = null, conversation = null
    where scope = old.digest;
    return null;
end $$;

do $$
begin
    -- Replacing the trigger on every deploy would lock out all writers.
    if not exists (select from pg_trigger where tgrelid = 'scopes'::regclass and tgname = 'erase_chat_events') then
        create trigger erase_chat_events after update of digest on scopes
        for each row when (new.digest is null) execute function erase_chat_events();
    end if;
end $$;
