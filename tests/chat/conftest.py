import pytest

from tests.chat.people import Discord, Slack, Telegram, WhatsApp
from tests.fakes.discord import DiscordApi
from tests.fakes.slack import SlackApi
from tests.fakes.telegram import TelegramApi
from tests.fakes.whatsapp import WhatsAppApi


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
