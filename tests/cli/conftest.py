import json

import pytest
from typer.testing import CliRunner

from threadkeep_cli.main import app


class Terminal:
    def __call__(self, *arguments, code=0, input=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def json(self, *arguments):
        # The service runs in this process, and logs to the same standard output.
        lines = self(*arguments, "--json").stdout.splitlines()
        return json.loads("\n".join(line for line in lines if not line.startswith(('{"level"', '{"_aws"'))))


@pytest.fixture
def offline(monkeypatch, tmp_path_factory):
    """Finds no service unless the test gives it one."""
    monkeypatch.setenv("THREADKEEP_STATE_DIR", str(tmp_path_factory.mktemp("state")))
    return Terminal()


@pytest.fixture
def run(offline, service):
    service.configure(THREADKEEP_URL=service.url)
    return offline
