"""Files that only their owner may read."""

import secrets
import tempfile
from pathlib import Path


def write_private(path: Path, text: str) -> None:
    """Replaces the file in one step, so that a reader or a crash never meets half of it."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, prefix=".", delete=False) as draft:
        draft.write(text)
    Path(draft.name).replace(path)


def new_secret() -> str:
    return secrets.token_hex(24)


def kept_secret(path: Path) -> str:
    """Returns the secret in the file, making it on first use."""
    if not path.exists():
        write_private(path, new_secret())
    return path.read_text().strip()
