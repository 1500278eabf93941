"""Why a database cannot be reached, and what to do. The words are ours, since libpq's may quote part of a password."""

import re

import psycopg

from threadkeep.errors import DatabaseUnavailable
from threadkeep.store.postgres import Connection, connect, connection_options

_USE_POOLER = "Use the transaction pooler's URL from Supabase's dashboard (Connect): *.pooler.supabase.com, port 6543."
# The first that matches is given.
_REASONS = {
    "too many authentication (failures|errors)": (
        "The pooler blocks new connections after too many wrong passwords, from this or another program. Correct the "
        "password wherever it is used, and wait two minutes."
    ),
    "circuit ?breaker": "The pooler cannot reach the database. If the project is paused, restore it in the dashboard.",
    "authentication failed|no password supplied": (
        "The database refused the user or password. Copy them into THREADKEEP_DATABASE_URL again, percent-encoded."
    ),
    "tenant.*user.*not found": (
        f"The pooler does not know this project. If it is paused, restore it in the dashboard. {_USE_POOLER}"
    ),
    "database .* does not exist": "The server has no database of this name. Create it, or correct the URL's path.",
    "does not support ssl": "The server does not offer TLS, which is required unless it is local. Turn on `ssl` there.",
    "does not match host name": "The server's certificate is for another host. Use the host name that it was made for.",
    "certificate": (
        "The server's certificate is not trusted. Put its root certificate in "
        "layers/shared/threadkeep/store/certificates/, add sslrootcert=<the file's name> to the URL, and deploy."
    ),
    "allow_list|EADDRNOTALLOWED": (
        "The project's network restrictions do not admit this address. Lambda has no fixed address, so lift them in "
        "Supabase's database settings."
    ),
    "pg_hba": "The server does not admit this address or user. Allow it in pg_hba.conf or the network restrictions.",
    "too many|max ?conn|max client|slots are reserved": (
        "The database has no connection to spare. Go through a transaction pooler, or raise its limit."
    ),
}


def url_error(url: str) -> str | None:
    """What is wrong with the URL itself. Nothing is contacted."""
    options = connection_options(url)
    host, port = str(options.get("host", "")), str(options.get("port", ""))
    if "@" in host + str(options.get("dbname", "")) or not re.fullmatch("[0-9,]*", port):
        return "THREADKEEP_DATABASE_URL falls apart at a special character. Percent-encode its password: @ is %40."
    if host.endswith(".pooler.supabase.com") and "." not in str(options.get("user", "")):
        return f"Supabase's pooler needs the user as postgres.<project ref>. {_USE_POOLER}"
    return None


def lambda_url_error(url: str) -> str | None:
    """What is wrong with a URL that may well work from a laptop."""
    host = str(connection_options(url).get("host", ""))
    if re.fullmatch(r"db\.\w+\.supabase\.co", host):
        return f"Supabase's direct host has only an IPv6 address, which Lambda cannot reach. {_USE_POOLER}"
    return None


def url_caution(url: str) -> str | None:
    """What is unwise about a URL that works."""
    options = connection_options(url)
    if str(options.get("host", "")).endswith(".pooler.supabase.com") and str(options.get("port")) != "6543":
        return f"This is Supabase's session pooler, which admits only a few functions at once. {_USE_POOLER}"
    return None


def open_connection(url: str) -> Connection:
    """Connect, or raise an error that says what to do."""
    if problem := url_error(url):
        raise DatabaseUnavailable(problem)
    try:
        return connect(url)
    except psycopg.Error as error:
        raise DatabaseUnavailable(why_unreachable(url, str(error))) from None


def why_unreachable(url: str, driver_message: str) -> str:
    return (
        next((reason for sign, reason in _REASONS.items() if re.search(sign, driver_message, re.IGNORECASE)), None)
        or lambda_url_error(url)
        or "The database does not answer. Check its host and port, and that it is running and not paused."
    )
