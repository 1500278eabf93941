"""Judge whether the value after "password is" or "token=" is a secret, or just prose, code or a placeholder."""

import re
from itertools import pairwise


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
    any object input value pflicht pflichtfeld
""")
_KEY_WORDS = r"pass(?:word|wd|phrase)?|pwd?|secret|token|key|api|access|auth|jwt|user(?:name)?|credentials?"
_FILLER_WORDS = "my|your|the|a|some|new|old|db|database|app|client|test|secure|strong|wrong|correct|hashed|value"
_EXAMPLE_WORD = rf"(?:(?:{_KEY_WORDS}|{_FILLER_WORDS})[ _-]?)"
# A password may start with "$", "<" or "your", so the whole value has to read as a placeholder.
_PLACEHOLDER = rf"""(?ix) \[secret | ^[<{{\[(](?:[a-z_ .-]*|.*[>}}\])])$ | ^\$?\{{ | ^\$\( | ^%[(s] | ^%\w+%$ | ^\W*$
    | ^\$(?:(?-i:[A-Z][A-Z_]*\d?)|[a-z_:]*(?:{_KEY_WORDS})[a-z_]*)$ | x{{4}} | \*{{3}} | \.{{3}} | …
    | placeholder | redacted | ^(?=\D*$).*(?<![a-z])(?:your|here|insert|replace|todo|dummy|fake|example)(?![a-z])
    | ^change[_-]?me$ | ^(?:{_KEY_WORDS})$ | ^{_EXAMPLE_WORD}{{2,6}}$"""
_CODE = rf"""(?x) ^[A-Za-z_][\w.]*[(\[] | ^[A-Za-z_]+(?:\.[A-Za-z_]+)+$ | ^\w+:// | ^[~.]{{0,2}}/[a-z.]+/ | ^[?:$]\d?$
    | ^[A-Z]+(?:_[A-Z]+)+$ | ^(?=[A-Za-z][a-z]*[A-Z_])[A-Za-z_]*(?i:{_KEY_WORDS})[A-Za-z_]*$"""
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# A measure, a date, an algorithm or a compound adjective: "12-character", "100%", "SHA256", "base64-encoded".
_TECHNICAL_TERM = r"""(?ix) \d{1,3} (?: [-+–]\d{0,3} | (?:\.\d+)?% | -[a-z-]+ | [a-z]{1,2}
        | (?:char(?:acter)?|digit|letter|time|min(?:ute)?|hour|day|week|month|year)s ) | \d{4}-\d\d-\d\d
    | (?:sha|md|rsa|aes|[hre]s|ed|base|argon|pbkdf|oauth|utf)-?\d{1,5}(?:id)? | \w+-(?:only|[a-z]+ed) | 1password"""
_SECRET_NAME = r"""(?ix) (?: (?:api|access|secret|private|account|signing|encryption|master|auth|app|client|service
    |admin|role|license|bot|refresh|session|bearer|jwt|webhook|shared|consumer)[ _.-]?(?:key|token|secret)
    | (?-i:_TOKEN|_SECRET) ) $"""
_PUBLIC_NAME = r"""(?ix) (?: public|publishable|primary|foreign|partition|sort|cache|idempotency|object|s3|ssh|host
    |page|next|continuation|pull|tls )[ _.-]?(?:key|token|secret)$"""


def is_placeholder(value: str) -> bool:
    return re.search(_PLACEHOLDER, value[:200]) is not None


def is_literal(value: str) -> bool:
    return not is_placeholder(value)


def is_argument(value: str) -> bool:
    """False of the ports in "--name mongo -p 80:80", and of the prose in "-p is insecure" and "the -p flag"."""
    is_prose = value in _FUNCTION_WORDS or value in ("flag", "option", "argument")
    return is_literal(value) and not is_prose and not re.fullmatch(r"\S*\d:\d{2,5}(?:/[a-z]+)?", value)


def is_source_code(value: str) -> bool:
    """Whether it is a call, an attribute, a path or a variable's name: where a secret comes from, not the secret."""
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
    if (
        len(value) < 6
        or " " in value
        or is_placeholder(value)
        or is_source_code(value)
        or re.search(_PUBLIC_NAME, name)
    ):
        return False
    if re.search(_SECRET_NAME, name):
        if re.search(r"_SECRET(?:_KEY)?$", name) and is_word_password(value):
            return True
        return is_random(value) or (bool(re.search(r"[A-Za-z]", value)) and has_digit_or_symbol(value))
    # A bare "key", "token" or "secret" also introduces names, ids and commits.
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
    is_count_or_address = re.fullmatch(r"\d+[a-z]+|[\w.+-]+@[\w.-]+\.[a-z]{2,}", value)
    return (
        bool(mixed) and len(value) >= 6 and not is_count_or_address and not is_source_code(value) and is_literal(value)
    )


def _describes(word: str) -> bool:
    word = word.lower().strip("!*_")
    ends_like_one = re.search(r"...(?:ed|ing|ly|[ai]ble|less|ful|ous|ric|ive)$|n['’]t$", word)
    return word in _FUNCTION_WORDS or word in _DESCRIPTIONS or ends_like_one is not None


def is_word_password(value: str) -> bool:
    return len(value) >= 4 and not _describes(value) and not re.fullmatch(_TECHNICAL_TERM, value)


def is_label_text(quoted: str) -> bool:
    """Quoted text such as "Password is required", which a form shows under the name `password`."""
    words = quoted.lower().split()
    if len(words) == 1:
        return len(quoted) < 3 or words[0] in _DESCRIPTIONS or words[0] == "required" or words[0] != quoted.lower()
    return not words or any(word in _FUNCTION_WORDS or "password" in word for word in words) or not words[0].isalnum()


def is_word_list(phrase: str) -> bool:
    """Whether the words are too unconnected to be a sentence."""
    words = phrase.lower().split()
    if len(words) >= 12:
        return sum(word in _FUNCTION_WORDS for word in words) <= 2
    return _FUNCTION_WORDS.isdisjoint(words) and sum(map(_describes, words)) <= len(words) // 4
