import pytest
from typer.testing import CliRunner

from threadkeep_cli.main import app
from threadkeep_cli.secret_names import NAMES

DATABASE = "postgresql://user:hidden-password@db.example/postgres"


@pytest.fixture
def run(servers, request):
    """Runs the command for a stack of this test's own. Returns its result and what is then stored."""
    stack = f"stack-{abs(hash(request.node.name))}"

    def run(*names, **variables):
        arguments = ["secrets", "set", *names, "--stack", stack]
        result = CliRunner().invoke(app, arguments, env=dict.fromkeys(NAMES) | servers.queues.environment() | variables)
        found = servers.aws.call("AmazonSSM.GetParametersByPath", Path=f"/threadkeep/{stack}", WithDecryption=True)
        assert all(parameter["Type"] == "SecureString" for parameter in found["Parameters"])
        return result, {parameter["Name"].rpartition("/")[2]: parameter["Value"] for parameter in found["Parameters"]}

    return run


def test_the_first_run_stores_the_secrets_and_shows_only_the_root_key(run):
    result, stored = run(THREADKEEP_DATABASE_URL=DATABASE, OPENAI_API_KEY="dummy-model-key")
    assert result.exit_code == 0
    assert f"THREADKEEP_API_KEY={stored.pop('THREADKEEP_API_KEY')}" in result.output
    assert stored == {"THREADKEEP_DATABASE_URL": DATABASE, "OPENAI_API_KEY": "dummy-model-key"}
    assert "hidden-password" not in result.output


def test_a_stored_secret_changes_only_when_it_is_named(run):
    _, first = run(THREADKEEP_DATABASE_URL=DATABASE, OPENAI_API_KEY="old")
    local = {
        "THREADKEEP_DATABASE_URL": "postgresql://localhost",
        "THREADKEEP_API_KEY": "k" * 30,
        "OPENAI_API_KEY": "new",
    }
    assert run(**local)[1] == first
    assert run("OPENAI_API_KEY", **local)[1] == first | {"OPENAI_API_KEY": "new"}


@pytest.mark.parametrize(
    ("names", "variables", "message"),
    [
        ([], {"OPENAI_API_KEY": "dummy"}, "THREADKEEP_DATABASE_URL is missing"),
        (["SLACK_BOT_TOKEN"], {}, "SLACK_BOT_TOKEN is missing"),
        ([], {"THREADKEEP_DATABASE_URL": "https://hidden-password"}, "starts with postgresql://"),
        ([], {"THREADKEEP_DATABASE_URL": DATABASE, "THREADKEEP_REDIS_URL": "https://x"}, "THREADKEEP_REDIS_TOKEN"),
        (["THREADKEEP_API_KEY"], {"THREADKEEP_API_KEY": "short"}, "at least 24"),
        (["OPENAI_API_KEY=hidden-password"], {}, "Argument 1 is not a secret's name"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_stored(run, names, variables, message):
    result, stored = run(*names, **variables)
    assert (result.exit_code, stored) == (1, {})
    assert message in result.output
    assert "hidden-password" not in result.output


def test_aws_out_of_reach_has_the_exit_code_of_an_outage(run, refusing_url):
    result, _ = run(AWS_ENDPOINT_URL=refusing_url, AWS_ENDPOINT_URL_SSM=refusing_url, AWS_MAX_ATTEMPTS="1")
    assert result.exit_code == 4
    assert "AWS did not take the request" in result.output
