"""English that starts with "remember that" or "forget" and asks for neither."""

import re
from itertools import pairwise

_LONGEST_REMINISCENCE = 200
_PAST = r"""(?: [a-z]{2,}ed | was | were | had | did | got | gave | told | said | sent | wrote | made | went | saw | met
    | ate | took | found | spoke | read | bought | brought | came | drove | ran | heard | thought | knew | spent )"""
_AUXILIARY = r"(?:is|are|was|were|has|have|must|should|shall|will|can|cannot|may|does|do|need|\w+n['’]t|won)"
# After one of these words, "that" opens a statement: "that last week we moved", "that Ana and I met".
_OPENS_STATEMENT = rf"""(?: the | an? | my | our | your | his | her | their | i | we | you | he | she | they | it | and
    | or | if | when | once | after | before | since | because | while | until | on | in | at | for | last | next | this
    | every | each | today | tonight | yesterday | earlier | ago | now | then | first | twice | maybe | often | even
    | back | overall | \w+day | \w{{3,}}ly | {_AUXILIARY} | {_PAST} )"""
_NOUN = rf"(?:(?!{_OPENS_STATEMENT}\b)[\w-]+(?<![^s]s)\ ){{1,3}}?"
_SHARED_PAST = rf"""(?ix) {_NOUN} (?:(?:that|which|when|where|who)\ )? (?:i|we|you)(?:['’]d|['’]ve)?
    \ (?:(?:just|once|both|all)\ )? {_PAST} (?:\ [a-z]+(?:ed|ing))? \b"""
_POINTED_AT = r"""(?ix) (?:one\ )? (?:time|day|night|place|thing|guy|girl|trip|song|movie|book|story)
    \ (?:in|at|with|from) (?=(?:\ \S+){1,2}$)"""
_BEFORE_A_NOUN = r"the|an?|my|our|your|some|few|two|three|those|these|of|in|with|for|from|on"

_BREAK = r"(?:[,;.!?:…]\s|[,;\n–—]|\ -\ ) \s{0,4}"
_NEW_REQUEST = rf"""(?ix) (?:{_BREAK}|\ and\ (?=\w+\ (?:me|us)\b|just|let|tell|give|suggest|recommend))
    (?:(?:so|but|and|now|just|please|instead|ok|okay),?\ ){{0,3}}
    (?: let['’]?s | let\ us | what | where | when | which | who | why | how | any | i['’](?:ll|d) | we['’](?:ll|d)
      | (?:i|we)\ (?:just\ )?(?:want|wanna|need|would|will|feel\ like) | \w+\ (?:me|us)
      | (?:can|could|should|shall|would|will|do|does|is|are)\ (?:i|we|you|it|there)
      | give | tell | show | suggest | recommend | find | help | write | make | explain | list | plan | try | focus
      | talk | go | use | pick | order | start | bring | get | take ) \b"""
_SECOND_CLAUSE = rf"(?ix) {_BREAK} (?: (?:i|we|it|that|you|they|this|there|too)\b | .{{0,80}}?\b(?:better|instead)\b )"
_ABOUT_THE_SPEAKER = r"(?i)(?:my|our|i|we|what (?:i|we)|the (?:note|fact|memory))\b"
_RETRACTION = r"""(?ix) \b(?: no\ longer | any\ ?more | wrong | outdated | out\ of\ date | mistake | true | private
    | changed | moved | cancell?ed | over | obsolete | incorrect | left | quit )\b"""


def is_reminiscence(text: str) -> bool:
    """Whether the words after "remember that" only point at something, as "recipe you gave me" does.

    Any word that could be a main verb makes them a statement: "recipe you gave me needs more salt".
    """
    text = text.rstrip(".!? ")
    if len(text) > _LONGEST_REMINISCENCE:
        return False
    if not (match := re.match(_SHARED_PAST, text) or re.match(_POINTED_AT, text)):
        return False
    words = re.findall(r"[\w'’]+", text[match.end() :])
    return not any(_may_be_verb(word, before) for before, word in pairwise(["", *words]))


def _may_be_verb(word: str, before: str) -> bool:
    if re.fullmatch(_AUXILIARY, word):
        return True
    is_inflected = re.fullmatch(rf"(?x) (?!this$)[a-z]{{2,}}[^s]s | {_PAST}", word)
    return bool(is_inflected) and not re.fullmatch(_BEFORE_A_NOUN, before)


def changes_the_subject(text: str) -> bool:
    """Whether the words after "forget" wave one thing aside for another: "the salad, I'd rather have soup"."""
    if re.search(_NEW_REQUEST, text):
        return True
    gives_a_reason = re.match(_ABOUT_THE_SPEAKER, text) or re.search(_RETRACTION, text)
    return not gives_a_reason and re.search(_SECOND_CLAUSE, text) is not None
