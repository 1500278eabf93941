import shutil
import subprocess
import sys
from pathlib import Path

from tests.harness.artifact import ROOT

LAYER = "layers/shared/threadkeep"
# A file, a wrong import in it, and what the report then says.
PLANTED = [
    (f"{LAYER}/chat/planted.py", "import threadkeep.edge.http", "threadkeep.chat.planted -> threadkeep.edge.http"),
    (
        f"{LAYER}/api/planted.py",
        "import threadkeep.domain.limits",
        "threadkeep.api.planted -> threadkeep.domain.limits",
    ),
    (f"{LAYER}/client/planted.py", "import threadkeep.store", "threadkeep.client.planted -> threadkeep.store"),
    (f"{LAYER}/prompts/planted.py", "import psycopg", "threadkeep.prompts.planted -> psycopg"),
    (f"{LAYER}/usecases/planted.py", "import openai", "threadkeep.usecases.planted -> openai"),
    (f"{LAYER}/text/planted.py", "import aws_lambda_powertools", "threadkeep.text.planted -> aws_lambda_powertools"),
    (f"{LAYER}/unlisted.py", "", "- threadkeep.unlisted"),
    ("infra/threadkeep_local/planted.py", "import threadkeep.errors", "threadkeep_local.planted -> threadkeep.errors"),
    ("cli/threadkeep_cli/deployed.py", "import threadkeep_cli.secrets", "No cycles are allowed in threadkeep_cli"),
    ("tests/planted.py", "import benchmarks", "tests.planted -> benchmarks"),
]


def test_each_kind_of_wrong_import_is_reported(tmp_path):
    for folder in ("cli", "infra", "layers", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for path, code, _ in PLANTED:
        (tmp_path / path).write_text(code)
    done = subprocess.run(
        [Path(sys.executable).with_name("lint-imports"), "--no-cache", "--config", ROOT / "pyproject.toml"],
        cwd=tmp_path,
        env={"PYTHONPATH": "cli:infra:layers/shared", "PYTHONUTF8": "1"},
        capture_output=True,
        text=True,
    )
    report = " ".join(done.stdout.split())
    assert done.returncode == 1
    assert [said for *_, said in PLANTED if said not in report] == [], done.stdout + done.stderr
