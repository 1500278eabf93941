"""Recognise, without a model, a statement that bears on answers whatever they are about.

These are the matters that extraction pins. A statement that is missed here is still searched.
"""

import re

from threadkeep.text.folding import fold

_HEALTH = re.compile(
    r"\ball?erg|аллерг|アレルギ|[过過]敏|알레르기|anaphyla|epi-?pen|intoleran|co?eliac|diabet|epilep|asthma|pregnan"
    r"|\b(?:pacemaker|wheelchair|dialysis|chemotherapy|insulin|warfarin|blood (?:pressure|thinners?)|medications?"
    r"|diagnosed with|(?:heart|kidney|liver|lung) (?:condition|disease|failure)|eating disorder|seizures?"
    r"|(?:can'?t|cannot|mustn'?t|must not|do not|don'?t|never) (?:eat|drink)|vegan|vegetarian|halal|kosher"
    r"|(?:gluten|dairy|lactose|nut)[ -]free|breastfeeding|sober|cancer|hiv|adhd|ptsd|autis(?:m|tic)|bipolar|migraines?"
    r"|deaf|(?:am|i'?m|is) (?:colou?r[ -]?)?blind|bad (?:knee|back|hip|shoulder)s?|injur(?:y|ies|ed)|surgery"
    # Most illnesses and drugs are known by the form of their names, or by a dose.
    r"|diseases?|disorders?|syndrome|\w{3,}(?:itis|a?emia(?<!academia)(?<!bohemia))|\d+ ?(?:mg|mcg)"
    r"|prescri(?:bed|ption)|\w{2,}(?:statin|sartan|olol|azole|cillin|oxetine|azepam|formin)|antidepressants?|inhaler)\b"
)
_HOW_TO_ANSWER = re.compile(
    r"(?:^|\b(?:you (?:should|must)|you to|please) )(?:to )?(?:always |never |only |do not |don'?t )?"
    r"(?:answer|reply|respond|address me|call me|(?:speak|talk|write) to me)\b"
    r"|^(?:always|only) (?:speak|write|use)\b|\b(?:keep|in) (?:your |all |the )?(?:answers|replies|responses)\b"
    r"|\bmy pronouns\b"
    r"|\bi (?:prefer|want|like|need) (?:\w+ ){0,2}(?:answers|replies|responses)\b"
)


def is_about_health(text: str) -> bool:
    """Whether it tells of an allergy, a medical matter or a diet."""
    return _HEALTH.search(fold(text)) is not None


def is_standing_need(text: str) -> bool:
    """Whether it is about health, or is a wish on how to be answered."""
    return is_about_health(text) or _HOW_TO_ANSWER.search(fold(text)) is not None
