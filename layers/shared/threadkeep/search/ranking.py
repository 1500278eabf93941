"""Order the candidates that the `search` routine found."""

from threadkeep.schemas import Item, Json
from threadkeep.search.query import Query


def rank(query: Query, found: Json) -> list[Item]:
    """What may be recalled, best first."""
    rows = [row for row in found["candidates"] if row["kind"] != "note" or row["similarity"] > 0.3]
    items = [Item(**row, score=row["similarity"] + 3 * row["words"]) for row in rows]
    return sorted(items, key=lambda item: -item.score)


def closest(query: Query, found: Json) -> list[Item]:
    """The memories and messages to offer someone who wants to forget, each once, memories first."""
    ranked = list({item.id: item for item in rank(query, found)}.values())
    return [item for item in ranked if item.kind != "message"][:5] + [i for i in ranked if i.kind == "message"][:5]
