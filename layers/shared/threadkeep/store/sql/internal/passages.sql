-- Reads the packed columns of `passages`. The planner inlines these, so they cost nothing to call.
--
-- `spot` is a passage's position. For a message it is the thread's id followed by the passage's number within the
-- thread, so neighbours differ by 1. For a memory it is negative.

create or replace function spot_at(p_thread_id bigint, p_number bigint) returns bigint
language sql immutable as $$ select (p_thread_id << {{limits.PASSAGE_NUMBER_BITS}}) + p_number $$;

-- The same as `Candidate.thread_id` in search/candidates.py.
create or replace function thread_of(p_spot bigint) returns bigint
language sql immutable as $$ select p_spot >> {{limits.PASSAGE_NUMBER_BITS}} $$;

-- p_trait is a bit of search/traits.py.
create or replace function has_trait(p_traits smallint, p_trait integer) returns boolean
language sql immutable as $$ select p_traits & p_trait::smallint <> 0 $$;

-- Whether a passage is less than its whole message.
create or replace function is_part(p_traits smallint) returns boolean
language sql immutable as $$ select has_trait(p_traits, {{traits.CONTINUES}} | {{traits.BREAKS_OFF}}) $$;

-- The texts of a message's or a memory's passages that have these starts, in order. `substr` would unpack and count
-- through all of p_text for each passage; this goes through it once.
create or replace function cut_passages(p_scope_id bigint, p_seq bigint, p_text text, p_starts integer[]) returns text[]
language plpgsql stable set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    v_bytes constant bytea := convert_to(p_text, 'UTF8');
    v_chars_passed integer := 0;
    v_bytes_passed integer := 0;
    v_end integer;
    v_stretch text;
    v_texts text[] := '{}';
    p record;
begin
    for p in
        select start, length from passages where scope_id = p_scope_id and seq = p_seq and start + 0 = any(p_starts)
        order by start
    loop
        -- A character has at most four bytes, and those after its first have the form 10xxxxxx.
        v_end := least(v_bytes_passed + 4 * (p.start - v_chars_passed + p.length), length(v_bytes));
        while v_end < length(v_bytes) and get_byte(v_bytes, least(v_end, length(v_bytes) - 1)) >> 6 = 2 loop
            v_end := v_end - 1;
        end loop;
        v_stretch := convert_from(substr(v_bytes, v_bytes_passed + 1, v_end - v_bytes_passed), 'UTF8');
        v_texts := v_texts || substr(v_stretch, p.start - v_chars_passed + 1, p.length);
        v_bytes_passed := v_bytes_passed + length(convert_to(left(v_stretch, p.start - v_chars_passed), 'UTF8'));
        v_chars_passed := p.start;
    end loop;
    return v_texts;
end $$;
