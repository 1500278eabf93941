"""A stack of the released version, with data and a queued turn, is updated to this checkout."""

import shutil

import pytest

from tests.deploy.emulator import REGION, eventually
from tests.deploy.owner import STACK
from tests.fakes.model import DEFAULT_ANSWER
from tests.harness.artifact import ROOT, copy_project, run
from tests.harness.programs import require
from tests.harness.talk import SCOPE, fact, note, ok, recall, say, store, texts

pytestmark = pytest.mark.deploy

RELEASED = "d9c1268"
# What the released manual's `sam deploy --guided` saves, but for the question before each change set.
GUIDED_SAMCONFIG = """\
version = 0.1

[default.deploy.parameters]
stack_name = "{stack}"
resolve_s3 = true
s3_prefix = "{stack}"
region = "{region}"
capabilities = "CAPABILITY_IAM"
parameter_overrides = 'ModelUrl="{model_url}" SystemPrompt="You coach runners."'
"""


def deploy_the_release(owner, database, model):
    archive = owner.clone / "released.tar"
    run(require("git"), "archive", "--output", archive, RELEASED, cwd=ROOT)
    run("tar", "-xf", archive, cwd=owner.clone)
    samconfig = GUIDED_SAMCONFIG.format(stack=STACK, region=REGION, model_url=model.url)
    (owner.clone / "samconfig.toml").write_text(samconfig)
    owner.threadkeep("secrets", "set", THREADKEEP_DATABASE_URL=database.url, OPENAI_API_KEY=model.key)
    owner.build()
    owner.sam("deploy")


def pull(clone):
    """Replaces the source, and leaves the owner's settings and the last build, as `git pull` does."""
    for folder in clone.iterdir():
        if folder.is_dir() and not folder.name.startswith("."):
            shutil.rmtree(folder)
    copy_project(clone)


def test_an_update_loses_nothing_even_if_its_first_try_meets_a_database_that_is_down(owner, database, model):
    deploy_the_release(owner, database, model)
    api, outputs, resources = owner.api(), owner.outputs, owner.resources
    model.extract.always({"facts": [fact("Has a beagle.", "adopted a beagle")]})
    store(api, "We adopted a beagle")
    eventually(lambda: api.said())
    note(api, "The vet is in Mill Lane.")
    ok(api.post("/v1/flush", scope=SCOPE), 202)
    memories = ["Has a beagle.", "The vet is in Mill Lane."]
    eventually(lambda: sorted(texts(api)) == memories)

    owner.deliver_jobs(False)
    database.refuse()
    database.cut()
    assert "database" in store(api, "Her name is Pepper")["degraded"]

    pull(owner.clone)
    owner.build()
    owner.sam("deploy", exit_code=1)
    assert owner.status == "UPDATE_ROLLBACK_COMPLETE"
    assert "database" in owner.reason_of_failure()
    database.heal()
    assert api.said() == ["We adopted a beagle"]

    owner.sam("deploy")
    assert owner.status == "UPDATE_COMPLETE"
    assert outputs.items() < owner.outputs.items()
    kept = {name: resources[name] for name in resources if name.endswith(("Queue", "DeadLetters", "Function", "Logs"))}
    assert kept.items() < owner.resources.items()
    assert api.said() == ["We adopted a beagle"]

    owner.deliver_jobs(True)
    eventually(lambda: len(api.said()) > 1)
    assert api.said() == ["We adopted a beagle", "Her name is Pepper"]
    assert sorted(texts(api)) == memories
    eventually(lambda: "Has a beagle." in recall(api, "pet dog")["context"])
    assert say(owner.api("StreamUrl"), "Hello again")["reply"] == DEFAULT_ANSWER
    assert "You coach runners." in str(model.chat_requests[-1]["messages"])
