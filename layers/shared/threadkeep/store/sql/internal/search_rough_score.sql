-- The rough score by which the first pass picks candidates is `rough_fit` + `rough_prior`. Its weights are in
-- search/weights.py. These run for every passage that is read, so each stays one expression that can be inlined.

-- What one term of the query adds to a passage that contains it.
create or replace function rough_term_score(p_weight real, p_is_code boolean, p_passages float8) returns float8
language sql immutable as $$
    select {{weights.ROUGH_WORDS}} * p_weight
         + case when p_is_code and p_passages <= {{limits.RARE_CODE_PASSAGES}}
                then {{weights.ROUGH_EXACT_CODE}} else 0 end
$$;

-- What the query's words and times add.
create or replace function rough_match(p_words real, p_timely boolean) returns real
language sql immutable as $$
    select p_words + case when p_timely then {{weights.ROUGH_IN_NAMED_TIME}}::real else 0 end
$$;

-- How well a passage fits the query. p_meaning is in standard deviations, and null without a vector.
create or replace function rough_fit(p_match real, p_meaning real, p_traits smallint, p_about_assistant boolean)
returns real language sql immutable as $$
    select p_match + coalesce(p_meaning, 0::real)
         + case when has_trait(p_traits, {{traits.BY_ASSISTANT}}) and p_about_assistant is not true
                then {{weights.ROUGH_BY_ASSISTANT}}::real else 0 end
$$;

-- How likely a passage is to hold an answer, going by its author, its traits and its length.
create or replace function rough_prior(p_by_named_author boolean, p_traits smallint, p_length smallint) returns real
language sql immutable as $$
    select case when p_by_named_author then {{weights.ROUGH_BY_NAMED_AUTHOR}}::real else 0 end
         + {{weights.ROUGH_POINT}}::real * (
               get_byte('{{weights.points_by_traits}}', p_traits & {{weights.TRAITS_WITH_POINTS}}) - {{weights.NO_POINTS}}
             + case when p_length < {{weights.TINY_CHARS}} then {{weights.POINTS_TINY}} else 0 end
             + least(p_length / {{weights.LONG_CHARS}}, 2) * {{weights.POINTS_LONG}})::real
$$;
