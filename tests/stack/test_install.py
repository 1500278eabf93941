"""Installed copies of the project, outside the checkout and with no extras."""

import json
import os
import pwd
import sys
import tempfile
from pathlib import Path

import pytest

from tests.harness.artifact import UV, copy_project, run
from tests.harness.dev import THREADKEEP, Dev, clean_environment
from tests.harness.programs import require
from threadkeep import __version__
from threadkeep_local.loopback import free_port


def demo(command, folder, **variables):
    output = run(*command, "demo", cwd=folder, env=clean_environment(COLUMNS="200", **variables), timeout=600)
    prompts = [panel.partition("╰")[0] for panel in output.split("╭")[1:]]
    coach, dog, a_sum, own_channel, other_channel = prompts
    assert "allergic to peanuts" in coach
    assert "runs downhill" in coach or "run downhill" in coach
    assert "beagle" in dog and "beagle" not in coach and "<recalled>" not in a_sum
    assert "staging is read-only" in own_channel
    assert "plants" not in own_channel
    assert "read-only" not in other_channel
    notes_left = output.partition("remembers now")[2]
    assert "invoices" in notes_left
    assert not any(refused in notes_left for refused in ("staging", "password", "optional"))
    return output


def install(source, folder, python=sys.executable):
    run(UV, "venv", "--python", python, folder / "venv", cwd=folder)
    run(UV, "pip", "install", "--python", folder / "venv", source, cwd=folder)
    return [folder / "venv" / "bin" / "threadkeep"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    project = copy_project(tmp_path_factory.mktemp("project"))
    run(UV, "build", cwd=project)  # Builds the wheel from the sdist, and so checks both.
    return next(project.glob("dist/*.whl"))


def test_the_wheel_and_its_command_have_the_packages_version(wheel):
    assert wheel.name.startswith(f"threadkeep-{__version__}-")
    assert run(*THREADKEEP, "--version") == f"threadkeep {__version__}\n"


def test_the_client_installs_alone_in_a_few_packages_and_works(service, tmp_path):
    install(copy_project(tmp_path / "project") / "layers" / "shared", tmp_path)
    python = tmp_path / "venv" / "bin" / "python"
    packages = json.loads(run(UV, "pip", "list", "--quiet", "--python", python, "--format", "json"))
    assert {"name": "threadkeep-client", "version": __version__} in packages
    assert len(packages) <= 14

    program = """
from threadkeep import *

client = Client()
client.remember("s", "The bicycle is green")
recalled = client.recall("s", "bicycle")
assert isinstance(recalled, Recalled) and list(client.export("s"))
print(recalled.context)

import asyncio
assert asyncio.run(AsyncClient().status("s")).memories == 1
"""
    environment = clean_environment(THREADKEEP_URL=service.url, THREADKEEP_API_KEY=service.key)
    assert "green" in run(python, "-c", program, cwd=tmp_path, env=environment)


def test_an_install_from_git_plays_the_demo_and_claims_no_answer_without_a_model(tmp_path):
    git, project = require("git"), copy_project(tmp_path / "project")
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Copy"]):
        run(git, "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments, cwd=project)
    output = demo(install(f"git+{project.as_uri()}", tmp_path), tmp_path)
    assert "No chat model is set" in output
    assert "\n  Model " not in output
    assert "prepared samples" in output and "Weighs 74 kg → Weighs 72.5 kg → Weighs 70.8 kg" in output
    assert not any(beside_the_point in output.partition("╭")[2] for beside_the_point in ("10K", "pottery", "broke"))


def test_with_a_model_the_wheels_demo_shows_its_facts_and_answers_and_leaves_real_stores_alone(wheel, model, tmp_path):
    event = {"kind": "event", "text": "Took in a beagle.", "quote": "We adopted a beagle today"}
    model.extract.always({"facts": [{"text": "Works nights.", "quote": "I work night shifts"}, event]})
    model.chat.then("Keep it flat.\x1b[2J", "In September.", "391.", "Not on a Friday.", "I have no note on that.")
    elsewhere = f"postgresql://127.0.0.1:{free_port()}/production"
    command = install(wheel, tmp_path)
    output = demo(
        command, tmp_path, OPENAI_BASE_URL=model.url, OPENAI_API_KEY=model.key, THREADKEEP_DATABASE_URL=elsewhere
    )
    assert all(
        text in output for text in ("Works nights.", "Took in a beagle.", "Keep it flat.", "Not on a Friday.")
    ), output
    assert "\x1b[2J" not in output and "prepared" not in output


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
def test_an_ordinary_user_installs_the_servers_on_first_use(wheel):
    nobody = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory() as name:  # pytest's own folders, and root's Python, may be closed to others.
        home = Path(name)
        os.chown(home, nobody.pw_uid, nobody.pw_gid)
        command = install(wheel, home, python=require("/usr/bin/python3"))
        environment = dict.fromkeys(("THREADKEEP_CACHE_DIR", "THREADKEEP_STATE_DIR", "XDG_CACHE_HOME"), "")
        environment |= {"HOME": name, "XDG_STATE_HOME": "", "THREADKEEP_EMBEDDING_MODEL": "none"}
        user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        with Dev(home / "data", command=command, environment=environment, cwd=home, **user) as dev:
            assert "Installing Postgres" in dev.output
            dev.post("/v1/turns", scope="s", messages=[{"role": "user", "content": "The bicycle is green"}])
            assert "green" in dev.post("/v1/recall", scope="s", query="bicycle").json["context"]
