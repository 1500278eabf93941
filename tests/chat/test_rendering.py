import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes.platform_api import utf16_units
from threadkeep.chat.platforms.discord.send import DiscordSender
from threadkeep.chat.platforms.events import ChatEvent
from threadkeep.chat.platforms.markdown import WORD_JOINER, Span, parse_markdown, write_marked
from threadkeep.chat.platforms.outbound import Answer
from threadkeep.chat.platforms.slack.send import SlackSender
from threadkeep.chat.platforms.splitting import split
from threadkeep.chat.platforms.telegram.send import TelegramSender
from threadkeep.chat.platforms.whatsapp.send import WhatsAppSender

ADDRESS = {"channel": "C1", "thread_ts": "1.0", "chat": "5", "topic": "", "phone": "15550100"}
EVENT = ChatEvent("any", "message", "scope", False, "main", "1", address=ADDRESS)
SAMPLE = (
    "# Plan\n\n**Run _easy_**, ~~not~~ `5k`\n\n- see [the map](https://example.com/a_b)\n  1. first"
    "\n\n```py\nx = 1\n```"
)


def compose(sender, markdown):
    return sender().compose(EVENT, Answer(markdown, is_markdown=True))


def write(spans):
    return write_marked(spans, {"bold": "*", "italic": "_", "strikethrough": "~"})


def parts(markdown, limit):
    return [write(part) for part in split(parse_markdown(markdown), write, limit)]


def test_slack_and_whatsapp_get_their_own_marks():
    shown = (
        "*Plan*\n\n*Run _easy_*, ~not~ `5k`\n\n• see the map (https://example.com/a_b)\n   1. first\n\n```\nx = 1\n```"
    )
    assert compose(SlackSender, SAMPLE)[0]["text"] == shown
    assert compose(WhatsAppSender, SAMPLE)[0]["text"]["body"] == shown


def test_discord_gets_markdown_in_which_only_the_styles_are_live():
    assert compose(DiscordSender, SAMPLE + "\n\n2 \\* 3 <@42>")[0]["content"] == (
        "**Plan**\n\n**Run *easy***, ~~not~~ `5k`\n\n• see the map (https://example.com/a_b)\n   1. first"
        "\n\n```py\nx = 1\n```\n\n2 \\* 3 \\<@42>"
    )


def test_telegram_gets_styles_as_entities_counted_in_utf16():
    (post,) = compose(TelegramSender, "🏃 **go** `now`")
    assert post["text"] == "🏃 go now"
    assert post["entities"] == [{"type": "bold", "offset": 3, "length": 2}, {"type": "code", "offset": 6, "length": 3}]
    assert "parse_mode" not in post


def test_a_table_is_lined_up_in_a_code_block():
    assert parts("| day | km |\n|---|---|\n| Monday | 5 |", 100) == ["```\nday     km\nMonday  5\n```"]


def test_text_that_is_not_markdown_is_shown_letter_for_letter():
    assert SlackSender().compose(EVENT, Answer("3. call __init__"))[0]["text"] == "3. call __init__"


def test_a_code_block_that_fits_in_one_part_is_not_cut():
    code = "```\n" + "line\n" * 10 + "```"
    assert parts("word " * 12 + "\n\n" + code, 80) == [("word " * 12).strip(), code]


def test_a_longer_code_block_is_cut_between_lines_and_fenced_again():
    lines = [f"    step({number})" for number in range(40)]
    pieces = parts("```\n" + "\n".join(lines) + "\n```", 100)
    assert all(piece.startswith("```\n") and piece.endswith("\n```") for piece in pieces)
    assert [line for piece in pieces for line in piece.split("\n")[1:-1]] == lines


@pytest.mark.parametrize("character", ["👩‍👩‍👧", "👍🏽", "🇵🇹", "e\u0301", "❤️", "語"])
@pytest.mark.parametrize("limit", [21, 22, 23])
def test_no_character_is_cut_in_two(character, limit):
    pieces = parts(character * 30, limit)
    assert "".join(pieces) == character * 30
    assert {piece.replace(character, "") for piece in pieces} == {""}


MARKDOWN = st.lists(
    st.sampled_from(
        ["**", "_", "`", "```\n", "\n", "\n\n", "- ", "> ", "# ", "|", "[a](b)", "<!here>", "&lt;", "😀", " "]
    )
    | st.text("ab@<", max_size=30),
    max_size=40,
).map("".join)


@given(MARKDOWN, st.integers(30, 120))
def test_every_part_fits_and_no_text_is_lost(markdown, limit):
    spans = parse_markdown(markdown)
    pieces = list(split(spans, write, limit))
    assert all(0 < utf16_units(write(piece)) <= limit for piece in pieces)
    kept = "".join(span.text for piece in pieces for span in piece)
    assert "".join(kept.split()) == "".join("".join(span.text for span in spans).split())


@given(MARKDOWN)
def test_no_markdown_becomes_a_slack_control_sequence(markdown):
    assert not any("<" in post["text"] for post in compose(SlackSender, markdown))


def test_telegram_names_are_defused_but_addresses_links_and_code_are_not():
    (post,) = compose(TelegramSender, "@kim, @**ana**, kim@example.com https://example.com/@kim `@cache`")
    assert re.findall(f"@{WORD_JOINER}(\\w+)", post["text"]) == ["kim", "ana"]


def test_backticks_inside_a_code_block_do_not_end_it():
    assert write([Span("a ``` b", ("pre",))]).count("```") == 2
