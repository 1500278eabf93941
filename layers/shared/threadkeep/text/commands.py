"""Tell the memory commands from ordinary chat.

A command skips the model and is never recalled, so a doubtful message counts as chat.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Remember:
    text: str


@dataclass(frozen=True)
class Forget:
    query: str


@dataclass(frozen=True)
class ListMemories:
    pass


@dataclass(frozen=True)
class EraseAll:
    pass


@dataclass(frozen=True)
class Pick:
    numbers: tuple[int, ...]
    everything: bool = False


@dataclass(frozen=True)
class Confirm:
    pass


@dataclass(frozen=True)
class Cancel:
    pass


# Pick, Confirm and Cancel are commands only for someone who has an open offer.
Command = Remember | Forget | ListMemories | EraseAll | Pick | Confirm | Cancel

_SHORT = 120  # No fixed phrase is longer, so the patterns for them never see more.
_LONGEST_QUERY = 500

_OPENING = r"""(?ix) (?: (?:hey|hi|ok|okay|oh|also|and|btw|now|please|pls|plz|kindly) [,!]? \s{1,4} ){0,3}
    (?P<request> (?:can|could|would|will)\ you\ (?:please\ )? | i(?:\ want|\ need|['’]d\ like)\ you\ to\ )? /?"""
_REMEMBER = r"""(?ix) remember (?:
      (?P<marked> (?:\ (?:this|that|the\ following))? (?: [ \t]{0,4}[:：] | \ [-–—]\s | [ \t]{0,4}\r?\n ) )
    | \s{1,4}that,?\s
    | ,?\s{1,4}(?=(?:i|i['’]m|i['’]ve|my|we|we['’]re|our)\s) (?P<unmarked>)
    | \s (?P<bare>) )"""
_QUESTION_WORD = r"(?i)(?:when|what|where|who|why|how|if|whether|me|us|this|that|it)\b"
# "Remember that time we got lost" points at a shared past; "remember that time sheets are due" does not.
_REMINISCENCE = r"""(?ix) (?:one\ )? (?:time|day|night|place|thing|guy|girl|trip|song|movie|book|story)
    \ (?:when|where|we|i|you|that|in|at|with|from)\b"""
_FORGET = r"(?i)forget(?:\s{0,4}:|\s)\s*+(?:(?:everything|all|anything|what you know) (?=about ))?(?:(?:about|that)\s)?"
_DELETE = r"(?i)(?:delete|remove|erase) (?:the|your|my|that) (?:note|memory|fact)s? (?:about|that|on) "
_DISMISSAL = r"""(?ix) (?: (?:it|that|this|them|him|her|me\ not|all\ (?:of\ )?(?:that|this)|everything\ else
      | (?:what|everything)\ i\ (?:just\ )?said | i\ (?:asked|said\ (?:anything|that|it)|mentioned\ it) )
    (?: \s*+(?:$|[,.;:!?…–—-]) | \ (?:then|for\ now|lol|and|let['’]?s|please|man|anyway|already)\b )
    | it\b | [,.;:!?…] )"""
_SECOND_THOUGHT = r"(?i)[,;.!–—] ?(?:let['’]?s|let us|what|how|can you|just|tell me|i['’]ll|i want|we['’]ll)\b"

_ABOUT_ME = r"(?: (?:that )?you (?:know|remember|have))?(?: (?:about|on) me)?"
_PHRASES: tuple[tuple[str, Command], ...] = (
    (
        r"what (?:do|can) you remember(?: about (?:me|us)| here| so far)?|what do you know about me"
        r"|what have you (?:remembered|saved|learned|learnt)(?: about me)?(?: so far)?"
        r"|(?:list|show|tell)(?: me)? (?:what|everything) you (?:remember(?: about me)?|know about me)"
        r"|(?:list|show)(?: me)?(?: all)?(?: my| your| the| our)? (?:memories|memory|notes)|memories",
        ListMemories(),
    ),
    (
        rf"(?:forget(?: about)?|erase|delete|wipe) everything{_ABOUT_ME}|forget (?:all )?(?:about )?me|erase all"
        r"|forget everything i(?:'ve| have)?(?: ever)? told you|(?:forget|erase|delete) all you know about me"
        r"|(?:forget|erase|delete|wipe|clear)(?: all(?: of)?)? (?:my|your|all) (?:data|memory|memories|history)",
        EraseAll(),
    ),
    (r"(?:(?:forget|delete|remove) )?(?:all(?: of them)?|them all|both(?: of them)?)", Pick((), everything=True)),
    (r"(?:yes|y|yep|yeah|confirm|confirmed|i confirm)(?: (?:confirm|do it|erase(?: it| everything)?))?", Confirm()),
    (
        r"no|n|nope|no thanks|none(?: of (?:them|these|those))?|neither|cancel|never ?mind|nvm|keep (?:it|them)",
        Cancel(),
    ),
)
_NUMBER = r"(?:#|no\.? ?|numbers? )?[0-9]{1,2}"
_PICK = rf"(?:(?:forget|delete|remove) )?{_NUMBER}(?:(?: ?[-–&] ?| to | and | ){_NUMBER})*"


def parse_command(message: str) -> Command | None:
    """The command that a message gives, or None for chat."""
    message = message.strip()
    opening = re.match(_OPENING, message)
    body = message[opening.end() :] if opening else message
    requested = bool(opening and opening["request"])
    explicit = bool(opening and re.search(r"(?i)please|pls|plz|kindly|/|you to", opening[0]))
    return _fixed_phrase(body) or _remember(body, requested, explicit) or _forget(body)


def _fixed_phrase(body: str) -> Command | None:
    if len(body) > _SHORT:
        return None
    phrase = " ".join(body.lower().replace("’", "'").replace(",", " ").split()).rstrip(".!? ")
    phrase = phrase.removesuffix(" please")
    for pattern, command in _PHRASES:
        if re.fullmatch(pattern, phrase):
            return command
    if not re.fullmatch(_PICK, phrase):
        return None
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:(?: ?[-–] ?| to )\D*(\d+))?", phrase):
        low, high = sorted((int(first), int(last or first)))
        numbers += range(low, high + 1)
    return Pick(tuple(dict.fromkeys(numbers)))


def _remember(body: str, requested: bool, explicit: bool) -> Remember | None:
    match = re.match(_REMEMBER, body)
    if not match or not (text := body[match.end() :].strip()):
        return None
    if match["marked"]:
        return Remember(text)
    if re.match(_REMINISCENCE, text):
        return None
    if match["bare"] is not None and (not explicit or re.match(_QUESTION_WORD, text)):
        return None
    if requested and (explicit or match["unmarked"] is None):
        text = text.removesuffix("?").rstrip()
    # A question, alone or after a reminder, wants an answer. The "?" of a URL is not one.
    if not text or re.search(r"[?？](?:$|[\s!)\"”])", text):
        return None
    # "Remember I'm vegan, so suggest a dinner" reminds the bot in passing.
    if match["unmarked"] is not None and not explicit and re.search(r"[,.;!]\s|\n| (?:so|when) ", text):
        return None
    return Remember(text)


def _forget(body: str) -> Forget | None:
    match = re.match(_FORGET, body) or re.match(_DELETE, body)
    if not match or len(body) > _LONGEST_QUERY:
        return None
    query = body[match.end() :].strip()
    after_verb = body[len("forget") :].lstrip()
    if re.match(_DISMISSAL, query) or re.match(_DISMISSAL, after_verb.removeprefix(":")):
        return None
    query = re.sub(r"(?i),? please$", "", query.rstrip(".!? "))
    if not query or query.lower() == "about" or re.search(_SECOND_THOUGHT, query):
        return None
    return Forget(query)
