import socket
from contextlib import contextmanager

import pytest

from tests.chat.people import CHAT_QUEUE, Discord, Slack, Telegram, WhatsApp
from tests.fakes.discord import DiscordApi
from tests.fakes.slack import SlackApi
from tests.fakes.telegram import TelegramApi
from tests.fakes.whatsapp import WhatsAppApi
from threadkeep.chat import parts, senders
from threadkeep.chat.platforms.slack import mentions, web_api
from threadkeep.chat.platforms.telegram.receive import _long_messages
from threadkeep.chat.platforms.telegram.send import _username


def _platform(people, stand_in):
    @pytest.fixture
    def fixture(service):
        with stand_in() as api:
            yield people(service, api)
        assert api.refused == []

    return fixture


slack = _platform(Slack, SlackApi)
telegram = _platform(Telegram, TelegramApi)
discord = _platform(Discord, DiscordApi)
whatsapp = _platform(WhatsApp, WhatsAppApi)


@pytest.fixture(params=["slack", "telegram", "discord", "whatsapp"])
def chat(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["slack", "telegram", "discord"])
def team(request):
    """A platform that has shared places, where the first person may write notes."""
    chat = request.getfixturevalue(request.param)
    chat.service.configure(THREADKEEP_NOTE_WRITERS=chat.sender)
    return chat


@pytest.fixture
def prompt(model):
    """All the text of the model's latest request."""
    return lambda: "\n".join(message["content"] or "" for message in model.chat_requests[-1]["messages"])


@pytest.fixture
def database_down(service):
    @contextmanager
    def outage():
        with socket.socket() as refusing:
            refusing.bind(("127.0.0.1", 0))
            url = f"postgresql://nobody@127.0.0.1:{refusing.getsockname()[1]}/nothing"
            service.configure(THREADKEEP_DATABASE_URL=url)
            yield
        service.configure(THREADKEEP_DATABASE_URL=service.database_url)

    return outage


@pytest.fixture
def forget_deduplication(service):
    """Ends the five minutes in which SQS drops a repeated message by itself."""

    def forget():
        assert service.queued(CHAT_QUEUE) == []
        service.drain()
        service.queues.reset()

    return forget


@pytest.fixture(autouse=True)
def _fresh_worker(monkeypatch):
    senders._admissions.cache_clear()
    web_api._lookups_of.cache_clear()
    _long_messages.clear()
    monkeypatch.setattr(parts, "CHAT_PARTS_PAUSE_SECONDS", 0)
    monkeypatch.setattr(parts, "CHAT_COMMENT_PAUSE_SECONDS", 0)
    _username.cache_clear()
    mentions._seen.clear()
