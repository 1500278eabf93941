-- Finds what to forget. That is more than recall finds: also unlearned and hidden messages, commands and earlier
-- versions.

-- The `holders` that a `TermSearch` of search/holders.py asks for, each with those of its terms that it contains, and
-- the `common` terms. Null while some of the scope's messages have neither passages nor terms.
create or replace function term_holders(p_scope bytea, p_search jsonb) returns json
language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
    v_terms integer[] := array(select jsonb_array_elements_text(p_search->'terms')::integer);
    v_seqs bigint[];
    v_rare_holders bigint[];
    v_common integer[] := '{}';
begin
    if exists (select from messages where scope_id = v_scope_id and terms is null and (forgotten or not learn)) then
        return null;
    end if;
    v_seqs := holders_of_wordings(v_scope_id, v_terms, p_search->'wordings', (p_search->>'limit')::integer);
    if p_search->>'rarity' is not null then
        select * into v_rare_holders, v_common from holders_of_rare_terms(v_scope_id, v_terms, p_search->'rarity', v_seqs);
    end if;
    return (
        select json_build_object('common', v_common, 'holders', coalesce(json_agg(json_build_array(
            seq, said.id, said.kind, said.hidden, said.waiting,
            array(select distinct term from unnest(terms) term where term = any(v_terms))) order by seq desc), '[]'))
        from (select distinct unnest(v_seqs || v_rare_holders)) holder (seq), terms_of(v_scope_id, holder.seq), lateral (
            select id, case when command then 'command' else role end as kind, forgotten and not withdrawn as hidden,
                   exists (select from backlog where scope_id = v_scope_id and seq = holder.seq offset 0) as waiting
            from messages where scope_id = v_scope_id and seq = holder.seq
            union all
            select id::text collate "C", kind, false, false from memories where scope_id = v_scope_id and seq = holder.seq
            limit 1
        ) said
        where terms && v_terms);
end $$;

-- The number of the scope's newest message or memory.
create or replace function last_seq_of(p_scope bytea) returns bigint
language plpgsql stable set enable_seqscan = off as $$
begin
    return coalesce((select last_seq from scopes where digest = p_scope), 0);
end $$;

-- Reads the messages and memories with these numbers.
create or replace function read_said(p_scope bytea, p_seqs jsonb) returns json
language plpgsql stable set enable_seqscan = off as $$
begin
    return texts_by_seq(
        (select id from scopes where digest = p_scope), array(select jsonb_array_elements_text(p_seqs)::bigint));
end $$;

-- What these ids stand for, and which messages would go with them. A current memory brings its earlier versions.
create or replace function read_picked(p_scope bytea, p_memories jsonb, p_messages jsonb, p_command_id text)
returns json
language plpgsql stable set enable_seqscan = off as $$
declare
    s scopes := (select scopes from scopes where digest = p_scope);
    v_messages bigint[] := array(
        select seq from jsonb_array_elements_text(p_messages) wanted,
             lateral (select seq from messages where scope_id = s.id and id = wanted limit 1) m);
    v_memories bigint[];
    v_current bigint[];
    v_versions bigint[];
    v_going bigint[];
begin
    select coalesce(array_agg(seq), '{}'), coalesce(array_agg(seq) filter (where not replaced), '{}')
    into v_memories, v_current
    from jsonb_array_elements_text(p_memories) wanted,
         lateral (select * from memories where id = wanted::uuid limit 1) m
    where m.scope_id = s.id;
    v_versions := v_memories || array(select unnest(versions_of(s.id, v_current)) except select unnest(v_memories));
    v_going := v_messages || sources_of(s.id, v_versions)
        || array(select seq from messages where scope_id = s.id and id = p_command_id);
    return json_build_object(
        'count', cardinality(v_memories) + cardinality(v_messages),
        'memories', texts_by_seq(s.id, v_versions), 'messages', texts_by_seq(s.id, v_messages),
        'going', v_going || answers_to(s.id, v_going), 'scope_size', coalesce(s.message_count, 0),
        'last_seq', coalesce(s.last_seq, 0), 'memories_version', coalesce(s.memories_version, 0));
end $$;

-- Some of the messages that a forget could not find yet, of one scope or of any: [scope_id, seq, content].
create or replace function messages_without_terms(p_scope bytea) returns json
language plpgsql stable set enable_seqscan = off as $$
declare
    v_scope_id bigint := (select id from scopes where digest = p_scope);
begin
    return (
        select coalesce(json_agg(json_build_array(scope_id, seq, content)), '[]') from (
            select scope_id, seq, content, sum(octet_length(content)) over (rows unbounded preceding) as bytes
            from messages
            where terms is null and (forgotten or not learn)
              and scope_id between coalesce(v_scope_id, 0) and coalesce(v_scope_id, 9223372036854775807)
            limit 2000
        ) batch where bytes < 2000000);
end $$;

-- Stores the search terms of messages that had none. Rows that a writer holds are skipped, not awaited: this takes no
-- scope's lock and must not deadlock.
create or replace function store_terms(p_rows jsonb) returns void
language plpgsql set enable_seqscan = off as $$
declare
    r record;
begin
    for r in select * from jsonb_to_recordset(p_rows) given (scope_id bigint, seq bigint, terms integer[]) loop
        perform from messages where scope_id = r.scope_id and seq = r.seq and terms is null for no key update skip locked;
        if found then
            update messages set terms = r.terms where scope_id = r.scope_id and seq = r.seq;
        end if;
    end loop;
end $$;
