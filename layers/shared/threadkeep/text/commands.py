"""Tell the memory commands from ordinary chat.

A command skips the model, so questions and figures of speech count as chat. A doubtful statement counts as a note:
a junk note can be seen and forgotten, and a lost one cannot.
"""

import re
import unicodedata
from dataclasses import dataclass

from threadkeep.text.figures_of_speech import changes_the_subject, is_reminiscence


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
_WRAPPING = "\"'“”‘*_`"

# Emoji, also as Slack spells them, and the invisible marks that keyboards add. "+1" is not "1", so signs are not here.
_EMOJI = r"(?:[\u200b-\u200f\u20e3\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]|(?<!\w):[a-z+][\w+-]{1,40}:)"
_THANKS = r"(?i)(?<=[\s,.!?])(?:thanks|thank you|thx)[.! ]{0,4}$"
_PLEASANTRIES = r"""(?ix) (?: (?: (?:many\ )?thanks(?:\ a\ lot|\ again|\ so\ much)? | thank\ you(?:\ (?:so|very)\ much)?
      | thx | ty | cheers | (?:that['’]s\ |sounds\ )?(?:great|good|perfect|cool|nice|awesome|fine) | got\ it | alright
      | all\ right | right | sure | yes | yeah | yep | no | sorry | oops | wait | actually | well | so | but
      | just | always | hello | hey | hi | ok | okay | oh | ah | also | and | btw | by\ the\ way | fyi | p\.?s
      | important | good\ (?:morning|afternoon|evening) | (?:one\ more|one\ last|another)\ thing
      | for\ (?:the\ future|next\ time) | from\ now\ on ) \b [^\w/]{1,8}+ ){1,4}+"""
_OPENING = r"""(?ix) (?: (?:hey|hi|ok|okay|oh|also|and|btw|now|please|pls|plz|kindly) [,!]? \s{1,4} ){0,3}
    (?P<request> (?:can|could|would|will)\ you\ (?:please\ )? | i(?:\ want|\ need|['’]d\ like)\ you\ to\ )? /?"""
_REMEMBER = r"""(?ix) (?: remember | (?:don['’]?t|do\ not|never)\ forget(?=\ that\ |:) ) (?:
      (?P<marked> (?:\ (?:this|that|the\ following))? (?: [ \t]{0,4}[:：] | \ [-–—]\s | [ \t]{0,4}\r?\n ) )
    | ,?\s{1,4}that(?:,|\.{3}|…)?\s
    | ,?\s{1,4}(?=(?:i|i['’]m|i['’]ve|my|we|we['’]re|our)\s) (?P<unmarked>)
    | \s (?P<bare>) )"""
# In "remember that was a joke", "that" is the subject, and what follows is no statement by itself.
_ABOUT_THAT = r"(?:is|was|has|had|does|did|would)(?:n['’]?t)?\s"
_QUESTION_WORD = r"(?i)(?:when|what|where|which|who|whose|why|how|if|whether|me|us|this|that|it)\b"
_STATEMENT = r"(?i)(?!to )(?:\S{1,40} ){1,6}?(?:is|are|has|must) "
_TAG_QUESTION = r"""(?ix) (?: [,.;!]\ ?(?:all\ ?right|right|yeah|yes|got\ it|understood|(?:will|would|can|could)\ you)
    | [,.;!]\ ?ok(?:ay)? | ,?\ (?:please|pls) ) \ ?\?{1,3}$"""
_QUOTATION = r"""["“][^"“”\n]{1,200}["”]|(?<!\w)['‘][^'‘’\n]{1,200}['’](?!\w)"""
_FORGET = r"(?i)forget(?:\s{0,4}:|\s)\s*+(?:(?:everything|all|anything|what you know) (?=about ))?(?:(?:about|that)\s)?"
_DELETE = r"(?i)(?:delete|remove|erase) (?:the|your|my|that) (?:note|memory|fact)s? (?:about|that|on) "
_DISMISSAL = r"""(?ix) (?: (?:it|that|this|them|him|her|me\ not|all\ (?:of\ )?(?:that|this)|everything\ else
      | (?:what|everything)\ i\ (?:just\ )?said | i\ (?:asked|said\ (?:anything|that|it)|mentioned\ it) )
    (?: \s*+(?:$|[,.;:!?…–—-]) | \ (?:then|for\ now|lol|and|let['’]?s|please|man|anyway|already)\b )
    | it\b | [,.;:!?…] )"""

_ABOUT_ME = r"(?: (?:that )?you (?:know|remember|have))?(?: (?:about|on) me)?"
_PHRASES: tuple[tuple[str, Command], ...] = (
    (
        r"what (?:do|can) you remember(?: about (?:me|us)| here| so far| (?:about|in) this (?:channel|group|chat))?"
        r"|what do you know about me"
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
    (
        r"(?:yes|y|yep|yeah|confirm|confirmed|i confirm)(?: please)?"
        r"(?: (?:confirm|do it|go ahead|i'm sure|erase(?: it| everything)?))?",
        Confirm(),
    ),
    (
        r"no|n|nope|(?:forget )?(?:none(?: of (?:them|these|those))?|neither)|cancel|never ?mind|nvm"
        r"|keep (?:it|them)",
        Cancel(),
    ),
)
_NUMBER = r"(?:#|no\.? ?|numbers? )?[0-9]{1,2}"
_PICK = rf"(?:(?:forget|delete|remove) )?{_NUMBER}(?:(?: ?[-–&] ?| to | and | ){_NUMBER})*"


def parse_command(message: str) -> Command | None:
    """The command that a message gives, or None for chat."""
    message = re.sub(rf"^(?:{_EMOJI}|\s)++", "", message).strip()
    message = re.sub(r"(?i)^([*_]{1,2})((?:please )?(?:remember|forget)(?: that)?:?)\1", r"\2", message)
    command = _parse(message)
    if command or not (pleasantries := re.match(_PLEASANTRIES, message)):
        return command
    command = _parse(message[pleasantries.end() :])
    # "No, all" and "wait, yes" are too unclear to delete by.
    return None if isinstance(command, Pick | Confirm | Cancel) else command


def _parse(message: str) -> Command | None:
    opening = re.match(_OPENING, message)
    body = message[opening.end() :] if opening else message
    requested = bool(opening and opening["request"])
    explicit = bool(opening and re.search(r"(?i)please|pls|plz|kindly|/|you to", opening[0]))
    return _fixed_phrase(body) or _remember(body, requested, explicit) or _forget(body)


def _fixed_phrase(body: str) -> Command | None:
    if len(body) > _SHORT:
        return None
    phrase = re.sub(_THANKS, "", unicodedata.normalize("NFKC", re.sub(_EMOJI, " ", body)).lower().strip())
    phrase = " ".join(phrase.replace("’", "'").replace(",", " ").replace("forget:", "forget ").split())
    # The bot shows its choices in quotation marks, and people copy them.
    phrase = phrase.lstrip(_WRAPPING).rstrip(_WRAPPING + ").!? ").removesuffix(" please")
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
    text = re.sub(_TAG_QUESTION, "", text).rstrip()
    bare = match["bare"] is not None
    if not explicit and (is_reminiscence(text) or re.match(_ABOUT_THAT, text)):
        return None
    if bare and (re.match(_QUESTION_WORD, text) or not (explicit or (re.match(_STATEMENT, text) and not requested))):
        return None
    if requested and (explicit or match["unmarked"] is None):
        text = re.sub(_THANKS, "", text).rstrip(", ").removesuffix("?").rstrip()
    # A question, alone or after a reminder, wants an answer. The "?" of a URL or a quotation is not one.
    if not text or re.search(r"[?？](?:$|[\s!)\"”])", re.sub(_QUOTATION, "", text)):
        return None
    # "Remember I'm vegan, so suggest a dinner" reminds the bot in passing.
    if (bare or match["unmarked"] is not None) and not explicit and re.search(r"[,.;!]\s|\n| (?:so|when) ", text):
        return None
    return Remember(text)


def _forget(body: str) -> Forget | None:
    match = re.match(_FORGET, body) or re.match(_DELETE, body)
    if not match or len(body) > _LONGEST_QUERY:
        return None
    query = re.sub(_THANKS, "", body[match.end() :]).strip().rstrip(",")
    after_verb = re.sub(_EMOJI, "", body[len("forget") :]).lstrip()
    if re.match(_DISMISSAL, query) or re.match(_DISMISSAL, after_verb.removeprefix(":")):
        return None
    query = re.sub(r"(?i),? please$", "", query.rstrip(".!? "))
    query = re.sub(_TAG_QUESTION, "", query + "?").removesuffix("?")
    is_plain_request = ":" in match[0] or not match[0].lower().startswith("forget")
    if not query or query.lower() == "about" or (not is_plain_request and changes_the_subject(query)):
        return None
    return Forget(query)
