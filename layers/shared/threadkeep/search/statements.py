"""Tell whether a text says again what a forgotten memory or message said."""

import re
from dataclasses import dataclass
from functools import cached_property

from threadkeep.search.vocabulary import MONTHS, OTHER_LANGUAGES, WEEKDAYS, WORDS_OF_ANY_FACT
from threadkeep.search.words import is_code, is_distinctive, is_keyword, terms
from threadkeep.text.clauses import sentences
from threadkeep.text.folding import first_name, fold

# Facts call the person this, and nobody else does.
_THE_USER = {"user", "usuario", "usuaria", "utilisateur", "utilisatrice", "nutzer", "benutzer", "utente"}
_NAME = re.compile(r"(?<=[^\s.!?] )[^\W\d_]\w*|\b[A-Z]{2,}\b")
_ABOUT_ANOTHER = re.compile(r"(?:the )?user's |(?:my|our) ")
_PERSON = r"\b(?:i|we|you)(?:'\w+)?(?: (?:am|are|was|were|have|had|been|do|still|really|also|now|a|an|the))* "
_PERSONS = r"\b(?:my|our|your) "
_ROOT_CHARS = 5  # "Allergic" and "allergy" have different stems.
_LONG_STATEMENT = 5


@dataclass(frozen=True)
class Suspect:
    """A text that is compared with many statements, and cut into words only once."""

    text: str

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def sentences(self) -> list[tuple[dict[str, str], set[str]]]:
        """Each sentence's terms, and the roots of its words."""
        return [(found, {word[:_ROOT_CHARS] for word in found.values()}) for found in map(terms, sentences(self.text))]


@dataclass(frozen=True)
class Statement:
    terms: dict[str, str]  # In order, each with its word.
    names: frozenset[str]  # The terms that are names or codes.
    subject: str | None  # The term for whom or what it is about, unless that is the speaker.
    author: str | None

    @classmethod
    def read(cls, text: str, author: str | None, author_name: str | None = None) -> "Statement":
        unsaid = _THE_USER | OTHER_LANGUAGES | {first_name(author), *terms(author_name or "").values()}
        found = {term: word for term, word in terms(text).items() if word not in unsaid}
        distinctive = _distinctive(found)
        names = terms(" ".join(word for word in _NAME.findall(text) if word[0].isupper())).keys()
        has_subject = len(distinctive) > 1 and (distinctive[0] == next(iter(found)) or _ABOUT_ANOTHER.match(fold(text)))
        speaks_of_self = re.match(r"(?:the )?user |i\b|we\b", fold(text))
        return cls(
            found,
            names=frozenset(term for term in distinctive if term in names or is_code(term)),
            subject=distinctive[0] if has_subject and not speaks_of_self else None,
            author=author,
        )

    @cached_property
    def distinctive(self) -> list[str]:
        return _distinctive(self.terms)

    @property
    def sought(self) -> list[str]:
        """The terms by which to look for its repeats."""
        return self.distinctive or list(self.terms)

    def is_made_in(self, text: Suspect, *, by_another: bool = False) -> bool:
        """Whether a sentence of the text says it. `by_another` says that "I" in the text is someone else."""
        if len(self.distinctive) > 1:
            return any(self._has_its_words(found, roots) for found, roots in text.sentences)
        # Few and common words may meet by chance, so they must be said of the person: "as you like coffee".
        return bool(self.terms) and not by_another and re.search(self._said_of_the_person, text.folded) is not None

    @cached_property
    def _keywords(self) -> list[str]:
        return [term for term, word in self.terms.items() if is_keyword(term, word) or word.isdigit()]

    def _has_its_words(self, found: dict[str, str], roots: set[str]) -> bool:
        missing = {
            term
            for term in self._keywords
            if term not in found and (term in self.distinctive or self.terms[term][:_ROOT_CHARS] not in roots)
        }
        is_few = len(missing) <= len(self._keywords) // _LONG_STATEMENT
        return is_few and not any(term in self.names or term.isdigit() for term in missing)

    @cached_property
    def _said_of_the_person(self) -> str:
        words = [
            rf"(?:{re.escape(word)}|{re.escape(term[: None if term in self.distinctive else _ROOT_CHARS])}\w{{0,5}})\b"
            for term, word in self.terms.items()
            if not is_code(term)
        ] or [re.escape(word) for word in self.terms.values()]
        in_order = r"(?: \S+){0,2}? ".join(words)
        said = rf"(?:{_PERSON}|{_PERSONS}){in_order}"
        if next(iter(self.terms.values())) in WORDS_OF_ANY_FACT:  # "Allergic to nuts" is also "your nut allergy".
            return f"{said}|{_PERSONS}{' '.join(reversed(words))}"
        return said


def _distinctive(found: dict[str, str]) -> list[str]:
    return [
        term
        for term, word in found.items()
        if is_distinctive(term, word) and word not in MONTHS + WEEKDAYS and not re.fullmatch(r"(?:19|20)\d\d", word)
    ]
