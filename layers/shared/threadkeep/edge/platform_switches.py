"""Keep a deploy from switching a chat platform off by accident."""

from threadkeep.api.fields import Json
from threadkeep.chat.platforms.registry import PLATFORMS
from threadkeep.errors import Misconfigured


def refuse_lost_platforms(event: Json) -> None:
    """Fail if an update takes a switch from `true` to `false`.

    `false` is the default, and what a guided deploy saves, so it comes back without anybody asking for it.
    """
    before, after = (
        event.get(key, {}).get("Platforms", "").split() for key in ("OldResourceProperties", "ResourceProperties")
    )
    changes = zip(PLATFORMS, before, after, strict=False)
    if lost := [platform.switch for platform, old, new in changes if (old, new) == ("true", "false")]:
        raise Misconfigured(
            f"This deploy would change {' and '.join(lost)} from true to false. In samconfig.toml, set true to keep "
            "the platform, or remove to switch it off. The chat queue and its dead letters go with the last platform."
        )
