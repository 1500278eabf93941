-- What the passages that were read say about the query. They arrive in groups that have the same terms, with one
-- element of each array for each group. p_names holds the bits of the terms that `people_asked_about` gives as `names`.
-- p_sample counts the passages that were not offered for matching the query, which alone are a fair sample of the scopes.

-- Of the terms in p_authors, which name authors: the `subjects` whom the query is about, and the `names` that are no
-- keywords, since those who say them are mostly talking to that person.
--
-- The subject is the first author named, with any who are listed alongside (p_listed). Another's name stays a keyword,
-- as in "What did Ann say about Bo?", unless the named authors wrote nearly everything (p_share), and so to each other.
create or replace function people_asked_about(p_authors bigint, p_listed bigint, p_share real)
returns table (subjects bigint, names bigint) language sql immutable as $$
    select subjects, case when p_share > 0.75 then p_authors else subjects end
    from (select p_authors & -p_authors) lowest_bit (earliest),
         lateral (select case when earliest & p_listed = 0 then earliest else p_authors & p_listed end) s (subjects)
$$;

-- For each of the query's terms: its bit, how many passages contain it, and its weight, which grows with its rarity.
-- The terms in p_common were not read in full, so their count is estimated. Those after p_own_terms are borrowed.
create or replace function term_weights(
    p_hits bigint[], p_sizes real[], p_offered boolean[], p_sample real, p_names bigint,
    p_terms integer, p_own_terms integer, p_common bigint, p_total bigint
) returns table (number integer, term_bit bigint, passages float8, weight real) language sql immutable as $$
    select number, term_bit, passages,
           (rarity * case when number > p_own_terms then {{weights.BORROWED_TERM}} else 1 end
            / (sqrt(sum(rarity * rarity) over ()) + 1e-6))::real
    from (
        select *, case when passages = 0 or term_bit & p_names <> 0 then 0
                       else ln(1 + (greatest(p_total - passages, 0) + 0.5) / (passages + 0.5))::real end as rarity
        from (
            select number, term_bit, (
                select case when term_bit & p_common = 0 then coalesce(sum(size), 0)
                            else greatest(200, sum(size), p_total * sum(size) filter (where not offered) / p_sample) end
                from unnest(p_hits, p_sizes, p_offered) alike (hits, size, offered)
                where hits & term_bit <> 0) as passages
            from generate_series(1, p_terms) number, lateral (select 1::bigint << (number - 1)) b (term_bit)
            offset 0
        ) counted
        offset 0
    ) rated
$$;

-- The mean and the deviation of the similarities. Passages that say one of the names resemble the query for that
-- alone, so they have a mean of their own. While hardly any of the sample has a vector, the offered passages count too.
create or replace function similarity_spread(
    p_hits bigint[], p_embedded float8[], p_sums float8[], p_squares float8[], p_offered boolean[], p_names bigint
) returns table (mean real, deviation real, mean_named real) language sql immutable as $$
    select mean::real, greatest(0.001, sqrt(greatest(0, mean_square - mean * mean)))::real,
           ((total_named + mean) / (embedded_named + 1))::real
    from (
        select sum(total) filter (where not says_name) / sum(embedded) filter (where not says_name),
               sum(squares) filter (where not says_name) / sum(embedded) filter (where not says_name),
               coalesce(sum(total) filter (where says_name), 0), coalesce(sum(embedded) filter (where says_name), 0)
        from unnest(p_hits, p_embedded, p_sums, p_squares, p_offered) alike (hits, embedded, total, squares, offered),
             lateral (select hits & p_names <> 0) s (says_name)
        where embedded > 0 and (not offered or (
            select coalesce(sum(embedded), 0) < 3 from unnest(p_embedded, p_offered) read (embedded, offered) where not offered))
    ) sums (mean, mean_square, total_named, embedded_named)
$$;
