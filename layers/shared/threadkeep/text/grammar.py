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
_INFLECTED = r"""(?: [a-z]{2,}[^\Wsui]s | (?!need\b)[a-z]{2,}ed | got | gave | told | said | sent | wrote | made | went
    | saw | met | took | left | quit | won | lost | paid | bought | came | ran | broke | uses | drove | flew | sold
    | built | found | became | began | grew | kept | spent )"""
_NEVER_A_NOUN = rf"(?x) {_AUXILIARY} | belongs | depends | expires | happens | matters | needs | owns | requires"
_REQUEST_VERB = r"""(?: give | tell | show | send | help | suggest | recommend | explain | write | make | find | list
    | plan | try | use | fix | check | cancel | refund | need | want | feel | let'?s | just | now | start )"""

# "That" before one of these cannot point at a thing, as it does in "that rash".
_OPENS_STATEMENT = rf"""(?ix) (?: {_SUBJECT} | {_DETERMINER} | it | there | all | no | both | most
    | (?:every|no|some)(?:one|body|thing) | people | today | tonight | tomorrow | yesterday | two | three | four | five
    | (?:last|next)\ (?:week|month|year|night|\w+day) | \S+\ and
    | {_PREPOSITION}\ .+\ (?:{_SUBJECT}|{_DETERMINER}) ) \b"""
_QUOTATION = r"""["“][^"“”\n]{1,200}["”]|(?<!\w)['‘][^'‘’\n]{1,200}['’](?!\w)"""
_ABBREVIATION = r"(?i)\b(?:dr|mrs?|ms|prof|st|vs|approx|e\.g|i\.e)\.|\b[ap]\.m\.(?= (?-i:[a-z]))"
# What describes the subject before its verb comes: "the man who fixes the boiler is", "my son, Leo, is".
_ASIDE = rf"""(?ix) ^ {_DETERMINER} \ [\w'-]+ (?:\ (?!(?:{_AUXILIARY}|{_INFLECTED})\b)[\w'-]+){{0,2}}? (?P<aside>
    ,\ (?-i:[A-Z])\w+, | \ (?:(?:that|who|whose|which|where)(?:\ {_SUBJECT})?+|{_SUBJECT})(?:\ [\w'-]+){{1,8}}? )
    (?=\ {_AUXILIARY}\ )"""
_STOP = rf"""(?ix) [.!?;:…]["”)]?\s | [\n—。！？；，] | \.\.\. | \s[-–]+\s
    | \s(?: so | but | because | if | then | though | although | while | please | pls | {_QUESTION_WORD} )\s"""
_JOINT = r",\s(?:(?:and|or)\s)?|,(?=[a-z])|\s(?:and|or|&)\s"
_ASKS = r"""(?ix) [?？] (?:$|[\s!)"”]) | \b (?: (?:give|tell|show|send|help|get|find|make|write|teach)\ (?:me|us)
    | let'?s | (?:can|could|should|would|will|do)\ (?:i|we|you) | is\ (?:it|this|that|there) ) \b"""
_IMPERATIVE = rf"""(?ix) (?: {_REQUEST_VERB} | {_QUESTION_WORD} | (?:i|we)(?:'d|'ll|\ need|\ want)
    | (?!(?:{_SUBJECT}|{_PREPOSITION}|{_AUXILIARY}|not|never|it)\b) \w+\ (?:the|an?|my|me|us|it|this|that) ) \b"""
_REPORTS = r"(?: thinks? | thought | says? | said | knows? | believes? | hopes? | means | that )"
_ADVERB = r"""(?: not | never | always | often | also | still | just | already | only | even | now | both | all
    | [a-z]+ly | sometimes )"""
# Before "the" or "me", a word is most likely a verb, unless it is one of these.
_LEADS_TO_A_NOUN = rf"""(?x) {_PREPOSITION} | {_ADVERB} | {_REPORTS} | {_INFLECTED} | [a-z]{{2,}}ing | and | or | as
    | than | like | near | over | under | into | onto | inside | outside | behind | beside | between | above | below
    | around | across | along | against | through | throughout | without | within | via | per | off | up | down | out
    | back | past | since | except | towards? | opposite | beneath | among | beyond | despite | plus | half | once
    | twice | quite | such | be | been | me | him | her | us | them | it | worth"""
_OBJECT = r"""(?x) (?: the | an? | my | our | this | some | me | us | it | them | something | anything ) (?:\ |$)
    (?! (?:\w+\ )? (?: (?:minute|hour|night|week|weekend|fortnight|month|quarter|year|morning|afternoon|evening
        | time|spring|summer|autumn|fall|winter|way|lot|bit|little|most|same|\w*day)s?\b ) )"""
_PLEADS = r"""(?x) \b(?: any\ (?:\w+\ )?(?:ideas|tips|advice|suggestions) | (?:what|how|where|who)'?s
    | stop\ \w+ing\ m[ey] | (?:suggest|recommend|explain)\ \w+
    | (?:cancel|refund|write|fix|send|give|make)\ (?:the|an?|my|it|one|something) | help$ )\b"""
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
    # In "that song Adele released" and "that thing with the headers", "that" points at a thing.
    may_point = after_that and not (text.split()[0].istitle() or re.fullmatch(r"[\w']+[^\Wsui]'?s", words[0]))
    for place, word in enumerate(words[1:], 1):
        if may_point and re.fullmatch(rf"(?x) {_DETERMINER} | called | named", word):
            return False
        if re.fullmatch(rf"(?x) {_SUBJECT}(?:'\w+)? | {_QUESTION_WORD} | that | it(?:'?s)?", word):
            return False
        if re.fullmatch(_POINTS_BACK, f"{words[place - 1]} {word}"):
            return False
        if _is_verb(word, before=words[place - 1]):
            is_close = place == 1 or (place == 2 and len(words) > 3)
            return is_close or not may_point or re.fullmatch(_NEVER_A_NOUN, word) is not None
    # A plural's verb has no ending to know it by, but "that" does not point at a plural.
    return after_that and re.fullmatch(r"\w+[^\Wsui]s", words[0]) is not None


def is_one_clause(text: str) -> bool:
    """Whether no second statement, request or question follows the first."""
    if len(text.split(maxsplit=_MOST_STATEMENT_WORDS)) > _MOST_STATEMENT_WORDS:
        return False
    plain = _plain(text)
    # In "cashews give me a rash", the verb is the statement's own.
    rest = re.sub(rf"(?ix) ^(?:(?!{_SUBJECT}\b)[\w-]+\ )? \w+[^\Wsui]s\ (?:give|help|make)\ (?:me|us)\b", "", plain)
    subjects = re.findall(rf"(?ix) \b{_REPORTS}\ {_SUBJECT}\b | \b({_SUBJECT})\b", plain)
    if sum(map(bool, subjects)) > 1 or re.search(_ASKS, rest) or _runs_on(plain):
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
    clause_follows = True
    for joint in re.finditer(_JOINT, plain[:end], re.IGNORECASE):
        after = plain[joint.end() : end]
        clause_follows = clause_follows and _opens_clause(after)  # A long list is read once, not once for each item.
        if not _continues(plain[: joint.start()], joint[0], after, clause_follows):
            return text[: joint.start()]
    return text[:end].rstrip(",") if stop else text


def asks_for_more(text: str) -> bool:
    """Whether the text holds a question, or a request after its first clause."""
    plain = _plain(text)
    later = re.split(f"{_STOP} | {_JOINT}", plain[len(first_clause(text)) :])
    if re.search(_ASKS, plain) or _runs_on(_plain(first_clause(text))):
        return True
    return any(re.match(_IMPERATIVE, clause.strip()) for clause in later)


def without_closing_questions(text: str) -> str:
    """Leaves out the sentences at the end that are questions, but never the first sentence."""
    plain, end = _plain(text), len(text)
    for gap in reversed(list(re.finditer(r"(?<=[.!?])\s+|\n+", plain))):
        if not plain.endswith("?", 0, end):
            break
        end = gap.start()
    return text[:end].rstrip()


def _runs_on(plain: str) -> bool:
    """Whether a second subject or verb follows the first with no mark, as in "we use pnpm update the image"."""
    written = [word.strip(".,!") for word in plain.split()[:_MOST_STATEMENT_WORDS]]
    words = [word.lower() for word in written]
    start = _after_verb(words)
    for place in range(start, len(words)):
        before, word, after = words[place - 1], words[place], " ".join(words[place + 1 : place + 4])
        if re.fullmatch(rf"(?x) {_REPORTS} | who | which", before) and place >= start + (before == "that"):
            return _runs_on(" ".join(written[place:]))  # A clause that belongs to this one may run on in its turn.
        if not written[place].islower() and word != "i":
            continue
        if re.fullmatch(rf"(?x) {_DETERMINER} | {_PREPOSITION} | and | or", before) or _ends_a_verb(words[: place + 1]):
            continue
        if re.fullmatch(rf"(?x) (?!you$){_SUBJECT}(?:'\w+)?", word):
            return words[place - 2] != "the" or _runs_on(" ".join(written[place:]))  # "It is the book I am reading".
        if re.match(_PLEADS, f"{word} {after}".strip()) or (place > start and _is_second_verb(word, after)):
            return True
    return False


def _is_second_verb(word: str, after: str) -> bool:
    if not after or not word.isalpha():
        return False
    takes_an_object = re.match(_OBJECT, after) and not re.fullmatch(_LEADS_TO_A_NOUN, word)
    return bool(takes_an_object or re.fullmatch(f"(?x){_AUXILIARY}", word))


def _ends_a_verb(words: list[str]) -> bool:
    """Whether the last word still belongs to the verb, as in "have never seen"."""
    return re.search(rf"(?x) (?:\b{_AUXILIARY}|'ve|'m) (?:\ {_ADVERB})+ \ \w+$", " ".join(words[-5:])) is not None


def _after_verb(words: list[str]) -> int:
    """The place of the first word after the subject and its verb. A verb with no ending is guessed to come third."""
    if words and re.fullmatch(rf"(?x) {_SUBJECT}(?:'\w+)?", words[0]):
        place = 0 if re.fullmatch(r"im|ive|\w+'(?:m|re|s|ve)", words[0]) else 1
    elif "and" in words[1:3]:  # Two subjects, of which the second has the verb.
        second = words.index("and") + 1
        return second + _after_verb(words[second:])
    else:
        verbs = [place for place in range(1, len(words)) if _is_verb(words[place], before=words[place - 1])]
        sure = [place for place in verbs if re.fullmatch(f"(?x){_AUXILIARY}", words[place])]
        place = (sure or verbs or [2])[0]
    helper = rf"(?x) {_ADVERB} | (?!(?:am|is|are|was|were|has|have|had)$){_AUXILIARY}"
    while place < len(words) and re.fullmatch(helper, words[place]):
        place += 1
    return place + 1


def _continues(before: str, joint: str, after: str, clause_follows: bool) -> bool:
    """Whether what follows a comma or an "and" belongs to the clause before it."""
    is_comma = joint.strip() == ","
    if not is_comma and not re.match(rf"(?ix) {_SUBJECT}\b", before) and not _has_verb(before):
        return not re.match(_IMPERATIVE, after) and (len(before.split()) < 3 or not clause_follows)
    if clause_follows or re.match(_IMPERATIVE, after):
        return False
    is_item = re.match(r"(?:[^\s,]+ ){0,2}[^\s,]+(?:,| and | or )", after)
    ends_a_list = "," in before and re.fullmatch(r"[\w-]+\.?", after)
    return not is_comma or bool(
        is_item or ends_a_list or re.fullmatch(r"(?:not|never) .*|(?:[A-Z0-9]\S* ?){1,3}", after)
    )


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
    """The text at the same length, with quotations, abbreviations and asides blanked, since they end nothing."""
    for pattern in (_QUOTATION, _ABBREVIATION):
        text = re.sub(pattern, lambda match: "X" * len(match[0]), text)
    text = text.replace("’", "'")
    if aside := re.match(_ASIDE, text):
        text = text[: aside.start("aside")] + "X" * len(aside["aside"]) + text[aside.end("aside") :]
    return text
