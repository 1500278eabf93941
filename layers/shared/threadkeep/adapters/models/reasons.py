"""Read why a provider refused, and take the key and the chat text out of its words."""

import json
import re

from threadkeep.errors import ProviderReason
from threadkeep.text.cleaning import storable
from threadkeep.text.masking import mask_secrets

_KEY_PIECE_CHARS = 8
_LONGEST_MESSAGE = 2000
_LONGEST_REASON = 400
_UNQUOTED = re.compile(r"[^\s\"'`]+")
_ADDRESS = re.compile(r"\w+://(?:\[[\w ]+\]|\S)+")  # A password in it is masked by now.
# Data, a quoted phrase or an escape: what may be chat text in another spelling, or the model's answer.
_QUOTATION = re.compile(r"""\{.*|(?<!\w)(["'`])(?:[\w.\[\]/-]+\1(?P<name>)|.*?(?:\1(?!\w)|$))|\S*\\\S*""", re.S)
_WORD = re.compile(r"\w+")
_GAPS = re.compile(r"…(?:\W*…)+")
# These say nothing of a person, and a reason cannot be read without them.
_COMMON_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an and are at be by can cannot do does for has in is it may must no not of on one only or than that the
        this to too use was with assistant content field first format function input invalid json key length limit
        message messages model name parameter request role roles schema store system token tokens tool tools type
        unknown user value""",
    )
)


def error_in(body: bytes) -> dict[str, object]:
    """The error in a refusal's body, in OpenAI's shape. Empty for a page, which may echo our request's headers."""
    try:
        return as_error(json.loads(body))
    except (ValueError, RecursionError):
        return {}


def as_error(given: object) -> dict[str, object]:
    """Gemini wraps its error in a list, Ollama's may be a bare text, and Mistral and vLLM list the fields at fault."""
    if isinstance(given, list) and given:
        given = given[0]
    if isinstance(given, dict):
        given = given.get("error") or given
    if not isinstance(given, dict):
        return {"message": given} if isinstance(given, str) else {}
    return given | {"message": _text_of(given.get("message") or given.get("detail"))}


def _text_of(message: object) -> str | None:
    if isinstance(message, dict):
        message = message.get("detail")
    if not isinstance(message, list):
        return message if isinstance(message, str) else None
    problems = [one for one in message if isinstance(one, dict) and isinstance(one.get("loc"), list)]
    return "; ".join(f"{'.'.join(map(str, one['loc']))}: {one.get('msg')}" for one in problems)


def reason_for(error: dict[str, object], key: str | None, sent: object) -> ProviderReason | None:
    """`sent` is the part of the request that holds chat text."""
    said = _ADDRESS.sub("[address]", without_key(error.get("message"), key) or "")
    if not (words := " ".join(said.split())[:_LONGEST_REASON]):
        return None
    private = json.dumps(sent, ensure_ascii=False).casefold()

    def unless_private(match: re.Match[str]) -> str:
        word = match[0].casefold()
        return match[0] if word in _COMMON_WORDS or (word.isascii() and word not in private) else "…"

    unquoted = _QUOTATION.sub(lambda match: "…" if match["name"] is None else match[0], words)
    return ProviderReason(words, _GAPS.sub("…", _WORD.sub(unless_private, unquoted)))


def without_key(value: object, key: str | None) -> str | None:
    if not isinstance(value, str | int):
        return None
    key = key or ""
    pieces = {key[start : start + _KEY_PIECE_CHARS] for start in range(max(1, len(key) - _KEY_PIECE_CHARS + 1))} - {""}

    def shown(word: re.Match[str]) -> str:
        # Providers also quote a key by its two ends, with stars in between.
        return "[key]" if "***" in word[0] or any(piece in word[0] for piece in pieces) else word[0]

    return mask_secrets(_UNQUOTED.sub(shown, storable(str(value)))[:_LONGEST_MESSAGE])
