"""Cut text into the rows that `index_passages` stores."""

from threadkeep.schemas import Json

PASSAGE_CHARS = 600


def message_passages(content: str) -> list[Json]:
    return [
        {"start": start, "length": PASSAGE_CHARS, "words": content[start : start + PASSAGE_CHARS]}
        for start in range(0, len(content), PASSAGE_CHARS)
    ]


def memory_passages(text: str) -> list[Json]:
    return [{"start": 0, "length": len(text), "words": text}]
