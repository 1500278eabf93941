-- The rough score by which the first pass picks candidates is `rough_fit` + `rough_prior`. Its weights are in
-- search/weights.py. These run for every passage that is read, so each stays one expression that can be inlined.

-- What one term of the query adds to a passage that contains it.
create or replace function rough_term_score(p_weight real, p_is_code boolean, p_passages float8) returns float8
language sql immutable as $$
    select {{weights.ROUGH_WORDS}} * p_weight
         + case when p_is_code and p_passages <= {{limits.RARE_CODE_PASSAGES}}
                then {{weights.ROUGH_EXACT_CODE}} else 0 end
$$;

-- How well a passage matches the query. p_meaning is in standard deviations, and null without a vector.
create or replace function rough_fit(
    p_words real, p_meaning real, p_timely boolean, p_traits smallint, p_about_assistant boolean
) returns real language sql immutable as $$
    select p_words + coalesce(p_meaning, 0::real)
         + case when p_timely then {{weights.ROUGH_IN_NAMED_TIME}}::real else 0 end
         + case when has_trait(p_traits, {{traits.BY_ASSISTANT}}) and p_about_assistant is not true
                then {{weights.ROUGH_BY_ASSISTANT}}::real else 0 end
$$;

-- How likely a passage is to hold an answer, going by its author, its traits and its length.
create or replace function rough_prior(p_by_named_author boolean, p_traits smallint, p_length smallint) returns real
language sql immutable as $$
    select case when p_by_named_author then {{weights.ROUGH_BY_NAMED_AUTHOR}}::real else 0 end
         + {{weights.ROUGH_POINT}}::real * (
               case when has_trait(p_traits, {{traits.ABOUT_SELF}}) then {{weights.POINTS_ABOUT_SELF}} else 0 end
             + case when has_trait(p_traits, {{traits.ABOUT_LISTENER}}) then {{weights.POINTS_ABOUT_LISTENER}} else 0 end
             + case when has_trait(p_traits, {{traits.PREFERENCE}}) then {{weights.POINTS_PREFERENCE}} else 0 end
             + case when has_trait(p_traits, {{traits.INSTRUCTS}}) then {{weights.POINTS_INSTRUCTS}} else 0 end
             + case when has_trait(p_traits, {{traits.TELLS_WHEN}}) then {{weights.POINTS_TELLS_WHEN}} else 0 end
             + case when has_trait(p_traits, {{traits.CONTINUES}}) then {{weights.POINTS_CONTINUES}} else 0 end
             + case when p_length < {{weights.TINY_CHARS}} then {{weights.POINTS_TINY}} else 0 end
             + least(p_length / {{weights.LONG_CHARS}}, 2) * {{weights.POINTS_LONG}})::real
$$;
