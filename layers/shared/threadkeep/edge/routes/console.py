"""The console's own files. They hold no data, so they need no key."""

import hashlib
from functools import cache
from pathlib import Path

from aws_lambda_powertools.event_handler import Response

from threadkeep.edge.routing import new_router
from threadkeep.errors import NotFound

router = new_router()

_FOLDER = Path(__file__).parents[1] / "console"
_ASSET_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With these two the browser itself refuses to parse any string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
}


@cache
def _assets() -> dict[str, str]:
    return {path.name: path.read_text("utf-8") for path in sorted(_FOLDER.iterdir()) if path.suffix in _ASSET_TYPES}


@cache
def _version() -> str:
    """Part of every asset's address, so that a browser asks Lambda for each once and never mixes two releases."""
    return hashlib.sha256(repr(_assets()).encode()).hexdigest()[:12]


@router.get("/", include_in_schema=False)
@router.get("/console/", include_in_schema=False)
def get_root() -> Response[str]:
    return Response(302, "text/plain", "The console is at /console.", {"Location": "/console"})


@router.get(
    "/console",
    summary="The web console",
    security=[],
    responses={200: {"description": "The page", "content": {"text/html": {"schema": {"type": "string"}}}}},
)
def get_console() -> Response[str]:
    page = (_FOLDER / "index.html").read_text("utf-8").replace("{version}", _version())
    return Response(200, "text/html; charset=utf-8", page, dict(_HEADERS))


@router.get("/console/<version>/<name>", include_in_schema=False)
def get_console_asset(version: str, name: str) -> Response[str]:
    if version != _version() or name not in _assets():
        raise NotFound("The console has no such file. Load /console again.")
    content_type = f"{_ASSET_TYPES[Path(name).suffix]}; charset=utf-8"
    return Response(200, content_type, _assets()[name], {**_HEADERS, "Cache-Control": "max-age=31536000, immutable"})
