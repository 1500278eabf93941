"""Real clients on their defaults, given only the base URL, the key and the user.

Each holds the same chat: a question that needs a tool, a command, and a streamed question, resending its history in its
own way. The frameworks are imported by their tests, since each takes seconds to load.
"""

import asyncio
import json
import re
import subprocess
from pathlib import Path

import openai
import pytest

from tests.fakes.model import Calls, Reasoned
from tests.harness.programs import missing, require
from tests.harness.talk import SCOPE, note
from tests.usecases.proxy.chatting import stored
from threadkeep.usecases.commands.answers import NOTED

MODEL = "gpt-6-luna"
FIRST, COMMAND, LAST = "I am in Porto. Weather?", "remember that I swim", "Where am I?"
ANSWERS = ["It is sunny.", NOTED, "In Porto."]
VERCEL = Path(__file__).parent / "vercel"


def weather(city: str) -> str:
    """Today's weather in a city."""
    return f"Sunny in {city}"


def openai_sdk(url, key):
    tools = [{"type": "function", "name": "weather", "parameters": {"type": "object"}}]
    settings = {"model": MODEL, "user": SCOPE, "tools": tools}
    with openai.OpenAI(base_url=url, api_key=key) as client:
        step = client.responses.create(input=FIRST, **settings)
        call = step.output[-1]
        output = weather(**json.loads(call.arguments))
        result = {"type": "function_call_output", "call_id": call.call_id, "output": output}
        first = client.responses.create(input=[result], previous_response_id=step.id, **settings)
        noted = client.responses.create(input=COMMAND, previous_response_id=first.id, **settings)
        with client.responses.stream(input=LAST, previous_response_id=noted.id, **settings) as stream:
            return [first.output_text, noted.output_text, stream.get_final_response().output_text]


async def agents_sdk(url, key):
    from agents import Agent, ModelSettings, OpenAIProvider, RunConfig, Runner, function_tool, set_tracing_disabled

    set_tracing_disabled(True)
    settings = ModelSettings(extra_args={"user": SCOPE})
    agent = Agent(
        "Coach", instructions="Be brief.", model=MODEL, model_settings=settings, tools=[function_tool(weather)]
    )
    config = RunConfig(model_provider=OpenAIProvider(base_url=url, api_key=key), tracing_disabled=True)
    first = await Runner.run(agent, FIRST, run_config=config)
    noted = await Runner.run(agent, [*first.to_input_list(), {"role": "user", "content": COMMAND}], run_config=config)
    last = Runner.run_streamed(agent, [*noted.to_input_list(), {"role": "user", "content": LAST}], run_config=config)
    events = [event.data async for event in last.stream_events() if event.type == "raw_response_event"]
    streamed = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    return [first.final_output, noted.final_output, streamed]


async def pydantic_ai(url, key):
    from pydantic_ai import Agent
    from pydantic_ai.models import infer_model
    from pydantic_ai.providers.openai import OpenAIProvider

    model = infer_model(f"openai:{MODEL}", lambda _: OpenAIProvider(base_url=url, api_key=key))
    agent = Agent(model, tools=[weather], model_settings={"openai_user": SCOPE})
    first = await agent.run(FIRST)
    noted = await agent.run(COMMAND, message_history=first.all_messages())
    async with agent.run_stream(LAST, message_history=noted.all_messages()) as last:
        return [first.output, noted.output, await last.get_output()]


def langchain(url, key):
    from langchain_core.tools import tool
    from langchain_openai import ChatOpenAI

    model = ChatOpenAI(model=MODEL, base_url=url, api_key=key, model_kwargs={"user": SCOPE}).bind_tools([weather])
    messages = [("user", FIRST), step := model.invoke(FIRST), tool(weather).invoke(step.tool_calls[0])]
    messages += [first := model.invoke(messages), ("user", COMMAND)]
    messages += [noted := model.invoke(messages), ("user", LAST)]
    return [first.text, noted.text, "".join(chunk.text for chunk in model.stream(messages))]


def vercel_ai_sdk(url, key):
    node = require("node")
    if not (VERCEL / "node_modules").exists():
        missing("Vercel's AI SDK (`npm ci --prefix tests/clients/vercel`)")
    return json.loads(subprocess.check_output([node, "chat.mjs", url, key, SCOPE], cwd=VERCEL, timeout=60))


@pytest.mark.parametrize("chat", [openai_sdk, agents_sdk, pydantic_ai, langchain, vercel_ai_sdk])
def test_a_client_calls_a_tool_gives_a_command_and_streams_with_memory(service, monkeypatch, chat):
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")
    note(service, "Allergic to peanuts", pinned=True)
    service.model.responses.then(Reasoned(Calls(("weather", {"city": "Porto"}))), Reasoned(ANSWERS[0]), ANSWERS[2])

    answers = chat(f"{service.url}/v1", service.key)
    assert (asyncio.run(answers) if asyncio.iscoroutine(answers) else answers) == ANSWERS

    assert stored(service) == [FIRST, ANSWERS[0], COMMAND, NOTED, LAST, ANSWERS[2]]
    _, with_result, last = requests = service.model.responses.requests
    assert all("peanuts" in request["instructions"] for request in requests)
    assert "Sunny in Porto" in json.dumps(with_result["input"])
    assert last["stream"] and "I swim" in last["instructions"] and COMMAND not in json.dumps(last["input"])
    resent = [
        item["id"] for request in requests for item in request["input"] if isinstance(item, dict) and "id" in item
    ]
    assert all(re.fullmatch(r"(rs|fc|msg)_\d+", id) for id in resent)  # The provider's own ids, with no signature.
