import re
from pathlib import Path

from threadkeep_cli.secret_names import NAMES

ROOT = Path(__file__).parents[2]


def test_the_settings_page_has_one_row_for_every_setting():
    sources = [path for folder in ("layers", "cli", "infra", "functions") for path in (ROOT / folder).rglob("*.py")]
    code = "\n".join(path.read_text(encoding="utf-8") for path in sources)
    rows = re.findall(r"(?m)^\| `([A-Z_]+)` ", (ROOT / "docs/settings.md").read_text(encoding="utf-8"))
    assert sorted(rows) == sorted({*re.findall(r"\b(?:THREADKEEP|OPENAI)_[A-Z_]*[A-Z](?=[\"'])", code), *NAMES})
