"""Where a request to a provider goes, and how it carries the key."""


def url_of(base_url: str, path: str) -> str:
    """The path goes before any query, such as Azure's `api-version`."""
    base, mark, query = base_url.partition("?")
    return f"{base.rstrip('/')}{path}{mark}{query}"


def key_headers(base_url: str, key: str | None) -> dict[str, str]:
    if not key:
        return {}
    is_azures_older_api = "/openai/deployments/" in base_url
    return {"Authorization": f"Bearer {key}"} | ({"api-key": key} if is_azures_older_api else {})
