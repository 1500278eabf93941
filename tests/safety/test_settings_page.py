import re
from pathlib import Path

import pytest

from threadkeep.errors import Misconfigured
from threadkeep.runtime import variables
from threadkeep.runtime.settings import BotSettings

ROOT = next(folder for folder in Path(__file__).parents if (folder / "template.yaml").exists())
PAGE = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
ROWS = re.findall(r"(?m)^\| `([A-Z_]+)` \|(.*)", PAGE)
DOCUMENTED = [variable for variable in variables.ALL if not variable.name.startswith(("AWS_", "POWERTOOLS_"))]


def names_in(*folders):
    """The variables that Python code spells out as a string of their own."""
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py") if path.name != "variables.py"]
    code = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    return set(re.findall(r"[\"']((?:THREADKEEP|OPENAI)_[A-Z_]*[A-Z])[\"']", code))


def test_the_settings_page_has_one_row_for_every_setting():
    on_the_owners_computer = names_in("cli", "infra", "layers/shared/threadkeep/client")
    assert sorted(name for name, _ in ROWS) == sorted({v.name for v in DOCUMENTED} | on_the_owners_computer)


def test_the_settings_page_gives_each_default_and_marks_each_secret():
    for variable in DOCUMENTED:
        cells = [cell.strip() for cell in dict(ROWS)[variable.name].split("|")]
        assert ("secret" in cells) == (variable in variables.SECRETS), variable.name
        if variable.default not in (None, ()) and variable is not variables.SYSTEM_PROMPT:
            default = re.escape(str(variable.default).lower())
            assert any(re.match(rf"`?{default}(`|$)", cell) for cell in cells), variable.name


def test_the_service_reads_settings_only_through_the_list():
    layer = ROOT / "layers/shared/threadkeep"
    sources = [path for path in [*layer.rglob("*.py"), *ROOT.glob("functions/*/*.py")] if path.parent.name != "client"]
    readers = [path.name for path in sources if re.search(r"\b(environ|getenv)\b", path.read_text(encoding="utf-8"))]
    assert readers == ["environment.py"]


def test_a_bad_setting_fails_only_what_uses_it(monkeypatch):
    monkeypatch.setenv("THREADKEEP_QUIET_SECONDS", "soon")
    monkeypatch.setenv("THREADKEEP_PROMPT_TOKENS", "")
    bot = BotSettings()
    assert bot.prompt_tokens == 30_000
    with pytest.raises(Misconfigured, match="THREADKEEP_QUIET_SECONDS must be a number of 0 or more"):
        _ = bot.quiet_seconds
