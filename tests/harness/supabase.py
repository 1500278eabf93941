"""A database set up as Supabase does it."""

from contextlib import contextmanager

PUBLIC_ROLES = ("anon", "authenticated", "service_role")


@contextmanager
def as_on_supabase(service, pgvector=True):
    """An owner who is no superuser, and defaults that hand whatever it creates to the Data API's roles."""
    service.use_empty_database()
    roles, database = ", ".join(PUBLIC_ROLES), service.database_url.rpartition("/")[2]
    service.sql(
        f"""create role anon; create role authenticated; create role service_role bypassrls;
            create role project_owner login password 'dummy' createrole;
            alter role project_owner set search_path = "$user", public, extensions;
            grant create on database {database} to project_owner;
            create schema extensions; grant usage on schema extensions to project_owner, {roles};"""
    )
    for things in ("schemas", "tables", "sequences", "functions"):
        service.sql(f"alter default privileges for role project_owner grant all on {things} to {roles}")
    if pgvector:
        service.sql("create extension vector schema extensions")
    url = f"postgresql://project_owner:dummy@{service.database_url.rpartition('@')[2]}"
    service.configure(THREADKEEP_DATABASE_URL=url)
    try:
        yield url
    finally:
        service.configure()
        for role in ("project_owner", *PUBLIC_ROLES):
            service.sql(f"drop owned by {role} cascade; drop role {role}")
