"""samconfig.toml: the stack that `sam deploy` updates from a clone, and the owner's settings for it."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from threadkeep_cli.connection import fail

DEFAULT_STACK = "threadkeep"
_FILE_NAMES = ("samconfig.toml", "samconfig.yaml", "samconfig.yml")  # In the order in which SAM looks.
_NEW_FILE = """\
# Your stack and its settings. Git ignores this file, and Threadkeep never rewrites it.
version = 0.1

[default.global.parameters]
{target}

[default.deploy.parameters]
capabilities = "CAPABILITY_IAM"
resolve_s3 = true
confirm_changeset = false
fail_on_empty_changeset = false
# Any parameter of template.yaml. One that is not listed keeps the value that the stack has.
parameter_overrides = [
    # "EnableTelegram=true",
    # 'SystemPrompt="You are a patient running coach."',
]
"""


@dataclass(frozen=True)
class Target:
    """A stack and the way to it. What is None is left to the AWS configuration."""

    stack: str
    region: str | None = None
    profile: str | None = None


def choose_target(stack: str | None, region: str | None, profile: str | None) -> Target:
    """What the options say, and for the rest what `sam deploy` would use."""
    saved = saved_target()
    if saved is None or (stack and stack != saved.stack):
        return Target(stack or DEFAULT_STACK, region, profile)
    return Target(saved.stack, region or saved.region, profile or saved.profile)


def saved_target() -> Target | None:
    settings = _deploy_settings()
    if not settings.get("stack_name"):
        return None
    return Target(str(settings["stack_name"]), settings.get("region"), settings.get("profile"))


def write_if_missing(target: Target) -> Path | None:
    """Returns the new file. There is none outside a clone, or where the owner has one."""
    clone = _find_clone()
    if clone is None or _find_file():
        return None
    values = {"stack_name": target.stack, "region": target.region, "profile": target.profile}
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items() if value]
    path = clone / _FILE_NAMES[0]
    try:
        path.write_text(_NEW_FILE.format(target="\n".join(lines)), encoding="utf-8")
    except OSError as error:
        fail(f"Cannot write {path}: {error.strerror}.")
    return path


def _find_clone() -> Path | None:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "template.yaml").is_file() and (folder / "layers/shared/threadkeep").is_dir():
            return folder
    return None


def _find_file() -> Path | None:
    clone = _find_clone()
    return next((clone / name for name in _FILE_NAMES if (clone / name).exists()), None) if clone else None


def _deploy_settings() -> dict[str, Any]:
    if (path := _find_file()) is None:
        return {}
    try:
        text = path.read_text(encoding="utf-8")
        default = ((tomllib.loads(text) if path.suffix == ".toml" else yaml.safe_load(text)) or {}).get("default", {})
        return dict(default.get("global", {}).get("parameters", {}) | default.get("deploy", {}).get("parameters", {}))
    except (OSError, ValueError, yaml.YAMLError, AttributeError, TypeError) as error:
        fail(f"Cannot read {path}: {error}")
