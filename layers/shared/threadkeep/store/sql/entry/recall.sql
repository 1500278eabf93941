-- All that a recall or a reply reads, in one statement and so from one moment. The snapshot is null when the
-- caller's cached one is current.
create or replace function recall(
    p_scope bytea, p_also jsonb, p_thread text, p_known_version bigint, p_query jsonb, p_vector text,
    p_dimensions integer, p_exchange jsonb
) returns json language plpgsql stable set enable_seqscan = off as $$
declare
    s scopes;
    v_thread_id bigint;
    v_window bigint[] := '{}';
    v_also bigint[] := '{}';
    v_also_profiles json := '[]';
    v_snapshot json;
    v_exchange json;
    v_share integer;
    v_shown_chars jsonb;
    v_unlearned json;
    v_last_time tstzrange;
begin
    select * into s from scopes where digest = p_scope;
    if p_thread is not null then
        v_thread_id := (select id from threads where scope_id = s.id and name = p_thread);
        v_window := window_seqs(s.id, v_thread_id);
    end if;
    if v_window <> '{}' and p_query ? 'window' then
        select * into v_share, v_shown_chars, v_unlearned from window_cuts(s.id, v_window, p_query->'window');
    end if;
    -- The notes in a personal scope's profile must not keep the others from being candidates.
    p_query := p_query || jsonb_build_object(
        'dimensions', p_dimensions, 'thread_id', v_thread_id, 'shown_chars', v_shown_chars,
        'notes_in_profile', case when not s.shared then {{limits.PROFILE_ENTRIES}} end);
    if p_query ? 'last_time_before' then
        v_last_time := since_last_conversation(s.id, (p_query->>'last_time_before')::timestamptz);
        p_query := p_query || jsonb_build_object('times', coalesce(multirange(v_last_time), '{}')::text);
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
        'searched_beyond', v_share, 'unlearned', v_unlearned,
        'last_time', date_part('epoch', lower(v_last_time)),
        'found', search(s.id, v_also, v_window, p_query, p_vector));
end $$;
