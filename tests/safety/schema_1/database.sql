SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA threadkeep;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;
COMMENT ON EXTENSION vector IS 'vector data type and ivfflat and hnsw access methods';
CREATE TYPE threadkeep.backlog_state AS ENUM (
    'waiting',
    'due',
    'held',
    'failed'
);
CREATE FUNCTION threadkeep.add_embedding_model(p_embedding text, p_dimensions integer, p_note_cutoff double precision, p_deviation double precision) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE threadkeep.messages (
    scope_id bigint NOT NULL,
    seq bigint NOT NULL,
    thread_id bigint NOT NULL,
    place bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    learn boolean NOT NULL,
    command boolean DEFAULT false NOT NULL,
    forgotten boolean DEFAULT false NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    author text,
    timezone text,
    content text NOT NULL,
    CONSTRAINT messages_role_check CHECK ((role = ANY (ARRAY['user'::text, 'assistant'::text])))
);
ALTER TABLE ONLY threadkeep.messages ALTER COLUMN id SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.messages ALTER COLUMN author SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.messages ALTER COLUMN timezone SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.messages ALTER COLUMN content SET STATISTICS 0;
CREATE FUNCTION threadkeep.answered_by(m threadkeep.messages) RETURNS json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.answers_to(p_scope_id bigint, p_seqs bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    SET enable_sort TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.append_turn(p_scope jsonb, p_turn jsonb, p_known_version bigint) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.applied_migrations() RETURNS json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE TABLE threadkeep.scopes (
    id bigint NOT NULL,
    digest bytea,
    tenant text,
    name text COLLATE pg_catalog."C",
    shared boolean DEFAULT false NOT NULL,
    learn boolean,
    version bigint DEFAULT 0 NOT NULL,
    previous_version bigint DEFAULT 0 NOT NULL,
    memories_version bigint DEFAULT 0 NOT NULL,
    forgot_version bigint DEFAULT 0 NOT NULL,
    last_seq bigint DEFAULT 0 NOT NULL,
    last_place bigint DEFAULT 0 NOT NULL,
    message_count bigint DEFAULT 0 NOT NULL,
    extracting_until timestamp with time zone,
    last_failure jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    passage_count integer DEFAULT 0 NOT NULL,
    embedding_until timestamp with time zone
)
WITH (fillfactor='70');
ALTER TABLE ONLY threadkeep.scopes ALTER COLUMN name SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.scopes ALTER COLUMN last_failure SET STATISTICS 0;
CREATE FUNCTION threadkeep.await_answers(s threadkeep.scopes, p_seqs bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.backlog_health(p_quiet_seconds double precision, p_embedding text) RETURNS json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.begin_attempt(p_scope bytea, p_thread text, p_request text, p_new_id text, p_retry boolean, p_look_back integer) RETURNS json
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.blend(p_spots bigint[], p_model smallint, p_with public.halfvec) RETURNS public.halfvec
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.buried_since(p_digest bytea, p_at timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.bury(p_digests bytea[], p_at timestamp with time zone) RETURNS void
    LANGUAGE sql
    AS $$$$;
CREATE FUNCTION threadkeep.candidates(p_scope_ids bigint[], p_window bigint[], p_query jsonb, p_model smallint, p_vector anyelement) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.chat_message_versions(p_scope bytea, p_id text) RETURNS json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.claim_batch(p_scope_id bigint, p_messages integer, p_chars integer, p_lease_seconds double precision) RETURNS json
    LANGUAGE plpgsql
    SET lock_timeout TO '10s'
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.claim_chat_event(p_key bytea, p_scope bytea, p_conversation bytea, p_thread text, p_sender bytea, p_hourly integer, p_daily integer, p_lease text, p_lease_seconds integer, p_accepted_at timestamp with time zone) RETURNS json
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.claim_unembedded(p_scope_id bigint, p_embedding text, p_memories_only boolean, p_limit integer, p_lease double precision) RETURNS json
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.clear_erased(p_scope_id bigint) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.close_offer(p_scope bytea, p_thread text, p_author text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.commit_batch(p_claim jsonb, p_facts jsonb) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.configure_scope(p_scope jsonb, p_shared boolean, p_learn boolean, p_at timestamp with time zone) RETURNS json
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.count_unembedded(p_scope_ids bigint[], p_embedding text) RETURNS bigint
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.create_key(p_id text, p_digest bytea, p_key jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.delete_messages(s threadkeep.scopes, p_seqs bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.deleted_since(s threadkeep.scopes, p_id text, p_at timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.drawn_from(p_spots bigint[], p_terms integer[]) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.drop_memories(p_scope_id bigint, p_seqs bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.drop_messages(p_scope_id bigint, p_seqs bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.drop_passages(p_scope_id bigint, p_seqs bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.erase_chat_events() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.erase_scope(p_scope jsonb, p_at timestamp with time zone) RETURNS json
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.exchange_state(p_scope bytea, p_exchange jsonb) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.expire_oldest(p_days double precision) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.export_records(p_tenant text, p_name text, p_prefix text, p_after jsonb, p_limit integer, p_bytes integer) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_sort TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.fail_batch(p_claim jsonb, p_reason text, p_blame_input boolean) RETURNS double precision
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.find_key(p_digest bytea) RETURNS json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.find_memory(p_tenant text, p_id text) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.finish_chat_event(p_key bytea) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.first_pass(p_scope_ids bigint[], p_skip bigint[], p_query jsonb, p_terms integer[], p_all_notes boolean, p_model smallint, p_vector anyelement, p_context anyelement, OUT spots bigint[], OUT best bigint[], OUT statistics json) RETURNS record
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_nestloop TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.flush(p_scope bytea, p_imported boolean) RETURNS json
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.forget(p_scope bytea, p_memories jsonb, p_messages jsonb, p_at timestamp with time zone) RETURNS json
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.held_history(p_scope bytea, p_assistant_chars integer) RETURNS json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.hide_awaited_answer(s threadkeep.scopes, p_thread text, p_first bigint, p_count integer) RETURNS void
    LANGUAGE plpgsql
    SET enable_sort TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.hide_messages(p_scope_id bigint, p_seqs bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.hide_versions(s threadkeep.scopes, p_seqs bigint[], p_at timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.import_memory(s threadkeep.scopes, p_memory jsonb, p_since timestamp with time zone) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.import_records(p_scope jsonb, p_settings jsonb, p_removals jsonb, p_turns jsonb, p_memories jsonb, p_exported_at timestamp with time zone, p_at timestamp with time zone) RETURNS json
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.import_removals(s threadkeep.scopes, p_records jsonb) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.import_settings(s threadkeep.scopes, p_record jsonb) RETURNS threadkeep.scopes
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.import_turn(s threadkeep.scopes, p_turn jsonb, p_since timestamp with time zone) RETURNS jsonb
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.imported_memory(p_scope_id bigint, p_id uuid) RETURNS bigint
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.index_key(p_vector public.halfvec) RETURNS public.halfvec
    LANGUAGE sql IMMUTABLE
    RETURN (public.subvector((p_vector OPERATOR(public.||) (array_fill(0, '{512}'::integer[]))::public.halfvec), 1, 512))::public.halfvec(512);
CREATE TABLE threadkeep.memories (
    scope_id bigint NOT NULL,
    seq bigint NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    kind text NOT NULL,
    text text NOT NULL,
    fingerprint bytea NOT NULL,
    passages jsonb NOT NULL,
    author text,
    pinned boolean DEFAULT false NOT NULL,
    standalone boolean DEFAULT false NOT NULL,
    replaced boolean DEFAULT false NOT NULL,
    replaced_by bigint,
    created_at timestamp with time zone NOT NULL,
    stated_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    CONSTRAINT memories_kind_check CHECK ((kind = ANY (ARRAY['fact'::text, 'note'::text])))
);
ALTER TABLE ONLY threadkeep.memories ALTER COLUMN text SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.memories ALTER COLUMN passages SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.memories ALTER COLUMN author SET STATISTICS 0;
CREATE FUNCTION threadkeep.index_memory(m threadkeep.memories) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.index_passages(p_scope_id bigint, p_rows jsonb) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.indexed_matches(p_scope_ids bigint[], p_terms integer[], p_times tstzmultirange, OUT spots bigint[], OUT common bigint) RETURNS record
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_indexscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.indexed_nearest(p_scope_ids bigint[], p_indexed bigint, p_model smallint, p_vector public.halfvec, p_wanted integer) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.is_within_limit(p_sender bytea, p_hourly integer, p_daily integer) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE TABLE threadkeep.api_keys (
    id text NOT NULL COLLATE pg_catalog."C",
    digest bytea NOT NULL,
    name text,
    tenant text NOT NULL,
    read_only boolean NOT NULL,
    scope text,
    prefix text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone
);
ALTER TABLE ONLY threadkeep.api_keys ALTER COLUMN id SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.api_keys ALTER COLUMN name SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.api_keys ALTER COLUMN scope SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.api_keys ALTER COLUMN prefix SET STATISTICS 0;
CREATE FUNCTION threadkeep.key_json(k threadkeep.api_keys) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$$$;
CREATE TABLE threadkeep.passages (
    spot bigint NOT NULL,
    scope_id bigint NOT NULL,
    seq bigint NOT NULL,
    said_at timestamp with time zone NOT NULL,
    start integer NOT NULL,
    speaker integer DEFAULT 0 NOT NULL,
    length smallint NOT NULL,
    traits smallint NOT NULL,
    model smallint DEFAULT 0 NOT NULL,
    indexed boolean NOT NULL,
    terms integer[] NOT NULL,
    embedding public.halfvec
)
WITH (autovacuum_vacuum_scale_factor='0.05');
ALTER TABLE ONLY threadkeep.passages ALTER COLUMN embedding SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.passages ALTER COLUMN embedding SET STORAGE MAIN;
CREATE FUNCTION threadkeep.likeness(a threadkeep.passages, b threadkeep.passages) RETURNS real
    LANGUAGE sql IMMUTABLE
    AS $$$$;
CREATE FUNCTION threadkeep.link_chat_alias(p_alias bytea, p_scope bytea) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.list_keys(p_tenant text, p_after text, p_limit integer) RETURNS json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.list_memories(p_scope bytea, p_all boolean, p_before bigint, p_limit integer) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.list_messages(p_scope bytea, p_thread text, p_place bigint, p_seq bigint, p_limit integer) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.list_scopes(p_tenant text, p_name text, p_prefix text, p_after text, p_limit integer) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.list_threads(p_scope bytea, p_after text, p_limit integer) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.lock_scope(p_digest bytea) RETURNS threadkeep.scopes
    LANGUAGE plpgsql
    SET lock_timeout TO '10s'
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.mark_chat_posted(p_key bytea, p_posted integer) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.memories_changed(p_scope_id bigint) RETURNS void
    LANGUAGE sql
    AS $$$$;
CREATE FUNCTION threadkeep.memory_json(m threadkeep.memories) RETURNS json
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.message_hash(p_id text) RETURNS bytea
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.message_json(m threadkeep.messages, p_thread text, p_content text) RETURNS json
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.microseconds(p_at timestamp with time zone) RETURNS bigint
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.model_id(p_embedding text) RETURNS smallint
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.names_in(p_query jsonb) RETURNS integer[]
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.next_seq(p_scope_id bigint) RETURNS bigint
    LANGUAGE sql
    AS $$$$;
CREATE FUNCTION threadkeep.not_embedded_with(p_model smallint) RETURNS SETOF threadkeep.passages
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.open_offer(p_thread_id bigint, p_turn jsonb) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.open_scope(p_scope jsonb, p_accepted_at timestamp with time zone) RETURNS threadkeep.scopes
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.passages_of(p_scope_id bigint, p_seqs bigint[]) RETURNS SETOF threadkeep.passages
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.pending_purges() RETURNS json
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.profile(p_scope_id bigint, p_pinned_only boolean) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_sort TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.question_before(p_scope_id bigint, p_seq bigint) RETURNS bigint[]
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.read_key_seal() RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.recall(p_scope bytea, p_also jsonb, p_thread text, p_known_version bigint, p_query jsonb, p_vector text, p_exchange jsonb) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.record_deleted_messages() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.record_failure(p_scope_id bigint, p_step text, p_reason text) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.record_forgotten_memory() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.record_removal(p_scope_id bigint, p_kind text, p_hash bytea, p_created_at timestamp with time zone, p_at timestamp with time zone) RETURNS void
    LANGUAGE sql
    AS $$$$;
CREATE FUNCTION threadkeep.redate_memory(m threadkeep.memories) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.refuse(p_status integer, p_message text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.related_memories(p_scope_id bigint, p_seqs bigint[]) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_mergejoin TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.release_chat_event(p_key bytea, p_lease text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.release_claim(p_claim jsonb) RETURNS void
    LANGUAGE sql
    AS $$$$;
CREATE FUNCTION threadkeep.release_overflow(p_scope_id bigint, p_thread_id bigint) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.release_unembedded(p_scope_id bigint, p_embedding text) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.removed_since(p_scope_id bigint, p_kind text, p_hash bytea, p_at timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.rename_scope(p_scope bytea, p_to jsonb) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.require_purge(s threadkeep.scopes) RETURNS bigint
    LANGUAGE sql
    AS $$$$;
CREATE FUNCTION threadkeep.revoke_key(p_id text) RETURNS bytea
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.said_in(p_scope_id bigint, p_seq bigint) RETURNS TABLE(id text, author text, text text, created_at timestamp with time zone, traits integer, lapsed boolean)
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.save_chat_posts(p_key bytea, p_scope bytea, p_posts jsonb, p_written_from timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.save_note(p_scope jsonb, p_note jsonb, p_turn jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.scope_json(s threadkeep.scopes) RETURNS json
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.scope_records(s threadkeep.scopes, p_removal bigint, p_message bigint, p_memory bigint, p_limit integer) RETURNS TABLE(after json, record json)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.scope_with_alias(p_alias bytea) RETURNS text
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.scopes_behind(p_extraction boolean, p_embedding text, p_limit integer) RETURNS json
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.scopes_of(p_tenant text, p_name text, p_prefix text) RETURNS SETOF threadkeep.scopes
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.scopes_with_unembedded(p_embedding text) RETURNS SETOF bigint
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.search(p_scope_id bigint, p_also bigint[], p_window bigint[], p_query jsonb, p_vector text) RETURNS json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.settle_purges(p_purges jsonb) RETURNS json
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.similarity(p threadkeep.passages, p_model smallint, p_vector text) RETURNS real
    LANGUAGE sql IMMUTABLE
    AS $$$$;
CREATE FUNCTION threadkeep.similarity(p threadkeep.passages, p_model smallint, p_vector public.halfvec) RETURNS real
    LANGUAGE sql IMMUTABLE
    AS $$$$;
CREATE FUNCTION threadkeep.small_scope_size() RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$$$;
CREATE FUNCTION threadkeep.snapshot(s threadkeep.scopes, p_window bigint[]) RETURNS json
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.speaker_of(p_author text) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$$$;
CREATE FUNCTION threadkeep.stands_alone(p_model smallint, p_vector public.halfvec) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.status(p_tenant text, p_name text, p_prefix text, p_embedding text) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.store_embeddings(p_scope_id bigint, p_embedding text, p_spots jsonb, p_vectors jsonb) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.store_fact(s threadkeep.scopes, p_fact jsonb) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.store_turn(s threadkeep.scopes, p_turn jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.sweep(p_quiet_seconds double precision, p_embedding text) RETURNS json
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.sweep_chat() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.term_hits(p_has integer[], p_asked integer[]) RETURNS TABLE(hits bigint)
    LANGUAGE sql IMMUTABLE
    AS $$$$;
CREATE FUNCTION threadkeep.tombstone_for(p_scope bytea, p_kind text, p_id text) RETURNS bytea
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.unlearned_messages(p_scope bytea, p_patterns jsonb) RETURNS json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.update_memory(p_scope bytea, p_id text, p_correction jsonb, p_pinned boolean, p_at timestamp with time zone) RETURNS json
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.vacuum_is_behind() RETURNS boolean
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.versions_of(p_scope_id bigint, p_seqs bigint[]) RETURNS bigint[]
    LANGUAGE sql STABLE
    AS $$$$;
CREATE FUNCTION threadkeep.warn_chat_sender(p_key bytea, p_sender bytea) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.window_seqs(p_scope_id bigint, p_thread_id bigint) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    SET enable_sort TO 'off'
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE FUNCTION threadkeep.window_size(p_scope_id bigint, p_thread_id bigint) RETURNS integer
    LANGUAGE plpgsql STABLE
    SET search_path TO 'threadkeep', 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET jit TO 'off'
    AS $$$$;
CREATE TABLE threadkeep.attempts (
    scope_id bigint NOT NULL,
    request text NOT NULL COLLATE pg_catalog."C",
    message_id text NOT NULL,
    made_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY threadkeep.attempts ALTER COLUMN request SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.attempts ALTER COLUMN message_id SET STATISTICS 0;
CREATE TABLE threadkeep.backlog (
    scope_id bigint NOT NULL,
    seq bigint NOT NULL,
    thread_id bigint NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    state threadkeep.backlog_state NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    done_chars integer DEFAULT 0 NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05');
CREATE TABLE threadkeep.cache_purges (
    digest bytea NOT NULL,
    version bigint NOT NULL
);
CREATE TABLE threadkeep.chat_aliases (
    digest bytea NOT NULL,
    scope_id bigint NOT NULL
);
CREATE TABLE threadkeep.chat_events (
    key bytea NOT NULL,
    scope bytea,
    conversation bytea,
    sender bytea,
    admitted boolean DEFAULT false NOT NULL,
    warned boolean DEFAULT false NOT NULL,
    lease text,
    leased_until timestamp with time zone,
    posts jsonb,
    posted integer DEFAULT 0 NOT NULL,
    done boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY threadkeep.chat_events ALTER COLUMN lease SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.chat_events ALTER COLUMN posts SET STATISTICS 0;
CREATE TABLE threadkeep.embedding_models (
    id smallint NOT NULL,
    label text NOT NULL,
    dimensions integer NOT NULL,
    note_cutoff real NOT NULL,
    deviation real NOT NULL
);
ALTER TABLE ONLY threadkeep.embedding_models ALTER COLUMN label SET STATISTICS 0;
ALTER TABLE threadkeep.embedding_models ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME threadkeep.embedding_models_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE threadkeep.key_seal (
    only_row boolean DEFAULT true NOT NULL,
    seal text DEFAULT gen_random_uuid() NOT NULL,
    CONSTRAINT key_seal_only_row_check CHECK (only_row)
);
ALTER TABLE ONLY threadkeep.key_seal ALTER COLUMN seal SET STATISTICS 0;
CREATE TABLE threadkeep.memory_origins (
    scope_id bigint NOT NULL,
    id uuid NOT NULL,
    memory_seq bigint NOT NULL,
    replaced_by uuid
);
CREATE TABLE threadkeep.memory_sources (
    scope_id bigint NOT NULL,
    memory_seq bigint NOT NULL,
    message_seq bigint NOT NULL,
    quote text
);
ALTER TABLE ONLY threadkeep.memory_sources ALTER COLUMN quote SET STATISTICS 0;
CREATE SEQUENCE threadkeep.memory_spots
    START WITH -1
    INCREMENT BY -1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE threadkeep.migrations (
    number integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE threadkeep.offers (
    thread_id bigint NOT NULL,
    author text NOT NULL,
    offer jsonb NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
ALTER TABLE ONLY threadkeep.offers ALTER COLUMN author SET STATISTICS 0;
ALTER TABLE ONLY threadkeep.offers ALTER COLUMN offer SET STATISTICS 0;
CREATE TABLE threadkeep.removals (
    scope_id bigint NOT NULL,
    id bigint NOT NULL,
    kind text NOT NULL,
    hash bytea NOT NULL,
    created_at timestamp with time zone NOT NULL,
    removed_at timestamp with time zone NOT NULL,
    CONSTRAINT removals_kind_check CHECK ((kind = ANY (ARRAY['message'::text, 'memory'::text])))
);
ALTER TABLE threadkeep.removals ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME threadkeep.removals_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE threadkeep.scopes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME threadkeep.scopes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE threadkeep.threads (
    id bigint NOT NULL,
    scope_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    last_stored_at timestamp with time zone DEFAULT now() NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    retry_at timestamp with time zone,
    passage_count integer DEFAULT 0 NOT NULL
)
WITH (fillfactor='70');
ALTER TABLE ONLY threadkeep.threads ALTER COLUMN name SET STATISTICS 0;
ALTER TABLE threadkeep.threads ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME threadkeep.threads_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE threadkeep.tombstones (
    digest bytea NOT NULL,
    buried_at timestamp with time zone NOT NULL,
    shared boolean DEFAULT false NOT NULL,
    learn boolean
);
INSERT INTO threadkeep.api_keys VALUES ('173b35b331d1', '\x36e3f6391863a41e1484d5ba9a6a3ba1b40a9e73be81e8efa7acb8805499c1c2', 'test data', 'acme', false, NULL, 'user:', '2027-01-02 10:32:29.840134+00', NULL);
INSERT INTO threadkeep.api_keys VALUES ('2e7fd0d24cab', '\xce007642e8c8cf8699d5a0aa4ae21a4a2b8dbdb5a6bc91ee566fac934a7a4aa3', NULL, 'default', false, NULL, NULL, '2027-01-02 10:32:29.851932+00', '2027-01-02 10:32:29.853326+00');
INSERT INTO threadkeep.backlog VALUES (1, 12, 3, '2027-01-02 10:32:29.805098+00', 'waiting', 0, 0);
INSERT INTO threadkeep.backlog VALUES (1, 13, 3, '2027-01-02 10:32:29.805098+00', 'waiting', 0, 0);
INSERT INTO threadkeep.cache_purges VALUES ('\x5d167445879a6798287730869ad90bc89d1e4a9cb785a1c0f4b7b0429671a500', 1798885949528484);
INSERT INTO threadkeep.cache_purges VALUES ('\x9a2e39247c5f8e1c555b041f22dd755482d86fe86c82c03942b79a6573fad79d', 1798885949812261);
INSERT INTO threadkeep.cache_purges VALUES ('\x258d52734ce0018ce5986f33f5803fbb161fbfff194a2394737a0665b57ca87e', 1798885949832906);
INSERT INTO threadkeep.embedding_models OVERRIDING SYSTEM VALUE VALUES (1, 'local@16', 16, 0, 0.25481543);
INSERT INTO threadkeep.key_seal VALUES (true, '7206cd5f-8d35-456d-be38-212201127a32');
INSERT INTO threadkeep.memories VALUES (1, 4, '1419c5e7-1bf5-4b17-bf03-0ceb16817abe', 'fact', 'Lives in Zürich.', '\xab17fbd719ffe5ed7806f9b72bc9a14d', '[{"start": 0, "terms": [-753980241, 566274317], "length": 16, "traits": 0}]', NULL, false, false, false, NULL, '2027-01-02 10:32:29.420212+00', '2027-01-02 10:32:29.420212+00', NULL);
INSERT INTO threadkeep.memories VALUES (1, 2, 'd0562937-efde-4beb-8752-9235210d18fb', 'fact', 'Lives in Porto.', '\x0716c18bb5fcc98d7b6bac8170987830', '[{"start": 0, "terms": [-753980241, 496929922], "length": 15, "traits": 32}]', NULL, false, false, true, 4, '2027-01-02 10:32:28.437921+00', '2027-01-02 10:32:28.437921+00', NULL);
INSERT INTO threadkeep.memories VALUES (1, 6, 'eb182718-bf48-49ba-bc84-f15b6c1a86d3', 'fact', 'Is allergic to peanuts.', '\xcc292c739056da07184865f8d40facbb', '[{"start": 0, "terms": [1604012527, -1346299259], "length": 23, "traits": 4}]', NULL, true, false, false, NULL, '2027-01-02 10:32:29.457647+00', '2027-01-02 10:32:29.457647+00', NULL);
INSERT INTO threadkeep.memories VALUES (1, 11, '62fa2d10-ec3c-4cae-abd6-c362bf70c334', 'note', 'my sister is called 美咲.', '\xe6b37e5a75fe3529a420a176ab409415', '[{"start": 0, "terms": [-1532654596, 1284386622, 1371788695, -1549127130, -1234112159], "length": 23, "traits": 1}]', NULL, false, false, false, NULL, '2027-01-02 10:32:29.783741+00', '2027-01-02 10:32:29.783741+00', NULL);
INSERT INTO threadkeep.memories VALUES (2, 1, 'c5b88615-f748-45e6-ae4e-6a815ea0b858', 'note', 'Staging is read-only on Fridays.', '\x5ef8617dc0d5ab868cd30e74a01bb5a3', '[{"start": 0, "terms": [1115460457, 408371559, 2104369972, 817018432], "length": 32, "traits": 32}]', 'kim', false, true, false, NULL, '2027-01-02 10:32:29.815076+00', '2027-01-02 10:32:29.815076+00', NULL);
INSERT INTO threadkeep.memories VALUES (4, 1, 'f6d7a625-6c4c-4c97-8272-950d1fb430fe', 'note', 'Prefers invoices by post.', '\x0678b02a185ba3f548e1b139bc1273f3', '[{"start": 0, "terms": [1607540892, 1432397132, -628462451], "length": 25, "traits": 4}]', NULL, false, true, false, NULL, '2027-01-02 10:32:29.841316+00', '2027-01-02 10:32:29.841316+00', NULL);
INSERT INTO threadkeep.memory_sources VALUES (1, 2, 1, 'I live in Porto.');
INSERT INTO threadkeep.memory_sources VALUES (1, 4, 3, 'I moved to Zürich.');
INSERT INTO threadkeep.memory_sources VALUES (1, 6, 5, 'Peanuts make me ill.');
INSERT INTO threadkeep.memory_sources VALUES (1, 11, 9, 'my sister is called 美咲.');
INSERT INTO threadkeep.messages VALUES (1, 1, 1, 1798885948437921, '2027-01-02 10:32:28.437921+00', true, false, false, 'hzsnfmtyivm4fx47uggd', 'user', NULL, NULL, 'I live in Porto.');
INSERT INTO threadkeep.messages VALUES (1, 3, 1, 1798885949420212, '2027-01-02 10:32:29.420212+00', true, false, false, 'nnxepbg2xqttrjyoepul', 'user', NULL, NULL, 'I moved to Zürich.');
INSERT INTO threadkeep.messages VALUES (1, 5, 2, 1798885949457647, '2027-01-02 10:32:29.457647+00', true, false, false, 'rr6bacxa57brtsqkwel2', 'user', NULL, NULL, 'Peanuts make me ill.');
INSERT INTO threadkeep.messages VALUES (1, 7, 2, 1798885949489838, '2027-01-02 10:32:29.489838+00', true, false, true, 't6bkcx2mja3kgrkensgl', 'user', NULL, NULL, 'I smoke.');
INSERT INTO threadkeep.messages VALUES (1, 9, 1, 1798885949783741, '2027-01-02 10:32:29.783741+00', false, true, false, '5ir65rxrkvdpeyxvbavs', 'user', NULL, NULL, 'Remember that my sister is called 美咲.');
INSERT INTO threadkeep.messages VALUES (1, 10, 1, 1798885949783741, '2027-01-02 10:32:29.783741+00', false, true, false, '0195705edb968a36360033aa72a68040', 'assistant', NULL, NULL, 'Noted.');
INSERT INTO threadkeep.messages VALUES (1, 12, 3, 1798885949804344, '2027-01-02 10:32:29.804344+00', true, false, false, '3zdi2x4uhsickwssvwrg', 'user', 'kim', NULL, 'My bicycle is green.');
INSERT INTO threadkeep.messages VALUES (1, 13, 3, 1798885949804344, '2027-01-02 10:32:29.804344+00', true, false, false, 'z4alnxcg6fvkebfb6t6x', 'assistant', NULL, NULL, 'A fine colour.');
INSERT INTO threadkeep.messages VALUES (2, 2, 4, 1798885949824553, '2027-01-02 10:32:29.824553+00', false, false, false, 'kxlbj6hxpngzlh3sg7ti', 'user', NULL, NULL, 'Good morning, all.');
INSERT INTO threadkeep.migrations VALUES (1, '2027-01-02 10:32:28.158009+00');
INSERT INTO threadkeep.passages VALUES (16777217, 1, 1, '2027-01-02 10:32:28.437921+00', 0, 0, 16, 33, 1, false, '{-753980241,496929922}', '[0.20800781,-0.19677734,0.21044922,0.20739746,0.13354492,0.05419922,-0.17211914,0.10992432,-0.016708374,-0.17028809,0.31958008,-0.64453125,-0.40722656,0.011787415,0.10998535,-0.20812988]');
INSERT INTO threadkeep.passages VALUES (16777218, 1, 3, '2027-01-02 10:32:29.420212+00', 0, 0, 18, 1, 1, false, '{1866348408,566274317}', '[0.4387207,0.1920166,0.48608398,0.1239624,0.5307617,-0.06738281,-0.105773926,0.044708252,-0.050201416,-0.40039062,0.1038208,-0.020629883,-0.13049316,0.0017127991,0.03225708,-0.16601562]');
INSERT INTO threadkeep.passages VALUES (-2, 1, 4, '2027-01-02 10:32:29.420212+00', 0, 0, 16, 1024, 1, false, '{-753980241,566274317}', '[0.12768555,0.27441406,0.2775879,-0.034088135,0.46948242,0.18041992,0.20617676,0.08721924,0.035003662,-0.5522461,0.09234619,-0.29589844,-0.29248047,-0.09100342,-0.111450195,-0.13537598]');
INSERT INTO threadkeep.passages VALUES (33554433, 1, 5, '2027-01-02 10:32:29.457647+00', 0, 0, 20, 1, 1, false, '{-1346299259,-1697876370,-1257562011}', '[-0.13110352,0.0637207,0.23217773,0.3034668,-0.004764557,-0.00012397766,0.29663086,0.45922852,-0.0034542084,0.124572754,-0.2631836,-0.014472961,0.17590332,-0.5878906,0.265625,-0.04067993]');
INSERT INTO threadkeep.passages VALUES (-3, 1, 6, '2027-01-02 10:32:29.457647+00', 0, 0, 23, 1028, 1, false, '{1604012527,-1346299259}', '[0.042938232,0.13500977,0.14660645,0.16772461,-0.0039711,0.11407471,0.5053711,0.42749023,-0.34716797,0.16589355,-0.032592773,0.062561035,-0.121154785,-0.5239258,0.16760254,0.09643555]');
INSERT INTO threadkeep.passages VALUES (-5, 1, 11, '2027-01-02 10:32:29.783741+00', 0, 0, 23, 513, 1, false, '{-1532654596,1284386622,1371788695,-1549127130,-1234112159}', '[-0.012741089,0.17590332,0.25610352,0.088134766,-0.41967773,-0.18774414,0.28710938,-0.36499023,0.24182129,-0.032196045,0.21398926,-0.4152832,0.19543457,-0.3425293,-0.0546875,0.18017578]');
INSERT INTO threadkeep.passages VALUES (-6, 2, 1, '2027-01-02 10:32:29.815076+00', 0, 1441891441, 32, 544, 1, false, '{1115460457,408371559,2104369972,817018432}', '[0.30126953,0.010948181,0.08239746,-0.11199951,0.115234375,0.1517334,-0.41210938,-0.3552246,-0.119628906,0.17199707,-0.08013916,0.3383789,-0.057373047,0.10449219,0.21118164,-0.5776367]');
INSERT INTO threadkeep.passages VALUES (-7, 4, 1, '2027-01-02 10:32:29.841316+00', 0, 0, 25, 516, 1, false, '{1607540892,1432397132,-628462451}', '[-0.29077148,0.4501953,-0.10394287,-0.09454346,-0.55029297,-0.07183838,-0.08093262,0.24780273,0.34692383,0.003955841,-0.10662842,0.34375,-0.21520996,0.04827881,-0.13024902,-0.041656494]');
INSERT INTO threadkeep.passages VALUES (50331649, 1, 12, '2027-01-02 10:32:29.804344+00', 0, 1441891441, 20, 1, 1, false, '{-1732573973,1352330785}', '[0.087524414,0.47216797,0.20324707,-0.10498047,0.20153809,-0.097595215,0.46411133,0.040222168,0.30371094,-0.022338867,-0.097351074,-0.16894531,0.40454102,0.028411865,0.23962402,0.31176758]');
INSERT INTO threadkeep.passages VALUES (50331650, 1, 13, '2027-01-02 10:32:29.804344+00', 0, 0, 14, 128, 1, false, '{1051284626,-430552855}', '[-0.07269287,0.13146973,-0.17321777,-0.19726562,-0.23217773,0.101989746,0.80029297,-0.23986816,-0.105529785,0.05834961,-0.08892822,0.16223145,0.024551392,-0.032318115,-0.24853516,0.18359375]');
INSERT INTO threadkeep.removals OVERRIDING SYSTEM VALUE VALUES (1, 1, 'memory', '\xafb876d03101d39a5ce762e26562f753', '2027-01-02 10:32:29.489838+00', '2027-01-02 10:32:29.527981+00');
INSERT INTO threadkeep.scopes OVERRIDING SYSTEM VALUE VALUES (4, '\x30a60cd23653f35013a6f49ac55b1b12ecd6e1be42ee2b582077207a898bacee', 'acme', 'user:42', false, NULL, 1798885949844500, 0, 1, 0, 1, 0, 0, NULL, NULL, '2027-01-02 10:32:29.844075+00', 1, NULL);
INSERT INTO threadkeep.scopes OVERRIDING SYSTEM VALUE VALUES (1, '\x5d167445879a6798287730869ad90bc89d1e4a9cb785a1c0f4b7b0429671a500', 'default', 'user:42', false, NULL, 1798885949805223, 1798885949795940, 7, 1798885949528484, 13, 1798885949804344, 8, NULL, NULL, '2027-01-02 10:32:28.448826+00', 8, NULL);
INSERT INTO threadkeep.scopes OVERRIDING SYSTEM VALUE VALUES (2, '\x9a2e39247c5f8e1c555b041f22dd755482d86fe86c82c03942b79a6573fad79d', 'default', 'team', true, NULL, 1798885949825360, 1798885949816608, 1, 0, 2, 1798885949824553, 1, NULL, NULL, '2027-01-02 10:32:29.811629+00', 1, NULL);
INSERT INTO threadkeep.threads OVERRIDING SYSTEM VALUE VALUES (2, 1, 'health', '2027-01-02 10:32:29.490503+00', 0, NULL, 2);
INSERT INTO threadkeep.threads OVERRIDING SYSTEM VALUE VALUES (1, 1, 'main', '2027-01-02 10:32:29.795427+00', 0, NULL, 2);
INSERT INTO threadkeep.threads OVERRIDING SYSTEM VALUE VALUES (3, 1, 'waiting', '2027-01-02 10:32:29.805098+00', 0, NULL, 2);
INSERT INTO threadkeep.threads OVERRIDING SYSTEM VALUE VALUES (4, 2, 'main', '2027-01-02 10:32:29.825205+00', 0, NULL, 0);
INSERT INTO threadkeep.tombstones VALUES ('\xcec2916745c8088bb48e011d63a377085d7c79e36e74f497a26ec24ecc729fa6', '2027-01-02 10:32:29.489838+00', false, NULL);
INSERT INTO threadkeep.tombstones VALUES ('\x4f399936063141315f8d9f448e129db337699d094a28d64fffd55b2540b88187', '2027-01-02 10:32:29.527981+00', false, NULL);
INSERT INTO threadkeep.tombstones VALUES ('\x258d52734ce0018ce5986f33f5803fbb161fbfff194a2394737a0665b57ca87e', '2027-01-02 10:32:29.83266+00', false, NULL);
SELECT pg_catalog.setval('threadkeep.embedding_models_id_seq', 1, true);
SELECT pg_catalog.setval('threadkeep.memory_spots', -7, true);
SELECT pg_catalog.setval('threadkeep.removals_id_seq', 1, true);
SELECT pg_catalog.setval('threadkeep.scopes_id_seq', 4, true);
SELECT pg_catalog.setval('threadkeep.threads_id_seq', 5, true);
ALTER TABLE ONLY threadkeep.api_keys
    ADD CONSTRAINT api_keys_digest_key UNIQUE (digest);
ALTER TABLE ONLY threadkeep.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY threadkeep.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (scope_id, request);
ALTER TABLE ONLY threadkeep.backlog
    ADD CONSTRAINT backlog_pkey PRIMARY KEY (scope_id, seq);
ALTER TABLE ONLY threadkeep.cache_purges
    ADD CONSTRAINT cache_purges_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY threadkeep.chat_aliases
    ADD CONSTRAINT chat_aliases_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY threadkeep.chat_events
    ADD CONSTRAINT chat_events_pkey PRIMARY KEY (key);
ALTER TABLE ONLY threadkeep.embedding_models
    ADD CONSTRAINT embedding_models_label_key UNIQUE (label);
ALTER TABLE ONLY threadkeep.embedding_models
    ADD CONSTRAINT embedding_models_pkey PRIMARY KEY (id);
ALTER TABLE ONLY threadkeep.key_seal
    ADD CONSTRAINT key_seal_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY threadkeep.memories
    ADD CONSTRAINT memories_id_key UNIQUE (id);
ALTER TABLE ONLY threadkeep.memories
    ADD CONSTRAINT memories_pkey PRIMARY KEY (scope_id, seq);
ALTER TABLE ONLY threadkeep.memory_origins
    ADD CONSTRAINT memory_origins_pkey PRIMARY KEY (scope_id, id);
ALTER TABLE ONLY threadkeep.memory_sources
    ADD CONSTRAINT memory_sources_pkey PRIMARY KEY (scope_id, memory_seq, message_seq);
ALTER TABLE ONLY threadkeep.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (scope_id, seq);
ALTER TABLE ONLY threadkeep.messages
    ADD CONSTRAINT messages_scope_id_id_key UNIQUE (scope_id, id);
ALTER TABLE ONLY threadkeep.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (number);
ALTER TABLE ONLY threadkeep.offers
    ADD CONSTRAINT offers_pkey PRIMARY KEY (thread_id, author);
ALTER TABLE ONLY threadkeep.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (spot);
ALTER TABLE ONLY threadkeep.removals
    ADD CONSTRAINT removals_pkey PRIMARY KEY (scope_id, id);
ALTER TABLE ONLY threadkeep.removals
    ADD CONSTRAINT removals_scope_id_kind_hash_created_at_key UNIQUE (scope_id, kind, hash, created_at);
ALTER TABLE ONLY threadkeep.scopes
    ADD CONSTRAINT scopes_digest_key UNIQUE (digest);
ALTER TABLE ONLY threadkeep.scopes
    ADD CONSTRAINT scopes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY threadkeep.threads
    ADD CONSTRAINT threads_pkey PRIMARY KEY (id);
ALTER TABLE ONLY threadkeep.threads
    ADD CONSTRAINT threads_scope_id_name_key UNIQUE (scope_id, name);
ALTER TABLE ONLY threadkeep.tombstones
    ADD CONSTRAINT tombstones_pkey PRIMARY KEY (digest);
CREATE INDEX backlog_by_state ON threadkeep.backlog USING btree (state, scope_id, thread_id);
CREATE INDEX chat_aliases_by_scope ON threadkeep.chat_aliases USING btree (scope_id);
CREATE INDEX chat_events_by_age ON threadkeep.chat_events USING btree (created_at);
CREATE INDEX chat_events_by_conversation ON threadkeep.chat_events USING btree (conversation) WHERE admitted;
CREATE INDEX chat_events_by_scope ON threadkeep.chat_events USING btree (scope);
CREATE INDEX chat_events_by_sender ON threadkeep.chat_events USING btree (sender, created_at);
CREATE INDEX chat_events_unsent ON threadkeep.chat_events USING btree (created_at) WHERE (posts IS NOT NULL);
CREATE INDEX memories_by_age ON threadkeep.memories USING btree (stated_at);
CREATE INDEX memories_by_replacement ON threadkeep.memories USING btree (scope_id, replaced_by) WHERE (replaced_by IS NOT NULL);
CREATE INDEX memories_newest ON threadkeep.memories USING btree (scope_id, kind, stated_at, seq) WHERE ((NOT pinned) AND (NOT replaced));
CREATE INDEX memories_pinned ON threadkeep.memories USING btree (scope_id, seq) WHERE (pinned AND (NOT replaced));
CREATE INDEX memories_replaced ON threadkeep.memories USING btree (scope_id, fingerprint) WHERE replaced;
CREATE UNIQUE INDEX memories_said_once ON threadkeep.memories USING btree (scope_id, fingerprint) WHERE (NOT replaced);
CREATE INDEX memory_origins_by_memory ON threadkeep.memory_origins USING btree (scope_id, memory_seq);
CREATE INDEX memory_origins_by_replacement ON threadkeep.memory_origins USING btree (scope_id, replaced_by) WHERE (replaced_by IS NOT NULL);
CREATE INDEX memory_sources_by_message ON threadkeep.memory_sources USING btree (scope_id, message_seq);
CREATE INDEX messages_by_age ON threadkeep.messages USING btree (LEAST(created_at, to_timestamp(((place / 1000000))::double precision)));
CREATE INDEX messages_by_scope ON threadkeep.messages USING btree (scope_id, place, seq);
CREATE INDEX messages_by_thread ON threadkeep.messages USING btree (thread_id, place, seq);
CREATE INDEX passages_by_model ON threadkeep.passages USING btree (model, scope_id) WHERE (length >= 0);
CREATE INDEX passages_by_scope ON threadkeep.passages USING btree (scope_id, indexed, model);
CREATE INDEX passages_by_seq ON threadkeep.passages USING btree (seq, scope_id);
CREATE INDEX passages_by_term ON threadkeep.passages USING gin (((terms || hashint8(scope_id)))) WITH (gin_pending_list_limit='128') WHERE indexed;
CREATE INDEX passages_by_time ON threadkeep.passages USING btree (scope_id, said_at) WHERE indexed;
CREATE INDEX passages_by_vector ON threadkeep.passages USING hnsw (((threadkeep.index_key(embedding))::public.halfvec(512)) public.halfvec_cosine_ops) WHERE indexed;
CREATE INDEX scopes_by_name ON threadkeep.scopes USING btree (tenant, name);
CREATE TRIGGER deleted AFTER DELETE ON threadkeep.messages REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION threadkeep.record_deleted_messages();
CREATE TRIGGER erase_chat_events AFTER UPDATE OF digest ON threadkeep.scopes FOR EACH ROW WHEN ((new.digest IS NULL)) EXECUTE FUNCTION threadkeep.erase_chat_events();
CREATE TRIGGER forgotten AFTER DELETE OR UPDATE OF fingerprint ON threadkeep.memories FOR EACH ROW EXECUTE FUNCTION threadkeep.record_forgotten_memory();
ALTER TABLE ONLY threadkeep.attempts
    ADD CONSTRAINT attempts_scope_id_fkey FOREIGN KEY (scope_id) REFERENCES threadkeep.scopes(id) ON DELETE CASCADE;
ALTER TABLE ONLY threadkeep.backlog
    ADD CONSTRAINT backlog_scope_id_seq_fkey FOREIGN KEY (scope_id, seq) REFERENCES threadkeep.messages(scope_id, seq) ON DELETE CASCADE;
ALTER TABLE ONLY threadkeep.chat_aliases
    ADD CONSTRAINT chat_aliases_scope_id_fkey FOREIGN KEY (scope_id) REFERENCES threadkeep.scopes(id) ON DELETE CASCADE;
ALTER TABLE ONLY threadkeep.memory_origins
    ADD CONSTRAINT memory_origins_scope_id_memory_seq_fkey FOREIGN KEY (scope_id, memory_seq) REFERENCES threadkeep.memories(scope_id, seq) ON DELETE CASCADE;
ALTER TABLE ONLY threadkeep.memory_sources
    ADD CONSTRAINT memory_sources_scope_id_memory_seq_fkey FOREIGN KEY (scope_id, memory_seq) REFERENCES threadkeep.memories(scope_id, seq) ON DELETE CASCADE;
ALTER TABLE ONLY threadkeep.memory_sources
    ADD CONSTRAINT memory_sources_scope_id_message_seq_fkey FOREIGN KEY (scope_id, message_seq) REFERENCES threadkeep.messages(scope_id, seq) ON DELETE CASCADE;
ALTER TABLE ONLY threadkeep.offers
    ADD CONSTRAINT offers_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES threadkeep.threads(id) ON DELETE CASCADE;
ALTER TABLE ONLY threadkeep.removals
    ADD CONSTRAINT removals_scope_id_fkey FOREIGN KEY (scope_id) REFERENCES threadkeep.scopes(id) ON DELETE CASCADE;
ALTER TABLE ONLY threadkeep.threads
    ADD CONSTRAINT threads_scope_id_fkey FOREIGN KEY (scope_id) REFERENCES threadkeep.scopes(id) ON DELETE CASCADE;
ALTER TABLE threadkeep.api_keys ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.attempts ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.backlog ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.cache_purges ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.chat_aliases ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.chat_events ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.embedding_models ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.key_seal ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.memories ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.memory_origins ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.memory_sources ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.messages ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.migrations ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.offers ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.passages ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.removals ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.scopes ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.threads ENABLE ROW LEVEL SECURITY;
ALTER TABLE threadkeep.tombstones ENABLE ROW LEVEL SECURITY;
