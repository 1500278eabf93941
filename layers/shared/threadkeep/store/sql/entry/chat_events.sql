-- The events of chat platforms: who works on each, its unsent answer, and the scope that it belongs to.

-- Leases an event to one worker. Null if there is nothing to do: it is done, or was not meant for the bot.
-- p_thread is given when the event counts only in a thread that the bot has joined.
create or replace function claim_chat_event(
    p_key bytea, p_scope bytea, p_conversation bytea, p_thread text, p_sender bytea, p_hourly integer, p_daily integer,
    p_lease text, p_lease_seconds integer, p_accepted_at timestamptz
) returns json language plpgsql as $$
declare
    e chat_events;
begin
    if p_thread is not null
        and not exists (select from chat_events where conversation = p_conversation and admitted)
        and not exists (select from scopes s join threads t on t.scope_id = s.id
                        where s.digest = p_scope and t.name = p_thread)
    then
        return null;
    end if;
    insert into chat_events (key, scope, conversation, sender, admitted)
    values (p_key, p_scope, p_conversation, p_sender, sender_is_within_limit(p_sender, p_hourly, p_daily))
    on conflict do nothing;
    select * into e from chat_events where key = p_key for update;
    if e.done then
        return null;
    elsif e.leased_until > now() and e.lease <> p_lease then
        return json_build_object('busy_for', extract(epoch from e.leased_until - now()));
    end if;
    update chat_events set lease = p_lease, leased_until = now() + make_interval(secs => p_lease_seconds)
    where key = p_key;
    return json_build_object(
        'admitted', e.admitted, 'posts', e.posts, 'posted', e.posted,
        'erased', has_tombstone_since(p_scope, p_accepted_at), 'age', extract(epoch from now() - e.created_at),
        'parts', coalesce(e.parts, (
            select parts from chat_events
            where sender = p_sender and created_at > now() - interval '15 minutes' and conversation = p_conversation
              and parts is not null and posts is null and not done
            order by created_at desc limit 1)));
end $$;

-- Adds an event to the parts of a message, which are kept with its first. A later part is then done, and does not count
-- towards its sender's limit. False if the message's answer is already written.
create or replace function hold_chat_part(p_key bytea, p_first bytea, p_part jsonb) returns boolean
language plpgsql as $$
begin
    update chat_events set parts = coalesce(parts, '[]') || jsonb_build_array(p_part)
    where key = p_first and not done and posts is null and scope is not null and (parts is null) = (key = p_key);
    if not found then
        return false;
    end if;
    update chat_events set done = true, admitted = false, lease = null, leased_until = null
    where key = p_key and key <> p_first;
    return true;
end $$;

-- Says whether to tell a sender that they are over their limit. True once an hour for each sender, so that refusing a
-- flood does not itself become one.
create or replace function warn_chat_sender(p_key bytea, p_sender bytea) returns boolean
language plpgsql as $$
begin
    update chat_events set warned = true
    where key = p_key and not exists (
        select from chat_events
        where sender = p_sender and warned and key <> p_key and created_at > now() - interval '1 hour');
    return found;
end $$;

-- Keeps an answer until it has been posted. Keeps nothing if the scope was erased after p_written_from, as the answer
-- may quote what is gone.
create or replace function save_chat_posts(p_key bytea, p_scope bytea, p_posts jsonb, p_written_from timestamptz)
returns void language plpgsql as $$
begin
    perform from scopes where digest = p_scope for key share;
    update chat_events set posts = p_posts, scope = p_scope
    where key = p_key and not done and not has_tombstone_since(p_scope, p_written_from);
end $$;

-- Records how many of the answer's parts have been posted.
create or replace function mark_chat_posted(p_key bytea, p_posted integer) returns void
language plpgsql as $$
begin
    update chat_events set posted = greatest(posted, p_posted) where key = p_key;
end $$;

-- Ends this worker's lease, so that a retry need not wait for it.
create or replace function release_chat_event(p_key bytea, p_lease text) returns void
language plpgsql as $$
begin
    update chat_events set leased_until = null where key = p_key and lease = p_lease;
end $$;

-- Marks an event as done, so that a repeat of it does nothing.
create or replace function finish_chat_event(p_key bytea) returns void
language plpgsql as $$
begin
    insert into chat_events (key, done) values (p_key, true)
    on conflict (key) do update set done = true, posts = null, parts = null, lease = null, leased_until = null;
end $$;

-- A chat message as it is stored, newest version first. An edit's id is the message's, "@" and the revision.
create or replace function chat_message_versions(p_scope bytea, p_id text) returns json
language plpgsql stable as $$
begin
    return (
        select coalesce(json_agg(json_build_object(
            'id', m.id, 'content', m.content, 'created_at', m.created_at, 'command', m.command,
            'forgotten', m.forgotten,
            'quoted', case when m.trace is not null and m.quoted_ids is not null
                           then json_build_object('text', m.trace, 'ids', m.quoted_ids) end,
            'memories', (select coalesce(json_agg(json_build_object('id', n.id, 'pinned', n.pinned)), '[]')
                         from memory_sources link
                         join memories n on n.scope_id = link.scope_id and n.seq = link.memory_seq
                         where link.scope_id = m.scope_id and link.message_seq = m.seq and not n.replaced)
        ) order by m.seq desc), '[]')
        from messages m
        where m.scope_id = (select id from scopes where digest = p_scope)
          and m.id >= p_id and m.id < p_id || 'A' and (m.id = p_id or starts_with(m.id, p_id || '@')));
end $$;

-- The name of the scope that a direct-message channel belongs to.
create or replace function scope_with_alias(p_alias bytea) returns text
language plpgsql stable set enable_seqscan = off as $$
begin
    return (select s.name from chat_aliases a join scopes s on s.id = a.scope_id
            where a.digest = p_alias and s.digest is not null);
end $$;

create or replace function link_chat_alias(p_alias bytea, p_scope bytea) returns void
language plpgsql set enable_seqscan = off as $$
begin
    insert into chat_aliases select p_alias, id from scopes where digest = p_scope for key share
    on conflict do nothing;
end $$;

-- Gives a scope another name, unless that is taken. Returns the version from which to purge the old name's cache.
create or replace function rename_scope(p_scope bytea, p_to jsonb) returns bigint
language plpgsql as $$
declare
    s scopes := lock_scope(p_scope);
    v_digest bytea := decode(p_to->>'digest', 'hex');
begin
    if s.id is null or exists (select from scopes where digest = v_digest) then
        return null;
    end if;
    update scopes set digest = v_digest, name = p_to->>'name' where id = s.id;
    return require_purge(s);
end $$;

-- Deletes old chat events and unsent answers.
create or replace function sweep_chat() returns void
language plpgsql as $$
begin
    -- An answer that could not be posted for a day is of no more use.
    update chat_events set posts = null, parts = null where key in (
        select key from chat_events where (posts is not null or parts is not null) and created_at < now() - interval '1 day'
        for update skip locked);
    -- WhatsApp retries for 7 days.
    delete from chat_events where key in (
        select key from chat_events where created_at < now() - interval '8 days' limit 20000 for update skip locked);
end $$;
