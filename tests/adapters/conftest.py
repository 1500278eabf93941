from contextlib import ExitStack

import pytest

from tests.fakes.providers import OpenAI
from threadkeep.adapters.models import openai_chat
from threadkeep.adapters.models.providers import chat_model_for
from threadkeep.runtime.settings import ModelSettings


@pytest.fixture
def connect(monkeypatch):
    """Starts a stand-in, and returns it with a chat model that has only its URL, key and model name."""
    with ExitStack() as servers:

        def connect(provider):
            server = servers.enter_context(provider())
            monkeypatch.delenv("THREADKEEP_SECRETS_PATH", raising=False)
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            monkeypatch.setenv("OPENAI_API_KEY", server.key)
            monkeypatch.setenv("THREADKEEP_CHAT_MODEL", server.model_name)
            if provider is OpenAI:
                monkeypatch.setattr(openai_chat, "OPENAI_URL", server.url)
            return server, chat_model_for(ModelSettings.load())

        yield connect
