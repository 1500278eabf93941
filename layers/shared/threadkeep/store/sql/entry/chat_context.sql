-- What a chat platform leaves out of a message, and the store can tell.

-- Whether a platform's thread, which is named after its first message, must not be read again: its start is stored, or
-- something was forgotten since the bot came in, and reading could bring that back.
create or replace function knows_thread_start(p_scope bytea, p_thread text) returns boolean
language plpgsql stable set enable_seqscan = off as $$
declare
    s scopes := (select scopes from scopes where digest = p_scope);
    t threads := (select threads from threads where scope_id = s.id and name = p_thread);
begin
    return t.id is not null and (
        exists (select from messages where scope_id = s.id and id = p_thread)
        or exists (select from messages where scope_id = s.id and thread_id = t.id and quoted_ids <> '{}')
        -- What was forgotten may have been the thread's oldest message, so the hour before the next counts too.
        or s.forgot_version > (select min(place) from messages where thread_id = t.id) - 3600e6);
end $$;

-- The zone of an author's latest message that has one, among the scope's newest.
create or replace function last_timezone(p_scope bytea, p_author text) returns text
language plpgsql stable set enable_seqscan = off as $$
begin
    return (
        select timezone from (
            select seq, author, timezone from messages where scope_id = (select id from scopes where digest = p_scope)
            order by seq desc limit 500
        ) newest where author = p_author and timezone is not null order by seq desc limit 1);
end $$;

-- Records which stored answer a post shows, so that a reply to the post can be traced.
create or replace function link_chat_posts(p_keys jsonb, p_scope bytea, p_answer_id text) returns void
language plpgsql as $$
begin
    insert into chat_events (key, scope, done, answer_id)
    select decode(key, 'hex'), p_scope, true, p_answer_id from jsonb_array_elements_text(p_keys) key
    on conflict do nothing;
end $$;

-- The message with this id, or the answer that this post shows. Null if a prompt may not show it.
create or replace function replied_message(p_scope bytea, p_id text, p_post_key bytea) returns json
language plpgsql stable set enable_seqscan = off as $$
begin
    return (
        select message_json(m, t.name, left(m.content, {{limits.QUOTED_BYTES}}))
        from messages m join threads t on t.id = m.thread_id
        where m.scope_id = (select id from scopes where digest = p_scope) and not m.forgotten and not m.command
          and m.id = coalesce((select answer_id from chat_events where key = p_post_key), p_id));
end $$;

-- Of these messages of the scope's chat, each with its `id`, `sent_at` and `terms`, the places from 0 of those that were
-- since forgotten or erased. The bot's own, and those that it never heard, are told by the rare words of what went.
create or replace function forgotten_quotes(p_scope bytea, p_quotes jsonb) returns json
language plpgsql stable set enable_seqscan = off as $$
declare
    s scopes := (select scopes from scopes where digest = p_scope);
begin
    return (
        select coalesce(json_agg(n - 1), '[]')
        from rows from (jsonb_to_recordset(p_quotes) as (id text, sent_at float8, terms text[]))
                 with ordinality q (id, sent_at, terms, n),
             to_timestamp(sent_at) sent
        where has_tombstone_since(p_scope, sent) or s.forgot_version > microseconds(sent) and (
            exists (select from unnest(q.terms) term where has_tombstone_since(tombstone_for(p_scope, 'word', term), sent))
            -- An edit deletes the message too, but leaves a version under "@" and the revision.
            or q.id <> '' and coalesce(
                (select bool_and(forgotten) from messages m
                 where scope_id = s.id and m.id >= q.id and m.id < q.id || 'A'
                   and (m.id = q.id or starts_with(m.id, q.id || '@') and not starts_with(m.id, q.id || '@rest'))),
                has_tombstone_since(tombstone_for(p_scope, 'message', q.id), sent))));
end $$;

-- Takes a message's old words from those that quoted it before its edit. Returns the version from which to purge the
-- cache, or null if none did.
create or replace function drop_outdated_quotes(p_scope bytea, p_id text, p_edited_at timestamptz) returns bigint
language plpgsql set enable_seqscan = off as $$
declare
    s scopes := (select scopes from scopes where digest = p_scope);
begin
    -- Most edits are of messages that nobody quoted, and a lock would outdate the scope's cache.
    if not exists (select from messages where scope_id = s.id and quoted_ids is not null and p_id = any(quoted_ids)) then
        return null;
    end if;
    s := lock_scope(p_scope);
    perform drop_quotes_of(s.id, array[p_id], p_edited_at);
    return require_purge(s);
end $$;
