"""Finds how near a note must be to count as related. Each embedding model spreads its similarities differently."""

from collections.abc import Sequence
from operator import mul
from statistics import fmean, median, pstdev, quantiles
from typing import NamedTuple

# Model-labelled. Each question bears on its own note, mostly in other words, and on no other.
PAIRS = (
    ("The office plants are watered by the cleaners.", "Does somebody need to look after the ficus?"),
    ("Visitors park in the bays marked with a blue V.", "Where can my guest leave her car?"),
    ("Salaries are paid on the 25th.", "When does my wage arrive?"),
    ("The kiln must cool for a whole day before it is opened.", "Can I take my pots out right after firing?"),
    ("Ravi is allergic to shellfish.", "Would prawns be all right for the team lunch?"),
    ("Trains are booked in second class unless the trip takes over four hours.", "May I travel first class to Lyon?"),
    ("The forklift may only be driven with a licence.", "Who is allowed to move pallets in the warehouse?"),
    ("Our logo is never shown on a red background.", "Any branding rules for this poster?"),
    ("The clinic keeps two slots free each morning for emergencies.", "A patient needs to be seen urgently"),
    ("Pull requests need one review before merging.", "Can I push this change straight to main?"),
    ("The boiler is serviced every October.", "When was the heating last checked?"),
    ("Library books can be renewed twice.", "How long may I keep what I borrowed?"),
    ("Choir rehearsal has moved to the church hall.", "Where are we singing this week?"),
    ("Unused holiday lapses at the end of March.", "Can I carry over my vacation days?"),
    ("Parcels over 20 kg go by freight.", "How do I send a really heavy box?"),
    ("The dog gets half a tablet with breakfast.", "What dose of medicine does the puppy take?"),
    ("Journalists are referred to the press office.", "A reporter called asking for a comment"),
    ("The projector only works with the grey adapter.", "My slides will not show on the big screen"),
    ("Blood samples are stored at minus 80 degrees.", "Which freezer do the specimens go in?"),
    ("Students who miss the exam can resit it in August.", "I was ill on the day of the test, what now?"),
    ("The alarm is armed by the last person to leave.", "What do I do when locking up at night?"),
    ("Candidates hear back within a week of their interview.", "An applicant is asking whether she got the job"),
    ("Glass is collected on alternate Tuesdays.", "When do the empty bottles go out for recycling?"),
    ("The search index is rebuilt every night.", "A product I added today does not come up in results"),
)
STRAYS = (
    "Who painted the Mona Lisa?",
    "What is the square root of 144?",
    "Give me a riddle",
    "How far away is the moon?",
    "Explain recursion simply",
    "Which chess opening suits a beginner?",
    "Why did the Roman Empire fall?",
    "Make up a limerick about a pirate",
)
SENTENCES = (*(note for note, _ in PAIRS), *(question for _, question in PAIRS), *STRAYS)


class Calibration(NamedTuple):
    note_cutoff: float  # A cosine distance; 0 for a model that cannot tell the pairs apart.
    deviation: float  # Of the distances between unrelated texts.
    centre: list[float]  # The mean of the vectors: what all texts have in common.


def calibrate(vectors: Sequence[Sequence[float]]) -> Calibration:
    """From the unit vectors of SENTENCES.

    The cut-off lies halfway between the middle one of the related pairs and the nearest hundredth of the others.
    """
    related: list[float] = []
    unrelated: list[float] = []
    for n, note in enumerate(vectors[: len(PAIRS)]):
        for q, question in enumerate(vectors[len(PAIRS) :]):
            (related if n == q else unrelated).append(1 - sum(map(mul, note, question)))
    hundredths = quantiles(unrelated, n=100)
    separates = median(related) < hundredths[9]
    centre = list(map(fmean, zip(*vectors, strict=True)))
    return Calibration((hundredths[0] + median(related)) / 2 if separates else 0, pstdev(unrelated), centre)
