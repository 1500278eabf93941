"""Tell the memory commands from ordinary chat.

A command skips the model, so a message is one only when it can be nothing else. Doubt costs little: chat is still
learned from, and the model is told which words forget.
"""

import re
import unicodedata
from dataclasses import dataclass

from threadkeep.text import grammar


@dataclass(frozen=True)
class Remember:
    text: str


@dataclass(frozen=True)
class Forget:
    query: str
    only_if_stored: bool = False  # The words could be chat, and are unless something stored closely matches.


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
    has_verb: bool = False  # "forget 2", not a bare "2".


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
_LONGEST_CLAUSE = 1000
_MOST_WORDS_THAT_POINT = 6
_WRAPPING = "\"'“”‘*_`"

# Emoji, also as Slack spells them, and the invisible marks that keyboards add. "+1" is not "1", so signs are not here.
_EMOJI = r"(?:[\u200b-\u200f\u20e3\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]|(?<!\w):[a-z+][\w+-]{1,40}:)"
_THANKS = r"(?i)(?<=[\s,.!?])(?:thanks|thank you|thx)[.! ]{0,4}$"
_PLEASANTRIES = r"""(?ix) (?: (?: (?:many\ )?thanks(?:\ a\ lot|\ again|\ so\ much)? | thank\ you(?:\ (?:so|very)\ much)?
      | thx | ty | cheers | (?:that['’]s\ |sounds\ )?(?:great|good|perfect|cool|nice|awesome|fine) | got\ it | alright
      | all\ right | right | sure | yes | yeah | yep | sorry | oops | actually | well | so
      | just | always | hello | hey | hi | ok | okay | oh | ah | also | and | btw | by\ the\ way | fyi | p\.?s
      | important | good\ (?:morning|afternoon|evening) | (?:one\ more|one\ last|another)\ thing
      | for\ (?:the\ future|next\ time) | from\ now\ on ) \b [^\w/]{1,8}+ ){1,4}+"""
_OPENING = r"""(?ix) (?: (?:hey|hi|ok|okay|oh|also|and|btw|now|please|pls|plz|kindly) [,!]? \s{1,4} ){0,3}
    (?: (?:can|could|would|will)\ you\ (?:please\ )? | i(?:\ want|\ need|['’]d\ like)\ you\ to\ )? /?"""
_REMEMBER = r"""(?ix) remember (?: (?P<colon> (?:\ (?:this|that|the\ following))? [ \t]{0,4}[:：] )
    | (?P<that> ,?\s{1,4}that(?:,|\.{3}|…)?\s ) | ,?\s )"""
_REMINDER = r"""(?ix) (?: remember | (?:don['’]?t|do\ not|never)\ forget )
    (?: ,?\s{1,4}that(?:,|\.{3}|…)?\s | :\s | (?:\ this)?(?:\ [-–—]\s|[ \t]{0,4}\r?\n) | ,?\s(?=(?:i|we)\b) )"""
_TAG_QUESTION = r"""(?ix) (?: [,.;!]\ ?(?:all\ ?right|right|yeah|yes|got\ it|understood|(?:will|would|can|could)\ you)
    | [,.;!]\ ?ok(?:ay)? | ,?\ (?:please|pls) ) \ ?\?{1,3}$"""
_FORGET = r"""(?ix) forget (?: (?P<colon> \s{0,4}[:：] ) | \s++ (?: (?P<that> (?:the\ fact\ )?that\s )
    | (?P<topic> (?: everything | anything | all | what ) (?: \ (?:that\ )? (?: you\ (?:know|remember)
        | i(?:['’]ve|\ have)?\ (?:just\ |ever\ )?(?:told\ you|said) ) )? \ about\s )
    | about\s )? )"""
# These point back into the conversation, and name nothing that could be looked for.
_NAMES_NOTHING = r"""(?ix) (?: (?:all\ (?:of\ )?)?(?:(?-i:[Ii]t)|that|this) | them | him | her | about | for\ now
    | everything(?:\ else)?
    | i\ (?:ever\ |even\ |just\ )?(?:asked|(?:said|mentioned)\ (?:anything|that|it|this)) )
    (?:\ (?:then|for\ now|please|anyway|already))? \W*"""
_ABOUT_FORGETTING = r"""(?ix) (?<!\bi\ )(?<!n't\ )(?<!n’t\ )(?<!dont\ )(?<!never\ )(?<!always\ )(?<!often\ )
        \bforget\b(?!\ to\b)
    | \b(?:delete|remove|erase|wipe|clear|purge|scrub|drop)\b (?: \ \#?\d{1,2}\W*$ | \ (?:that|this|it|all)\W*$
        | [^.!?\n]{0,60}
          \b(?:memory|memories|notes?|facts?|data|history|records?|everything|about\ me|what\ (?:i|you))\b )
    | \b(?:stop\ remembering|unlearn|you\ forgotten)\b
    | \b(?:don['’]?t|do\ not)\ (?:remember|keep|store|save)\ (?:that|this|my)\b
    | \b(?:olv[ií]d[ae]|vergiss|vergessen\ sie|oublie|esque[cç][ae]|dimentica|vergeet|zapomnij|забудь)
    | 忘[记記掉れ] | 잊어"""

_ABOUT_ME = r"(?: (?:that )?you (?:know|remember|have))?(?: (?:about|on) me)?"
_PHRASES: tuple[tuple[str, Command], ...] = (
    (
        r"what (?:do|can) you remember(?: about (?:me|us)| here| so far| (?:about|in) this (?:channel|group|chat))?"
        r"|what do you know about me"
        r"|what have you (?:remembered|saved|learned|learnt)(?: about me)?(?: so far)?"
        r"|(?:list|show|tell)(?: me)? (?:what|everything) you (?:remember(?: about me)?|know about me)"
        r"|(?:list|show)(?: me)?(?: all)?(?:(?: my| your| the| our)? (?:memories|notes)| (?:my|your) memory)|memories",
        ListMemories(),
    ),
    (
        rf"(?:forget(?: about)?|erase) everything{_ABOUT_ME}|forget (?:all )?(?:about )?me"
        r"|(?:forget|erase|delete|wipe) (?:everything|all)(?: (?:that )?you (?:know|remember)(?: about me)?| about me)"
        r"|forget everything i(?:'ve| have)?(?: ever)? told you|(?:forget|erase|delete|wipe) all(?: of)? my data"
        r"|(?:forget|erase|delete|wipe|clear)(?: all(?: of)?)? (?:(?:my|your|all) memories|(?:my|your) memory)",
        EraseAll(),
    ),
    (r"(?:(?:forget|delete|remove) )?(?:all(?: of them)?|them all|both(?: of them)?)", Pick((), everything=True)),
    # The menu's two words, as those who write in another language may translate them. Numbers work in all.
    (r"tod[oa]s?|tudo|tou(?:t|s|tes)|alles?|tutt[oie]|вс[её]|全部|すべて|全て|所有", Pick((), everything=True)),
    (r"ningun[oa]|nenhuma?|nada|aucune?|rien|kein(?:e|e?s)|nichts|nessun[oa]|ничего|なし|都不要?", Cancel()),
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
_NUMBER = r"(?:#|no\.? ?|numbers? )?\d{1,2}"
# Only words that surely mean "and": taken for one, "1 bis 3" or "1 o 3" would delete what was not meant.
_AND = r" (?:and|y|e|et|und|en|и) | ?[&+;和とو] ?"
_PICK = rf"(?:(?:forget|delete|remove) )?{_NUMBER}(?:(?: ?[-–~〜] ?| to |{_AND}| ){_NUMBER})*"


def parse_command(message: str) -> Command | None:
    """The command that a message gives, or None for chat."""
    message = _undecorated(message)
    command = _parse(message)
    if command or not (pleasantries := re.match(_PLEASANTRIES, message)):
        return command
    command = _parse(message[pleasantries.end() :])
    # "Sorry, all" and "well, yes" are too unclear to delete by.
    return None if isinstance(command, Pick | Confirm | Cancel) else command


def reminder_in(message: str) -> str | None:
    """What a message that is no command still asks to have remembered, as "remember that …. Now tell me …" does."""
    message = _undecorated(message)
    pleasantries = re.match(_PLEASANTRIES, message)
    _, body = _split_opening(message[pleasantries.end() :] if pleasantries else message)
    if not (match := re.match(_REMINDER, body)):
        return None
    text = grammar.without_closing_questions(body[match.end() :].strip())
    first = grammar.first_clause(text[:_LONGEST_CLAUSE])
    if first.endswith("?") or text[len(first) :].startswith("?"):
        return None
    # A few words with no verb of their own, as in "that outage in March", hold nothing to keep.
    says_more = len(text.split()) > _MOST_WORDS_THAT_POINT and not text.endswith("?")
    return text if says_more or grammar.is_statement(first, after_that=True) else None


def speaks_of_forgetting(message: str) -> bool:
    """Whether a message may ask to have something forgotten. It errs towards yes."""
    ends = (
        message if len(message) <= 2 * _LONGEST_CLAUSE else f"{message[:_LONGEST_CLAUSE]}\n{message[-_LONGEST_CLAUSE:]}"
    )
    return re.search(_ABOUT_FORGETTING, ends) is not None


def _undecorated(message: str) -> str:
    message = re.sub(rf"^(?:{_EMOJI}|\s)++", "", message).strip()
    return re.sub(r"(?i)^([*_]{1,2})((?:please )?(?:remember|forget)(?: that)?:?)\1", r"\2", message)


def _split_opening(message: str) -> tuple[str, str]:
    """The words such as "hey, could you please" that open a message, in lower case, and the rest."""
    end = opening.end() if (opening := re.match(_OPENING, message)) else 0
    return message[:end].lower(), message[end:]


def _parse(message: str) -> Command | None:
    opening, body = _split_opening(message)
    return _fixed_phrase(body) or _remember(opening, body) or _forget(opening, body)


def _fixed_phrase(body: str) -> Command | None:
    if len(body) > _SHORT:
        return None
    phrase = re.sub(_THANKS, "", unicodedata.normalize("NFKC", re.sub(_EMOJI, " ", body)).lower().strip())
    phrase = " ".join(re.sub("[,、،]", " ", phrase).replace("’", "'").replace("forget:", "forget ").split())
    # The bot shows its choices in quotation marks, and people copy them.
    phrase = phrase.lstrip(_WRAPPING).rstrip(_WRAPPING + ").!?。 ").removesuffix(" please")
    for pattern, command in _PHRASES:
        if re.fullmatch(pattern, phrase):
            return command
    if not re.fullmatch(_PICK, phrase):
        return None
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:(?: ?[-–~〜] ?| to )\D*(\d+))?", phrase):
        low, high = sorted((int(first), int(last or first)))
        numbers += range(low, high + 1)
    return Pick(tuple(dict.fromkeys(numbers)), has_verb=phrase.startswith(("forget", "delete", "remove")))


def _remember(opening: str, body: str) -> Remember | None:
    match = re.match(_REMEMBER, body)
    if not match or not (text := body[match.end() :].strip()):
        return None
    if match["colon"] or (opening.endswith("/") and not match["that"]):
        return Remember(text)
    if len(text) > _LONGEST_CLAUSE or not (match["that"] or re.search("please|pls|plz|kindly|you to", opening)):
        return None
    text = _without_courtesy(opening, text)
    is_plain = grammar.is_one_clause(text) and grammar.is_statement(text, after_that=bool(match["that"]))
    return Remember(text) if text and (is_plain or opening.endswith("/")) else None


def _forget(opening: str, body: str) -> Forget | None:
    match = re.match(_FORGET, body)
    if not match or len(body) > _LONGEST_QUERY:
        return None
    text = _without_courtesy(opening, body[match.end() :].strip()).rstrip(".! ")
    if match["colon"] or opening.endswith("/"):
        return Forget(text) if text else None
    first = grammar.first_clause(text)
    if not re.search(r"\w", first) or re.fullmatch(_NAMES_NOTHING, first) or grammar.asks_for_more(text):
        return None
    if match["topic"] or (match["that"] and grammar.is_statement(first, after_that=True)):
        # What follows a mark may be a reason, as in "…, we broke up", or the real message.
        breaks_off = re.match(r"\s*[^\w\s&]|\s*\n", text[len(first) :])
        return Forget(first, only_if_stored=True) if breaks_off else Forget(text)
    return Forget(text, only_if_stored=True) if grammar.is_noun_phrase(text) else None


def _without_courtesy(opening: str, text: str) -> str:
    """Takes off a closing "thanks", "please" or "ok?", and the question mark of "could you …?"."""
    text = re.sub(_TAG_QUESTION, "", re.sub(_THANKS, "", text).rstrip(", "))
    if "you" in opening:
        text = text.removesuffix("?")
    return re.sub(r"(?i),? please[.!]?$", "", text).rstrip()
