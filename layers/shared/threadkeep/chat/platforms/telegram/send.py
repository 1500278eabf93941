"""Telegram's Bot API."""

import re
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.chat.platforms.inbound import Payload
from threadkeep.chat.platforms.markdown import WORD_JOINER, Span
from threadkeep.chat.platforms.outbound import Answer, PlatformError, Post, Sender, call
from threadkeep.chat.platforms.slash_commands import SLASH_COMMANDS, spell_out
from threadkeep.chat.platforms.splitting import split, utf16_length
from threadkeep.runtime import variables
from threadkeep.search.small_talk import is_small_talk, points_at_something
from threadkeep.text.commands import parse_command

TEXT_LIMIT = 4096
_GREETINGS = ("start", "help")
_ANY_BOT = r"\w{1,29}bot"  # Telegram has every bot's name end so.
_WAIT_FOR_NAME_SECONDS = 30
_WORDS_OF_A_BRIEF_COMMENT = 4  # In any language: "fasse das bitte zusammen".


def bot_api(bot_token: str, method: str, body: Post) -> Payload:
    base = variables.TELEGRAM_API_URL.value().rstrip("/")
    url = f"{base}/bot{bot_token}/{method}"
    response = call("POST", url, body)
    if new_chat := response.body["parameters"]["migrate_to_chat_id"].value:
        response = call("POST", url, {**body, "chat_id": new_chat})
    if not response.body["ok"]:
        raise response.failure(response.body["description"].text, wait=response.body["parameters"]["retry_after"].value)
    return response.body["result"]


def _without_pings(spans: Sequence[Span]) -> list[Span]:
    """Telegram notifies any @name that it finds outside code and links."""

    def defuse(match: re.Match[str]) -> str:
        return "@" + WORD_JOINER if match[0] == "@" else match[0]

    pattern = r"\bhttps?://[\w-]+\.[a-z][\w.-]*/[\w/@.%-]*|(?<![A-Za-z0-9])@(?![ \n])"
    return [
        span if {"code", "pre"} & set(span.styles) else span._replace(text=re.sub(pattern, defuse, span.text))
        for span in spans
    ]


def _write(spans: Sequence[Span]) -> str:
    return "".join(span.text for span in spans)


def _entities(spans: Sequence[Span]) -> list[Post]:
    """Styles travel beside the text, so nothing in it can be taken for markup."""
    entities: list[Post] = []
    offset = 0
    for span in spans:
        place = {"offset": offset, "length": utf16_length(span.text)}
        language = {"language": span.language} if span.language else {}
        # Code takes no other style.
        entities += [{"type": style, **place, **language} for style in ({"code"} & set(span.styles) or span.styles)]
        offset += place["length"]
    return entities


@cache
def _username(bot_token: str) -> str:
    return bot_api(bot_token, "getMe", {})["username"].id


def _name_pattern(bot_token: str, may_wait: bool) -> str:
    """Matches this bot's name or, if Telegram does not give that, any bot's."""
    try:
        return re.escape(_username(bot_token)) or _ANY_BOT
    except PlatformError as error:
        if may_wait and error.retry_after is not None:
            raise
        return _ANY_BOT


def _may_open_a_forward(event: ChatEvent) -> bool:
    """Telegram sends a forward's comment first, and unmarked. A message that stands by itself is not kept waiting."""
    if event.shared or event.open_end or event.quotes or event.has_media or not event.text:
        return False
    is_brief = len(event.text.split()) <= _WORDS_OF_A_BRIEF_COMMENT and not is_small_talk(event.text)
    return (is_brief or event.text.endswith(":") or points_at_something(event.text)) and not parse_command(event.text)


class TelegramSender(Sender):
    def prepare(self, event: ChatEvent) -> ChatEvent | None:
        text, token = event.text, variables.TELEGRAM_BOT_TOKEN.required()
        addressed = event.addressed or event.address["replied_to_bot"] == token.partition(":")[0]
        may_wait = not addressed and time.time() - event.accepted_at < _WAIT_FOR_NAME_SECONDS
        command = None if event.forwarded else re.match(r"/(\w+)(?:@(\w+))?(?:\s|$)", text)
        if command and command[2] and not re.fullmatch(_name_pattern(token, may_wait), command[2], re.IGNORECASE):
            return None
        if command and command[1].lower() in (*SLASH_COMMANDS, *_GREETINGS):
            name = command[1].lower()
            text, addressed = "" if name in _GREETINGS else spell_out(name, text[command.end() :]), True
            if not text and name != "ask":  # It gets the help text, and no comment on what it replies to.
                event = replace(event, quotes=())
        elif event.shared and re.search(r"(?<!\w)@\w", text):
            name = _name_pattern(token, may_wait)
            text, mentions = re.subn(rf"(?i)(?<!\w)@{name}\b[,:]? ?", "", text, count=1 if name == _ANY_BOT else 0)
            addressed = addressed or mentions > 0
        if addressed:
            event = replace(event, text=text.strip(), addressed=True, only_as_part=False)
            return replace(event, open_end="forwards") if _may_open_a_forward(event) else event
        if event.kind == "edit":  # It takes the old words away, and costs its sender nothing.
            return replace(event, only_as_part=True)
        return event if event.only_as_part else None

    def own_id(self, event: ChatEvent) -> str:
        return f"telegram:{variables.TELEGRAM_BOT_TOKEN.required().partition(':')[0]}"

    def how_to_reply(self, event: ChatEvent, answer: Answer) -> str:
        return (
            "In a group, send that as a reply to this message, or as /forget 1" if event.shared and answer.offer else ""
        )

    def compose(self, event: ChatEvent, answer: Answer) -> list[Post]:
        place: Post = {"chat_id": int(event.address["chat"]), "link_preview_options": {"is_disabled": True}}
        if event.address["topic"]:
            place["message_thread_id"] = int(event.address["topic"])
        parts = split(_without_pings(answer.spans()), _write, TEXT_LIMIT)
        posts = [{**place, "text": _write(part), "entities": _entities(part)} for part in parts]
        if event.shared:
            question = int(event.address["message"])
            posts[0]["reply_parameters"] = {"message_id": question, "allow_sending_without_reply": True}
        return posts

    def post(self, event: ChatEvent, post: Post, position: int) -> None:
        bot_api(variables.TELEGRAM_BOT_TOKEN.required(), "sendMessage", post)
