"""The list of chat platforms.

Each has a package of its `name` beside this file, with the function `receive.receive` and the class
`send.<title>Sender`, and a switch in template.yaml.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadkeep.chat.platforms.inbound import Receipt, WebhookRequest
    from threadkeep.chat.platforms.outbound import Sender


class Platform:
    """A platform's names. Its two halves load apart, so that the webhook never imports the sending one."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.name = title.lower()  # In its webhook's path, and in the names of its scopes and senders.
        self.switch = f"Enable{title}"  # The template's parameter.
        self.secret_prefix = f"{title.upper()}_"

    def load_receiver(self) -> "Callable[[WebhookRequest], Receipt]":
        receive: Callable[[WebhookRequest], Receipt] = import_module(f"{__package__}.{self.name}.receive").receive
        return receive

    def load_sender(self) -> "type[Sender]":
        sender: type[Sender] = getattr(import_module(f"{__package__}.{self.name}.send"), f"{self.title}Sender")
        return sender


PLATFORMS = (Platform("Slack"), Platform("Telegram"), Platform("Discord"), Platform("WhatsApp"))
