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
