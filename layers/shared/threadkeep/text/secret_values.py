"""Judge whether the value after "password is" or "token=" is a secret, or just prose, code or a placeholder."""

import re
from itertools import pairwise, takewhile

CJK = r"[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uffef]"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FUNCTION_WORDS = _words("""
    a about after again all already also always an and any are as at be because btw been before being both but by can
    could did do does either for from had has have he her here his how i if in into is it its just less like may me
    more most much must my never no nor not nothing now of off often on one only or our out over quite rather same she
    should so some something somewhere still such than that the their them then there these they this those to too
    under up us very was way we were what whatever when where which who why will with would yes you your yours mine
    ours theirs el la le les un une der die das ein nicht muy très
""")
# What people say about a password, as opposed to what it is.
_DESCRIPTIONS = _words("""
    bad blank broken case-sensitive clear complex correct crucial different due easy empty enough essential false fine
    forgotten given good gone great hard hidden important incorrect insecure invalid kept key known long lost
    mandatory necessary new nil none null ok okay old optional plain plaintext present private public random ready
    reset right safe secure sensitive sent set short shown simple stolen strong sufficient terrible tricky true
    undefined unique unknown unsafe unset valid weak written wrong str string text bytes bool boolean int varchar char
    any object input value
""")
_KEY_WORDS = r"pass(?:word|wd|phrase)?|pwd?|secret|token|key|api|access|auth|jwt|user(?:name)?|credentials?"
_FILLER_WORDS = "my|the|a|some|new|old|db|database|app|client|test|secure|strong|wrong|correct|hashed|value"
_EXAMPLE_WORD = rf"(?:(?:{_KEY_WORDS}|{_FILLER_WORDS})[ _-]?)"
_PLACEHOLDER = rf"""(?ix) \[secret | ^[<{{\[(] | ^\$[{{(]? (?-i:[A-Z_]+|[a-z_]+) [}})]?$ | ^\$[{{(]
    | ^%[(s] | ^%\w+%$ | ^\W*$ | x{{4}} | \*{{3}} | \.{{3}} | … | placeholder | redacted | ^example
    | ^your | (?<![a-z0-9])(?:your|here|insert|replace|todo|dummy|fake)(?![a-z0-9])
    | ^change[_-]?me$ | ^(?:{_KEY_WORDS})$ | ^{_EXAMPLE_WORD}{{2,6}}(?:123)?$"""
_CODE = rf"""(?x) ^[A-Za-z_][\w.]*[(\[] | ^[A-Za-z_]+(?:\.[A-Za-z_]+)+$ | ^\w+:// | ^[~.]{{0,2}}/[a-z.]+/ | ^[?:$]\d?$
    | ^[A-Z]+(?:_[A-Z]+)+$ | ^(?=[A-Za-z][a-z]*[A-Z_])[A-Za-z_]*(?i:{_KEY_WORDS})[A-Za-z_]*$"""
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# A measure, a date, an algorithm or a compound adjective: "12-character", "SHA256", "base64-encoded".
_TECHNICAL_TERM = r"""(?ix) \d{1,3}(?:[-+–]\d{0,3}|-[a-z-]+|[a-z]{1,2}) | \d{4}-\d\d-\d\d
    | (?:sha|md|rsa|aes|[hre]s|ed|base|argon|pbkdf|oauth|utf)-?\d{1,5}(?:id)? | \w+-(?:only|[a-z]+ed) | 1password"""
_SECRET_NAME = r"""(?ix) (?: secret | (?:api|access|secret|private|account|signing|encryption|master|auth|app|client
    |service|admin|role|license|bot|refresh|session|bearer)[ _.-]?(?:key|token) | (?-i:_TOKEN) ) $"""
_PUBLIC_NAME = r"""(?ix) (?: public|publishable|primary|foreign|partition|sort|cache|idempotency|object|s3|ssh|host
    |page|next|continuation )[ _.-]?(?:key|token)$"""


def is_placeholder(value: str) -> bool:
    return re.search(_PLACEHOLDER, value[:200]) is not None


def is_literal(value: str) -> bool:
    return not is_placeholder(value)


def is_argument(value: str) -> bool:
    """False of the prose in "docker login -p is insecure" and "the -p flag"."""
    return is_literal(value) and value not in _FUNCTION_WORDS and value not in ("flag", "option", "argument")


def is_code(value: str) -> bool:
    """A call, an attribute, a path or a variable's name: where a secret comes from, not the secret."""
    return re.search(_CODE, value[:200]) is not None


def is_random(value: str) -> bool:
    """Whether some run of the value mixes digits, capitals and small letters more than a name does."""
    for run in re.findall(r"[A-Za-z0-9]{10,}", value[:400]):
        kinds = ["9" if char.isdigit() else "A" if char.isupper() else "a" for char in run]
        if "9" in kinds:
            if sum(left != right and left + right != "Aa" for left, right in pairwise(kinds)) >= 2:
                return True
        elif 0.3 <= kinds[1:].count("A") / len(run) <= 0.8:
            return True
    return False


def has_key_material(block: str) -> bool:
    return re.search(r"[A-Za-z0-9+/]{16}", block) is not None


def is_credential(value: str) -> bool:
    return is_literal(value) and (is_random(value) or bool(re.search(r"\d.*[a-zA-Z].*\d|=$", value[:200])))


def is_key(value: str, name: str) -> bool:
    """`name` is the text up to the end of the word that introduces the value."""
    if len(value) < 6 or " " in value or is_placeholder(value) or is_code(value) or re.search(_PUBLIC_NAME, name):
        return False
    if re.search(_SECRET_NAME, name):
        if re.search(r"_SECRET(?:_KEY)?$", name) and is_word_password(value):
            return True
        return is_random(value) or (bool(re.search(r"[A-Za-z]", value)) and has_digit_or_symbol(value))
    # A bare "key" also introduces ids, commits and file names.
    is_commit = re.fullmatch(r"[0-9a-f]{40}", value) and not re.search(r"(?i)token$|private", name)
    return is_opaque(value) and not is_commit


def is_opaque(value: str) -> bool:
    """A long random string that is neither a UUID nor a file name."""
    plain = re.fullmatch(r"[\w%+/=.~|:-]{16,}", value) and not re.search(r"\.[a-z]{2,4}$", value)
    return bool(plain) and is_random(value) and not re.fullmatch(_UUID, value)


def has_digit_or_symbol(value: str) -> bool:
    """True of "hunter2" and "p@ss", but not of a measure such as "12-character" or of "wrong!"."""
    if len(value) < 4 or re.fullmatch(_TECHNICAL_TERM, value):
        return False
    return re.search(r"[\d@#$%^&+=~]|\w[!*?]\w", value) is not None


def is_unmistakable_password(value: str) -> bool:
    """For a value that follows the word "password" with nothing to say that it is one."""
    mixed = re.search(r"[A-Za-z]", value) and re.search(r"\d", value) and has_digit_or_symbol(value)
    return bool(mixed) and len(value) >= 6 and not is_code(value) and is_literal(value)


def _describes(word: str) -> bool:
    word = word.lower().strip("!*_")
    ends_like_one = re.search(r"...(?:ed|ing|ly|[ai]ble|less|ful|ous|ric|ive)$|n['’]t$", word)
    return word in _FUNCTION_WORDS or word in _DESCRIPTIONS or ends_like_one is not None


def is_word_password(value: str) -> bool:
    return len(value) >= 4 and not _describes(value)


def is_word_password_in_cjk(value: str, rest: str) -> bool:
    """A Latin word that ends the clause. One that is followed by more, as in "Bitwardenで管理", is talked about."""
    ends_clause = re.match(r"[.,]?\s*(?:$|\n)|[。，、！]|です|だ|입니다|이에요|예요", rest[len(value) :])
    return bool(ends_clause) and value.isascii() and is_word_password(value)


def is_foreign_word_password(value: str, rest: str, after_colon: bool) -> bool:
    """Only English adjectives are known here, so elsewhere it takes a colon or a capital to mark a plain word."""
    is_marked = after_colon or (value[:1].isupper() and value not in ("Pflicht", "Pflichtfeld"))
    return is_marked and spoken_password_length(rest) == len(value)


def is_label_text(quoted: str) -> bool:
    """Quoted text such as "Password is required", which a form shows under the name `password`."""
    words = quoted.lower().split()
    if len(words) == 1:
        return len(quoted) < 3 or words[0] in _DESCRIPTIONS or words[0] == "required" or words[0] != quoted.lower()
    return not words or any(word in _FUNCTION_WORDS or "password" in word for word in words) or not words[0].isalnum()


def is_word_list(phrase: str) -> bool:
    return sum(word in _FUNCTION_WORDS for word in phrase.lower().split()) <= 2


def spoken_password_length(rest: str) -> int:
    """How much of the text after "the password is" is a password made of plain words; 0 if it reads as prose."""
    clause = re.split(r"[.,;:?](?:\s|$)|[\n\"'`)}]\B|\n| [-–—(]", rest, maxsplit=1)[0].rstrip()
    words = clause.split(" ")
    leading = list(takewhile(lambda word: word.lower() not in _FUNCTION_WORDS, words))
    if len(leading) == 1 and is_word_password(words[0]):
        ends_clause = len(words) == 1 or words[1] in ("and", "but", "if", "so", "for", "now", "by", "btw")
        return len(words[0]) if ends_clause else 0
    plain = all(word.isalpha() and word.islower() for word in words)
    if plain and leading == words and len(words) >= 3 and sum(map(_describes, words)) <= (len(words) > 3):
        return len(clause)
    return 0
