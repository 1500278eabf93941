import pkgutil

import pytest

from tests.harness.deployment import Deployment
from threadkeep.chat import platforms
from threadkeep.chat.platforms.registry import PLATFORMS
from threadkeep_cli.connect import _GUIDES
from threadkeep_cli.secrets import NAMES
from threadkeep_local.template import load_application, read_template


def test_the_packages_the_template_and_the_cli_have_the_listed_platforms_and_no_others():
    packages = {module.name for module in pkgutil.iter_modules(platforms.__path__) if module.ispkg}
    assert packages == set(_GUIDES) == {platform.name for platform in PLATFORMS}
    switches = {name for name in read_template()["Parameters"] if name.startswith("Enable")}
    assert switches == {platform.switch for platform in PLATFORMS}


@pytest.mark.parametrize("platform", PLATFORMS, ids=lambda platform: platform.name)
def test_a_platforms_switch_gives_the_chat_functions_its_secrets_and_no_other_platforms(platform):
    functions, deployment = load_application().functions, Deployment(**{platform.switch: "true"})
    named = {
        name for function in ("chat_webhook", "chat_worker") for name in deployment.named_secrets(functions[function])
    }
    prefixes = tuple(other.secret_prefix for other in PLATFORMS)
    own = {name for name in NAMES if name.startswith(platform.secret_prefix)}
    assert own
    assert {name for name in named if name.startswith(prefixes)} == own
