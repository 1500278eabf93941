import hashlib
import json
import tomllib

import pytest
from typer.testing import CliRunner

from threadkeep_cli.main import app
from threadkeep_cli.secret_names import NAMES

DATABASE = "postgresql://user:hidden-password@db.example/postgres"


@pytest.fixture(autouse=True)
def clone(tmp_path, monkeypatch):
    """The working folder, which looks like a clone."""
    (tmp_path / "layers/shared/threadkeep").mkdir(parents=True)
    (tmp_path / "template.yaml").touch()
    monkeypatch.chdir(tmp_path)
    return tmp_path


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


def test_the_first_run_writes_samconfig_and_later_commands_follow_it(servers, clone):
    def command(*arguments):
        variables = dict.fromkeys(NAMES) | {"THREADKEEP_DATABASE_URL": DATABASE, "SLACK_BOT_TOKEN": "dummy"}
        return CliRunner().invoke(app, arguments, env=variables | servers.queues.environment()).output

    assert "sam build && sam deploy" in command("secrets", "set", "--stack", "mine", "--region", "eu-west-3")
    path = clone / "samconfig.toml"
    written = tomllib.loads(path.read_text())["default"]
    assert written["global"]["parameters"] == {"stack_name": "mine", "region": "eu-west-3"}
    assert written["deploy"]["parameters"]["parameter_overrides"] == []  # So each keeps its deployed value.

    path.write_text(edited := path.read_text().replace('# "Enable', '"Enable'))
    assert "/threadkeep/mine/SLACK_BOT_TOKEN in eu-west-3" in command("secrets", "set", "SLACK_BOT_TOKEN")
    assert "goes to another stack, mine in eu-west-3" in command("secrets", "set", "--stack", "second")
    assert path.read_text() == edited


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("samconfig.toml", '[default.deploy.parameters]\nstack_name = "sam-app"', "another stack, sam-app"),
        ("samconfig.yaml", "default: {global: {parameters: {stack_name: old}}}", "another stack, old"),
        ("samconfig.toml", "[default", "Cannot read"),
    ],
)
def test_an_owners_file_is_read_and_left_alone(run, clone, name, text, said):
    (clone / name).write_text(text)
    assert said in run(THREADKEEP_DATABASE_URL=DATABASE)[0].output
    assert {path.name: path.read_text() for path in clone.glob("samconfig.*")} == {name: text}


def test_a_profile_from_aws_login_is_taken(run, servers, clone):
    session = "arn:aws:iam::123456789012:user/owner"
    (clone / "config").write_text(f"[default]\nlogin_session = {session}\n")
    access = {"accessKeyId": servers.aws.access_key, "expiresAt": "2999-01-01T00:00:00Z"}
    access |= dict.fromkeys(["secretAccessKey", "sessionToken", "accountId"], "123456789012")
    token = {"accessToken": access} | dict.fromkeys(["refreshToken", "dpopKey", "clientId"], "dummy")
    (clone / f"{hashlib.sha256(session.encode()).hexdigest()}.json").write_text(json.dumps(token))
    login = {"AWS_CONFIG_FILE": str(clone / "config"), "AWS_LOGIN_CACHE_DIRECTORY": str(clone)}
    result, stored = run(THREADKEEP_DATABASE_URL=DATABASE, AWS_ACCESS_KEY_ID=None, AWS_SECRET_ACCESS_KEY=None, **login)
    assert stored.get("THREADKEEP_DATABASE_URL") == DATABASE, result.output
