"""The zipped layer's size, and each built function's peak memory under Lambda's own runtime client. Needs Linux.

    uv run python benchmarks/footprint.py

One emoji makes Python keep a whole text, and any body that holds it, at four bytes a character. So the last column is
the worst case.
"""

import json
import re
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.rig.chat_text import ChatText
from benchmarks.rig.stage import EMBEDDINGS, Stage
from tests.chat.people import WhatsApp
from tests.fakes.issuer import Issuer
from tests.fakes.streaming_lambda import STAGE
from tests.fakes.whatsapp import WhatsAppApi
from tests.harness.artifact import Artifact
from tests.harness.deployment import DeployedStack
from threadkeep.api.fields import MAX_BATCH, MAX_MESSAGE_BYTES
from threadkeep.edge.http import MAX_BODY_BYTES
from threadkeep_local.loopback import Request

MB = 1024 * 1024
USER = "0"
SCOPE = f"user:{USER}"
USER_MESSAGE_BYTES = 63_000  # Just within what a signed-in user may send.
_text = ChatText(0)


def exercise(stack: DeployedStack, chat: WhatsApp, token: str, largest: bool, ending: str) -> None:
    def prose(size: int) -> str:
        return " ".join(_text.message() for _ in range(size // 100 + 1))[: size - 4] + ending

    def messages(count: int, size: int) -> list[dict[str, str]]:
        return [{"role": "user" if (count - n) % 2 else "assistant", "content": prose(size)} for n in range(count)]

    def send(path: str, key: str = stack.key, **body: object) -> None:
        text = body and json.dumps(body, ensure_ascii=False)
        answer = stack.request("POST" if body else "GET", path, body=text, key=key)
        if answer.status >= 300:
            raise RuntimeError(f"{path} answered {answer.status}: {answer.text[:300]}")

    def stream(path: str, key: str = stack.key, **body: object) -> None:
        headers = {"authorization": f"Bearer {key}", "content-type": "application/json"}
        text = json.dumps(body | {"stream": True}, ensure_ascii=False)
        answer = stack.stream_gateway(Request("POST", STAGE + path, headers, text.encode()))
        events = b"".join(answer.chunks or [answer.body])
        if answer.status >= 300 or b'"stored"' not in events:
            raise RuntimeError(f"the stream of {path} answered {answer.status}: {events[-300:]}")

    longest = MAX_MESSAGE_BYTES if largest else 150
    shapes = [(MAX_BODY_BYTES // longest, longest), (MAX_BATCH, MAX_BODY_BYTES // MAX_BATCH - 150)]
    for count, size in shapes if largest else [(2, longest)]:
        records = [
            m | {"type": "message", "scope": SCOPE, "id": f"{size}{ending}{n}"}
            for n, m in enumerate(messages(count, size))
        ]
        send("/v1/import", version=1, records=records)
        send("/v1/turns", scope=SCOPE, messages=messages(count, size))
        for call in (send, stream):
            call("/v1/chat/completions", user=SCOPE, messages=messages(count, size))
            call("/v1/responses", user=SCOPE, input=messages(count, size))
    send("/v1/chat/completions", user=SCOPE, messages=messages(30_000 if largest else 9, 90))
    for call in (send, stream):
        call("/v1/reply", scope=SCOPE, message=prose(longest), system=prose(longest))
        call("/v1/reply", token, message=prose(min(longest, USER_MESSAGE_BYTES)))
    send("/v1/forget", token, query=_text.subject())
    send("/v1/messages?limit=500", token)
    send("/v1/recall", scope=SCOPE, thread="main", query=prose(longest), max_tokens=32_000 if largest else 1000)
    send(
        "/mcp",
        jsonrpc="2.0",
        id=1,
        method="tools/call",
        params={"name": "recall", "arguments": {"scope": SCOPE, "query": prose(longest)}},
    )
    for path in ("/v1/export", f"/v1/messages?scope={SCOPE}&limit=500", "/openapi.json"):
        send(path)
    send("/v1/flush", scope=SCOPE)
    # WhatsApp's batch is the largest event that a platform sends.
    chat.deliver(chat.envelope(messages=[chat.entry(prose(2800), user=n) for n in range(1000 if largest else 1)]))
    stack.invoke("sweeper", {})


def peaks(stack: DeployedStack) -> dict[str, float]:
    statuses = {name: Path(f"/proc/{built.process.pid}/status").read_text() for name, built in stack.started.items()}
    return {name: int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / MB for name, status in statuses.items()}


def main() -> None:
    with Stage() as stage:
        stage.start()
        artifact = Artifact(stage.folder / "project")
        zipped = Path(shutil.make_archive(stage.folder / "layer", "zip", artifact.layer.parent)).stat().st_size
        service, api = stage.enter_context(stage.service()), stage.enter_context(WhatsAppApi())
        chat, queues = WhatsApp(service, api), stage.servers.queues
        secrets = chat.settings() | {
            "THREADKEEP_API_KEY": service.key,
            "THREADKEEP_DATABASE_URL": stage.enter_context(stage.servers.database()),
            "THREADKEEP_REDIS_URL": stage.servers.upstash_url,
            "THREADKEEP_REDIS_TOKEN": stage.servers.upstash_token,
            "OPENAI_API_KEY": "none",
        }
        variables = EMBEDDINGS | {"THREADKEEP_WHATSAPP_API_URL": api.url, "POWERTOOLS_LOG_LEVEL": "ERROR"}
        variables["POWERTOOLS_METRICS_DISABLED"] = "true"
        issuer = stage.enter_context(Issuer())
        parameters = {"ModelUrl": stage.model_url, "EnableWhatsApp": "true", "JwtIssuer": issuer.issuer}
        stack = DeployedStack(artifact, queues, secrets, variables, **parameters)
        chat.service = stage.enter_context(stack)
        stack.invoke("migrate", {})
        columns = []
        for largest, ending in ((False, "."), (True, "."), (True, "🙂")):
            exercise(stack, chat, issuer.token(USER), largest, ending)
            # One job goes on for up to 30 s, which is long enough to reach the worker's peak.
            for trigger in queues.application.triggers:
                if records := queues.receive(trigger):
                    queues.deliver(trigger, records, lambda function, event: stack.invoke(function.name, event))
            queues.reset()
            columns.append(peaks(stack))
        if not api.posts:
            raise RuntimeError("the chat worker answered nothing")
    print("| Peak memory, MB | Usual requests | Largest | Largest, with emoji |\n|---|--:|--:|--:|")
    for name in sorted(columns[0]):
        print(f"| `{name}` | " + " | ".join(f"{column[name]:.0f}" for column in columns) + " |")
    print(f"\nThe zipped layer takes {zipped / MB:.1f} MB.")


if __name__ == "__main__":
    main()
