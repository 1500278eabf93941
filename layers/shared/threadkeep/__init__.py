"""Long-term memory for chatbots. `from threadkeep import Client`, or `AsyncClient`, talks to a running service.

The types of the client's answers can be imported from here too.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

__all__ = [
    "AsyncClient",
    "AsyncReplyStream",
    "Candidates",
    "Change",
    "ChangePage",
    "ChatMessage",
    "Client",
    "CommandResult",
    "CreatedKey",
    "DeletionPreview",
    "ErasedCounts",
    "ExportPage",
    "ExtractionEstimate",
    "FailingMessage",
    "Failure",
    "Finding",
    "Flushed",
    "Health",
    "Imported",
    "Item",
    "KeyInfo",
    "Memory",
    "Message",
    "ModelUsage",
    "ProfileEntry",
    "Quote",
    "Recalled",
    "Record",
    "Reply",
    "ReplyStream",
    "Rights",
    "ScopeInfo",
    "ScopeSettings",
    "Status",
    "Stored",
    "ThreadDeletion",
    "ThreadInfo",
]

if TYPE_CHECKING:
    from threadkeep.api.answers import (
        Candidates,
        Change,
        ChangePage,
        ChatMessage,
        CommandResult,
        DeletionPreview,
        ErasedCounts,
        FailingMessage,
        Failure,
        Flushed,
        Health,
        Item,
        Memory,
        Message,
        ModelUsage,
        ProfileEntry,
        Quote,
        Recalled,
        Reply,
        ScopeInfo,
        ScopeSettings,
        Status,
        Stored,
        ThreadDeletion,
        ThreadInfo,
    )
    from threadkeep.api.findings import Finding
    from threadkeep.api.keys import CreatedKey, KeyInfo, Rights
    from threadkeep.api.records import ExportPage, ExtractionEstimate, Imported, Record
    from threadkeep.client.asynchronous import AsyncClient
    from threadkeep.client.blocking import Client
    from threadkeep.client.reply_stream import AsyncReplyStream, ReplyStream
else:

    def __getattr__(name):
        """Imports a name on first use: the functions load this package too, and should not pay for the client."""
        if name in __all__:
            for module in (
                "api.answers",
                "api.findings",
                "api.keys",
                "api.records",
                "client.blocking",
                "client.asynchronous",
            ):
                if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
