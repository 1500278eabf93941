-- Supabase keeps extensions in their own schema; an installation elsewhere is used where it is.
do $$
begin
    if not exists (select from pg_extension where extname = 'vector') then
        execute format('create extension vector schema %I', coalesce(to_regnamespace('extensions')::text, 'public'));
    end if;
    perform set_config('search_path', 'threadkeep, ' || extnamespace::regnamespace, true)
    from pg_extension where extname = 'vector';
end $$;
