-- 12 messages, growing to 18 while extraction has not caught up.
create or replace function window_size(p_scope_id bigint, p_thread_id bigint) returns integer
language plpgsql stable as $$
begin
    return (
        select greatest(12, count(*)) from (
            select from backlog
            where state in ('waiting', 'due') and scope_id = p_scope_id and thread_id = p_thread_id limit 18
        ) unextracted);
end $$;

-- Newest first. Sorting is off here and below, or a plan made for the usual short thread would read all of a long one.
create or replace function window_seqs(p_scope_id bigint, p_thread_id bigint) returns bigint[]
language plpgsql stable set enable_sort = off as $$
declare
    v_size integer;
begin
    if p_thread_id is null then
        return '{}';
    end if;
    v_size := window_size(p_scope_id, p_thread_id);
    return array(
        select seq from messages where thread_id = p_thread_id and not command and not forgotten
        order by place desc, seq desc limit v_size);
end $$;

-- The pinned memories, oldest first; then, unless only those are wanted, the notes and the newest facts.
create or replace function profile(p_scope_id bigint, p_pinned_only boolean) returns json
language plpgsql stable set enable_sort = off as $$
declare
    v_pinned bigint[] := array(
        select seq from memories
        where scope_id = p_scope_id and pinned and not replaced and (expires_at is null or expires_at > now())
        order by seq);
    v_seqs bigint[] := v_pinned;
    v_kind text;
begin
    if not p_pinned_only then
        foreach v_kind in array array['note', 'fact'] loop
            v_seqs := v_seqs || array(
                select seq from memories
                where scope_id = p_scope_id and kind = v_kind and not pinned and not replaced
                  and (expires_at is null or expires_at > now())
                order by stated_at desc, seq desc limit 50);
        end loop;
    end if;
    if v_seqs = '{}' then
        return '{"pinned_count": 0, "memories": []}';
    end if;
    return (
        select json_build_object('pinned_count', cardinality(v_pinned), 'memories', json_agg(json_build_object(
            'id', m.id, 'kind', m.kind, 'text', m.text, 'author', m.author, 'pinned', m.pinned,
            'created_at', m.created_at, 'stated_at', m.stated_at, 'expires_at', m.expires_at) order by n))
        from unnest(v_seqs[:50]) with ordinality chosen (seq, n),
             lateral (select * from memories where scope_id = p_scope_id and seq = chosen.seq limit 1) m);
end $$;

-- What the cache holds. The longest messages are cut here, one character past what prompts show of them.
create or replace function snapshot(s scopes, p_window bigint[]) returns json
language plpgsql stable as $$
declare
    v_window json;
begin
    if p_window <> '{}' then
        select json_agg(message_json(m, t.name, left(m.content, 24001)) order by m.place, m.seq) into v_window
        from messages m join threads t on t.id = m.thread_id where m.scope_id = s.id and m.seq = any(p_window);
    end if;
    return json_build_object(
        'version', coalesce(s.version, 0), 'shared', coalesce(s.shared, false),
        'profile', profile(s.id, coalesce(s.shared, true)), 'window', coalesce(v_window, '[]'));
end $$;

-- What must be known before a message is answered: was it sent before, and does its author have a list open?
create or replace function exchange_state(p_scope bytea, p_exchange jsonb) returns json
language plpgsql stable set enable_seqscan = off as $$
begin
    return (
        select json_build_object(
            'shared', coalesce(s.shared, (select shared from tombstones where digest = p_scope), false),
            'conflicts', m.seq is not null
                and (m.thread_id, m.role, m.content) is distinct from (t.id, 'user', p_exchange->>'content'),
            'answer', (select content from messages
                       where scope_id = s.id and id = p_exchange->>'answer_id' and m.seq is not null),
            'offer', (select offer from offers
                      where thread_id = t.id and author = coalesce(p_exchange->>'author', '') and expires_at > now()))
        from (select) one
        left join (select * from scopes where digest = p_scope limit 1) s on true
        left join threads t on t.scope_id = s.id and t.name = p_exchange->>'thread'
        left join messages m on m.scope_id = s.id and m.id = p_exchange->>'id');
end $$;

-- All that a recall or a reply reads, in one statement and so from one moment. The snapshot is null when the
-- caller's cached one is current.
create or replace function recall(
    p_scope bytea, p_also jsonb, p_thread text, p_known_version bigint, p_query jsonb, p_vector text, p_exchange jsonb
) returns json language plpgsql stable set enable_seqscan = off as $$
declare
    s scopes;
    v_window bigint[] := '{}';
    v_also bigint[] := '{}';
    v_also_profiles json := '[]';
    v_snapshot json;
    v_exchange json;
begin
    select * into s from scopes where digest = p_scope;
    if p_thread is not null then
        v_window := window_seqs(s.id, (select id from threads where scope_id = s.id and name = p_thread));
    end if;
    if p_also <> '[]' then
        select coalesce(array_agg(id order by n), '{}'), coalesce(json_agg(profile(id, true) order by n), '[]')
        into v_also, v_also_profiles
        from jsonb_array_elements_text(p_also) with ordinality also (hex, n)
        join scopes on digest = decode(hex, 'hex');
    end if;
    if (s.version = p_known_version) is not true then
        v_snapshot := snapshot(s, v_window);
    end if;
    if p_exchange is not null then
        v_exchange := exchange_state(p_scope, p_exchange);
    end if;
    return json_build_object(
        'snapshot', v_snapshot, 'also', v_also_profiles, 'exchange', v_exchange,
        'found', search(s.id, v_also, v_window, p_query, p_vector));
end $$;

create or replace function close_offer(p_scope bytea, p_thread text, p_author text) returns void
language plpgsql set enable_seqscan = off as $$
begin
    delete from offers o using threads t, scopes s
    where s.digest = p_scope and t.scope_id = s.id and t.name = p_thread and o.thread_id = t.id
      and o.author = coalesce(p_author, '');
end $$;

-- Messages that are never recalled can still be in a window, so whoever forgets must be able to find them. These are
-- the newest that hold one of the patterns, for the caller to match properly.
create or replace function unlearned_messages(p_scope bytea, p_patterns jsonb) returns json
language plpgsql stable set enable_seqscan = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
    v_patterns text[] := array(select jsonb_array_elements_text(p_patterns));
begin
    return (
        select coalesce(json_agg(held), '[]') from (
            select id, role, author, created_at, left(content, 24000) as text
            from (select * from messages where scope_id = v_scope_id order by seq desc limit 5000) newest
            where not learn and not command and not forgotten
              and lower(regexp_replace(normalize(left(content, 24000), nfkd), '[\u0300-\u036f]', '', 'g'))
                  like any(v_patterns)
            limit 100
        ) held);
end $$;
