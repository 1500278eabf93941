import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness.dev import clean_environment

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def without_dates(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "", text)


def test_the_readmes_example_prints_what_the_readme_shows(dev):
    code, shown = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", PAGES[0].read_text(), re.DOTALL).groups()
    environment = clean_environment(THREADKEEP_URL=dev.url, THREADKEEP_API_KEY=dev.key)
    own_scope = code.replace("user:42", "readme")
    printed = subprocess.check_output([sys.executable, "-c", own_scope], env=environment, text=True)
    assert without_dates(printed) == without_dates(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", ["architecture.md", "contributing.md", "data-model.md"])
def test_every_path_that_a_maintainers_page_names_exists(name):
    paths = re.findall(r"`(\w+/[\w/.]*)`", (ROOT / "docs" / name).read_text())
    package = ROOT / "layers/shared/threadkeep"
    assert paths
    assert [path for path in paths if not (ROOT / path).exists() and not any(package.rglob(path))] == []
