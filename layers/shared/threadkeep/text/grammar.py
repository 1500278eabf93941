"""Tell the shape of a few English words: one statement, one noun phrase, or more than that.

This is a rough grammar with no dictionary. What it cannot place counts as more, and so goes to the model.
"""

import re

_MOST_STATEMENT_WORDS = 40
_MOST_PHRASE_WORDS = 6

_SUBJECT = r"(?: i | we | you | he | she | they | im | ive )"
_DETERMINER = r"(?: the | an? | my | our | your | his | her | their | this | these | those | some | every | each )"
_PREPOSITION = r"(?: of | in | on | at | for | from | with | about | to | by | after | before | until | during )"
_QUESTION_WORD = r"(?: what | when | where | which | who | why | how )"
_AUXILIARY = r"""(?: am | is | are | was | were | has | have | had | must | should | will | would | can | could | cannot
    | does | do | did | \w+n't | cant | wont | dont | doesnt | isnt | (?:it|that|there)'s )"""
_INFLECTED = r"""(?: [a-z]{2,}[^\Wsui]s | [a-z]{2,}ed | got | gave | told | said | sent | wrote | made | went | saw
    | met | took | left | quit | won | lost | paid | bought | came | ran | broke | uses )"""
_REQUEST_VERB = r"""(?: give | tell | show | send | help | suggest | recommend | explain | write | make | find | list
    | plan | try | use | fix | check | cancel | refund | need | want | feel | let'?s | just | now )"""

# "That" before one of these cannot point at a thing, as it does in "that rash".
_OPENS_STATEMENT = rf"""(?ix) (?: {_SUBJECT} | {_DETERMINER} | {_PREPOSITION} | it | there | all | no | both | most
    | (?:every|no|some)(?:one|body|thing) | people | today | tonight | tomorrow | yesterday | two | three | four | five
    | (?:last|next)\ (?:week|month|year|night|\w+day) | \S+\ and ) \b"""
_QUOTATION = r"""["“][^"“”\n]{1,200}["”]|(?<!\w)['‘][^'‘’\n]{1,200}['’](?!\w)"""
_ABBREVIATION = r"(?i)\b(?:dr|mrs?|ms|prof|st|vs|approx|e\.g|i\.e)\.|\b[ap]\.m\.(?= (?-i:[a-z]))"
_STOP = rf"""(?ix) [.!?;:…]["”)]?\s | [\n—。！？；，] | \.\.\. | \s[-–]+\s
    | \s(?: so | but | because | if | then | though | although | while | please | pls | {_QUESTION_WORD} )\s"""
_JOINT = r",\s(?:(?:and|or)\s)?|,(?=[a-z])|\s(?:and|or|&)\s"
_ASKS = r"""(?ix) [?？] (?:$|[\s!)"”]) | \b (?: (?:give|tell|show|send|help|get|find|make|write)\ (?:me|us) | let'?s
    | (?:can|could|should|would|will|do)\ (?:i|we|you) | is\ (?:it|this|that|there) ) \b"""
_IMPERATIVE = rf"""(?ix) (?: {_REQUEST_VERB} | {_QUESTION_WORD} | (?:i|we)(?:'d|'ll|\ need|\ want)
    | (?!(?:{_SUBJECT}|{_PREPOSITION}|{_AUXILIARY}|not|never|it)\b) \w+\ (?:the|an?|my|me|us|it|this|that) ) \b"""
# A request that follows a statement with no mark between them.
_RUNS_ON = rf"""(?ix) \S\ (?!(?:{_SUBJECT}|{_AUXILIARY}|to|always|never|usually)\ )\S+
    \ (?: (?:suggest|recommend|explain|cancel|refund|write|fix|send|give)\ (?:{_DETERMINER}|it|something)
        | any\ (?:\w+\ )?(?:ideas|tips|advice|suggestions) ) \b"""
_POINTS_BACK = rf"(?x) {_PREPOSITION}\ (?: my | our | your | last | yesterday | earlier )"
_NOT_IN_A_PHRASE = rf"""(?x) {_SUBJECT}(?:'\w+)? | {_AUXILIARY} | {_QUESTION_WORD} | it | me | that | not | never | now
    | today | tonight | instead | anyway | again | always | often | sometimes | lately | already | every | lol | lot
    | keeps | fails | failed | broken | missing | working"""


def is_statement(text: str, *, after_that: bool) -> bool:
    """Whether the text opens with a subject and its verb, where "recipe you gave me" only names a thing."""
    words = _words(text)
    if len(words) < 2 or re.fullmatch(rf"(?x) {_AUXILIARY} | {_QUESTION_WORD} | to | me | us", words[0]):
        return False
    if re.match(_OPENS_STATEMENT if after_that else rf"(?x) {_SUBJECT}\b", " ".join(words)):
        return True
    for place, word in enumerate(words[1:], 1):
        if re.fullmatch(rf"(?x) {_SUBJECT}(?:'\w+)? | {_QUESTION_WORD} | that | it(?:'?s)?", word):
            return False
        if re.fullmatch(_POINTS_BACK, f"{words[place - 1]} {word}"):
            return False
        if _is_verb(word, before=words[place - 1]):
            return True
    # A plural's verb has no ending to know it by, but "that" does not point at a plural.
    return after_that and re.fullmatch(r"\w+[^\Wsui]s", words[0]) is not None


def is_one_clause(text: str) -> bool:
    """Whether no second statement, request or question follows the first."""
    if len(text.split(maxsplit=_MOST_STATEMENT_WORDS)) > _MOST_STATEMENT_WORDS:
        return False
    plain = _plain(text)
    # In "cashews give me a rash", the verb is the statement's own.
    rest = re.sub(rf"(?ix) ^(?:(?!{_SUBJECT}\b)[\w-]+\ )? \w+[^\Wsui]s\ (?:give|help|make)\ (?:me|us)\b", "", plain)
    if len(re.findall(rf"(?ix) \b{_SUBJECT}\b", plain)) > 1 or re.search(_ASKS, rest) or re.search(_RUNS_ON, plain):
        return False
    return first_clause(text) == text


def is_noun_phrase(text: str) -> bool:
    """Whether the text is a short name for something, such as "my old address"."""
    words = _words(text)
    if not 0 < len(words) <= _MOST_PHRASE_WORDS or words[0] == "to" or not is_one_clause(text):
        return False
    is_for_a_while = re.search(r"\b(?:for (?:a|the) (?:moment|second|sec|minute|while|bit)|the time)$", " ".join(words))
    return not is_for_a_while and not any(re.fullmatch(_NOT_IN_A_PHRASE, word) for word in words)


def first_clause(text: str) -> str:
    """The text up to where another clause may begin. A list, as in "nuts, eggs and soy", does not end it."""
    plain = _plain(text)
    end = stop.start() if (stop := re.search(_STOP, plain)) else len(plain)
    for joint in re.finditer(_JOINT, plain[:end], re.IGNORECASE):
        if not _continues(plain[: joint.start()], joint[0], plain[joint.end() : end]):
            return text[: joint.start()]
    return text[:end].rstrip(",") if stop else text


def asks_for_more(text: str) -> bool:
    """Whether the text holds a question, or a request after its first clause."""
    plain = _plain(text)
    later = re.split(f"{_STOP} | {_JOINT}", plain[len(first_clause(text)) :])
    return bool(re.search(_ASKS, plain)) or any(re.match(_IMPERATIVE, clause.strip()) for clause in later)


def without_closing_questions(text: str) -> str:
    """Leaves out the sentences at the end that are questions, but never the first sentence."""
    plain, end = _plain(text), len(text)
    for gap in reversed(list(re.finditer(r"(?<=[.!?])\s+|\n+", plain))):
        if not plain.endswith("?", 0, end):
            break
        end = gap.start()
    return text[:end].rstrip()


def _continues(before: str, joint: str, after: str) -> bool:
    """Whether what follows a comma or an "and" belongs to the clause before it."""
    is_comma = joint.strip() == ","
    if not is_comma and not re.match(rf"(?ix) {_SUBJECT}\b", before) and not _has_verb(before):
        return not re.match(_IMPERATIVE, after) and (len(before.split()) < 3 or not _opens_clause(after))
    if _opens_clause(after) or re.match(_IMPERATIVE, after):
        return False
    is_item = re.match(r"(?:[^\s,]+ ){0,2}[^\s,]+(?:,| and | or )", after)
    return not is_comma or bool(is_item or re.fullmatch(r"(?:not|never) .*|(?:[A-Z0-9]\S* ?){1,3}", after))


def _opens_clause(text: str) -> bool:
    return bool(re.search(rf"(?ix) \b(?:{_SUBJECT}|{_AUXILIARY}|it|its)\b", text)) or _has_verb(text)


def _has_verb(text: str) -> bool:
    """The last word is not counted: there, an ending more likely makes a plural."""
    words = re.findall(r"[\w']+", text)
    return any(_is_verb(words[place], before=words[place - 1]) for place in range(1, len(words) - 1))


def _is_verb(word: str, before: str) -> bool:
    if re.fullmatch(f"(?x){_AUXILIARY}", word):
        return True
    is_before_a_noun = re.fullmatch(rf"(?ix) {_DETERMINER} | {_PREPOSITION} | and | or | two | three | few", before)
    return not is_before_a_noun and re.fullmatch(f"(?x){_INFLECTED}", word) is not None


def _words(text: str) -> list[str]:
    return re.findall(r"\w[\w'-]*", _plain(text).lower())


def _plain(text: str) -> str:
    """The text at the same length, with quotations and abbreviations blanked, since their marks end nothing."""
    for pattern in (_QUOTATION, _ABBREVIATION):
        text = re.sub(pattern, lambda match: "X" * len(match[0]), text)
    return text.replace("’", "'")
