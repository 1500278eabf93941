"""A filled store, `k` times the usual size, and the inputs that the timed calls need."""

import asyncio
import csv
import itertools
import subprocess
import uuid
from functools import cached_property

from benchmarks.rig.chat_text import ChatText
from tests.chat import people
from tests.cli import chat_exports
from tests.fakes import discord, slack, telegram, whatsapp
from tests.fakes.issuer import Issuer
from tests.harness.api import ROOT_KEY
from tests.harness.dev import THREADKEEP, clean_environment
from tests.harness.programs import require
from tests.harness.records import event
from tests.harness.talk import ok
from threadkeep import AsyncClient, Client
from threadkeep.api.fields import MAX_BATCH

USER = "main"
SCOPE = f"user:{USER}"
MESSAGES = 700
FACTS = 200
EVENTS = 50
SCOPES = 100
_PLATFORMS = {
    "Slack": slack.SlackApi,
    "Telegram": telegram.TelegramApi,
    "Discord": discord.DiscordApi,
    "WhatsApp": whatsapp.WhatsAppApi,
}


class World:
    def __init__(self, stage, service, k):
        self.stage, self.service, self.k = stage, service, k
        self.degraded = 0
        self.streams = []
        self.text = ChatText(k)
        self._numbers = itertools.count()
        self.issuer = service.enter_context(Issuer())
        service.configure(
            THREADKEEP_SENDER_LIMIT=10_000, THREADKEEP_USER_RATE_LIMIT=10_000, THREADKEEP_JWT_ISSUER=self.issuer.issuer
        )
        self.client = service.enter_context(Client(service.url, service.key))
        self.loop = service.enter_context(asyncio.Runner())
        self.async_client = AsyncClient(service.url, service.key)
        service.callback(lambda: self.loop.run(self.async_client.close()))
        self.chats = {
            name: getattr(people, name)(service, service.enter_context(api())) for name, api in _PLATFORMS.items()
        }
        self.messages = self.history(SCOPE)
        self.load(self.messages + self.facts(SCOPE) + self.events() + self.crowd())
        self.work()
        service.sql("analyze")

    def name(self):
        return f"new:{next(self._numbers)}"

    def call(self, method, path, /, key=ROOT_KEY, **given):
        place = "query" if method in ("GET", "DELETE") else "json"
        answer = self.service.request(method, path, key=key, **{place: given})
        if answer.status >= 300 or '"isError":true' in answer.text:
            raise RuntimeError(f"{path} answered {answer.status}: {answer.text[:300]}")
        self.degraded += '"degraded":["' in answer.text
        return ok(answer, answer.status)

    def post(self, path, **body):
        return self.call("POST", path, **body)

    def get(self, path, **query):
        return self.call("GET", path, **({"scope": SCOPE} | query))

    def finish_streams(self):
        while self.streams:
            events = b"".join(self.streams.pop())
            if b'"error"' in events:
                raise RuntimeError(f"a stream failed: {events[-300:]}")
            self.degraded += b'"degraded": ["' in events

    def tool(self, name, **arguments):
        params = {"name": name, "arguments": {"scope": SCOPE} | arguments}
        return self.post("/mcp", jsonrpc="2.0", id=1, method="tools/call", params=params)["result"]

    def cli(self, *arguments, given=None):
        environment = clean_environment(THREADKEEP_URL=self.service.url, THREADKEEP_API_KEY=self.service.key)
        command = [*THREADKEEP, *arguments]
        return subprocess.run(command, env=environment, input=given, check=True, capture_output=True).stdout

    def chat(self, platform, payloads=()):
        """From the signed webhooks to the posted answer, with the turn's embedding."""
        chat = self.chats[platform]
        if not chat.hear(*payloads or [chat.message(self.prose(250 * self.k))]):
            raise RuntimeError(f"{platform} got no answer")

    def mention(self):
        """The bot's first mention in a Slack thread of five people."""
        chat, start = self.chats["Slack"], 1600_000 + next(self._numbers)
        chat.api.names |= {f"U{n}": f"Person {n}" for n in range(5)}
        said = [{"ts": f"{start}.{n:06}", "user": f"U{n % 5}", "text": self.text.message()} for n in range(50 * self.k)]
        chat.api.threads[said[0]["ts"]] = said
        return [chat.in_group(self.text.question(), thread_ts=said[0]["ts"], ts=f"{start}.999999")]

    def album(self):
        shared = {"photo": [{"file_id": "F1"}], "media_group_id": self.name()}
        captions = [self.text.question()] + [None] * 9
        return [self.chats["Telegram"].message(None, caption=caption, **shared) for caption in captions]

    def prose(self, chars):
        return " ".join(self.text.message() for _ in range(chars // 100 + 1))[:chars]

    def turns(self, count):
        return [message for _ in range(count) for message in self.text.turn()]

    def history(self, scope, messages=None):
        threads = self.text.threads(messages or MESSAGES * self.k)
        return [
            message | {"type": "message", "scope": scope, "id": f"{number}.{n}", "thread": str(number)}
            for number, thread in enumerate(threads)
            for n, message in enumerate(thread)
        ]

    def facts(self, scope):
        fact = {"type": "memory", "scope": scope, "kind": "fact"}
        return [fact | {"id": str(uuid.uuid4()), "text": self.text.message()[:60]} for _ in range(FACTS * self.k)]

    def events(self):
        """Each rests on a user's message of the main scope."""
        return [
            event(said, m["created_at"][:10], scope=SCOPE, standalone=False, sources=[{"id": m["id"], "quote": said}])
            for m in self.messages[:: MESSAGES // EVENTS]
            for said in [m["content"][:60]]
        ]

    def crowd(self):
        return [record for _ in range(SCOPES * self.k) for record in self.history(self.name(), 4)]

    def load(self, records, client=None):
        for first in range(0, len(records), MAX_BATCH):
            (client or self.client).import_records(records[first : first + MAX_BATCH])
        return records

    def filled(self, *, embedded=True):
        """The name of a new scope that is as large as the main one."""
        self.load(self.history(scope := self.name()) + self.facts(scope))
        if embedded:
            self.work()
        return scope

    @cached_property
    def twin(self):
        """One such scope, for the cases that follow its life from extraction to erasure."""
        return self.filled()

    def restore(self, pages, scope):
        for page in pages:
            self.client.import_records(page.records, exported_at=page.exported_at, scope=scope)

    def csv_file(self):
        path = self.stage.folder / "history.csv"
        with path.open("w", newline="") as file:
            table = csv.DictWriter(file, ["scope", "thread", "role", "content", "created_at"], extrasaction="ignore")
            table.writeheader()
            table.writerows(self.history(self.name()))
        return path

    def chats_zip(self, conversation):
        """`conversation` is `chat_exports.chatgpt` or `chat_exports.claude`."""
        threads = self.text.threads(MESSAGES * self.k)
        chats = [conversation(*(m["content"] for m in thread), id=str(n)) for n, thread in enumerate(threads)]
        return chat_exports.zipped(self.stage.folder / "chats.zip", {"conversations.json": chats})

    def work(self):
        """Runs the worker and the sweeper until nothing waits for a vector."""
        self.service.drain()
        while self.get("/v1/status", scope=None)["unembedded"]:
            self.service.sql("vacuum passages")  # Re-embedding waits for autovacuum, which comes once a minute.
            self.service.sweep()
            self.service.drain()

    @cached_property
    def browser(self):
        from playwright.sync_api import sync_playwright

        from tests.edge.console.conftest import OFFLINE

        chromium = self.service.enter_context(sync_playwright()).chromium
        return self.service.enter_context(chromium.launch(executable_path=require("chromium"), args=OFFLINE))

    def console(self, view, search=None):
        from tests.edge.console.tab import Tab

        with self.browser.new_context(base_url=self.service.url) as context:
            tab = Tab(context.new_page(), self.service).open(view, SCOPE)
            if search:
                tab.field("Search the messages").fill(search)
                with tab.page.expect_response("**/v1/messages?*query=*"):
                    tab.field("Search the messages").press("Enter")
                tab.settle()
