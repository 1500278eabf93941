"""Recognises messages that ask nothing of memory, or nothing without the messages before them."""

import re

from threadkeep.search.words import terms
from threadkeep.text.folding import fold

_COURTESY = re.compile(
    r"""\b(?:
        h+i+|he+y+a?|hello+|hiya|howdy|yo|greetings|(?:good\ ?)?(?:morning|afternoon|evening|night)|good\ day
      | how(?:'?s|\ is|\ are|\ r|\ have)\ (?:you|u|it|things|everything|life|your\ (?:day|week))
        (?:\ (?:doing|going|been))? | what'?s\ up
      | sup|long\ time\ no\ see|i'?m\ back|happy\ (?:new\ year|holidays|\w+day)|merry\ christmas
      | will\ do|you'?re\ (?:the\ best|a\ star|a\ lifesaver|welcome)|(?:did|does)\ the\ trick
      | thanks?(?:\ you)?\ for\ (?:the|your)\ (?:advice|answer|explanation|info|information|reminder|time|tips?)
      | thanks?|thx|ty|cheers|appreciated?|(?:good)?bye|see\ (?:you|ya)|take\ care|talk\ (?:to\ you\ )?(?:soon|later)
      | have\ a\ \w+\ (?:day|one|weekend|evening|night) | (?:nice|good)\ to\ (?:meet|see)\ you
      | ok(?:ay)?|alright|cool|great|nice|perfect|awesome|got\ it|sounds\ good|makes\ sense|no\ problem|lol|(?:ha){2,}
      | hola|buen[oa]s\ (?:dias|tardes|noches)|(?:muchas\ )?gracias(?:\ por\ (?:la|tu|su)\ ayuda)?
      | adios|ola|bom\ dia|obrigad[oa]
      | bonjour|bonsoir|salut|merci(?:\ beaucoup)?|au\ revoir|ciao|buongiorno|grazie(?:\ mille)?
      | hallo|guten\ (?:morgen|tag|abend)|danke(?:\ schon)?|vielen\ dank|tschuss|bedankt|hej|tack|dziekuje|merhaba
      | привет|здравствуите|спасибо|пока|مرحبا|شكرا
    )\b
    | 你好|您好|早上好|[谢謝]{2}[你您]?|再[见見]|こんにちは|こんばんは|(?:おはよう|ありがとう)(?:ございま(?:す|した))?
    | 안녕(?:하세요)?|감사합니다|고마워요?|(?:สวัสดี|ขอบคุณ)(?:ครับ|ค่ะ)?|नमस्ते|धन्यवाद""",
    re.VERBOSE,
)
_FILLER = re.compile(
    r"""\b(?:
        a|again|ah|all|and|bot|bunch|everybody|everyone|folks|for|friend|good|guys|help(?:ed|ful|s)?|i|is|it|later|lot
      | many|mate|much|now|oh|really|s|so|soon|super|team|that|the|there|this|to|today|tomorrow|too|u|very|was|well
      | work(?:ed|s)|wow|you|your|hope|re|are|doing|no|yes|yeah|exactly|what|needed|lovely|brilliant
      | anyway|assistant|buddy|coach|heaps|indeed|kindly|loads|million|ton
    )\b""",
    re.VERBOSE,
)
_ADDRESSEE = re.compile(r"(?<=[a-z])[ ,]+@?[A-Z][a-z]+[.! ]*$")
_POINTS_BACK = re.compile(
    r"^\W*(?:and|but|also|so|then|(?:what|how) about|y|et|und|e|а)\b"
    r"|\b(?:it|its|that|those|these|them|they|ones?|he|she|him|(?<!is )(?<!are )there|else|more|again|same|instead)\b"
    r"|^那|呢|それ|その|그거|그럼|แล้ว"
)


def is_small_talk(text: str) -> bool:
    """A greeting, a thanks or a goodbye, and nothing more."""
    if len(text) > 120:
        return False
    rest, courtesies = _COURTESY.subn(" ", fold(text))
    if not courtesies:
        return not any(map(str.isalnum, text)) and "?" not in text
    if re.search(r"(?i)\bup (?:tomorrow|later)", text):
        return False  # "What's up tomorrow?"
    if "?" in text and re.search(r"\w", rest) and not re.search(r"(?i)\bhow|\bup\b", text):
        return False  # "OK, is that good?"
    left = re.findall(r"\w+", _FILLER.sub(" ", rest))
    return not left or (len(left) == 1 and (name := _ADDRESSEE.search(text)) is not None and left[0] in fold(name[0]))


def is_follow_up(folded: str, term_count: int) -> bool:
    """A short message that leans on what was just said, such as "and the second one?"."""
    if len(folded) > 80:
        return False
    return term_count == 0 or (term_count <= (4 if folded.isascii() else 12) and bool(_POINTS_BACK.search(folded)))


def points_at_something(text: str) -> bool:
    """Whether a message that comes with a quote has its subject there, as "translate this" and "thoughts?" do."""
    folded, count = fold(text), len(terms(text))
    has_pointer = re.search(r"\bthis\b", folded) is not None and len(folded) <= 80
    return not is_small_talk(text) and (count <= 1 or has_pointer or is_follow_up(folded, count))
