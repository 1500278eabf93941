import openai
import pytest


@pytest.fixture
def sdk(service):
    with openai.OpenAI(base_url=f"{service.url}/v1", api_key=service.key, max_retries=0) as client:
        yield client
