"""What is searched for."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from threadkeep.schemas import Json
from threadkeep.settings import EmbeddingSettings


@dataclass(frozen=True)
class Query:
    text: str
    zone: ZoneInfo
    now: datetime
    embedding: EmbeddingSettings | None

    @property
    def text_to_embed(self) -> str | None:
        """None if the query needs no embedding."""
        return self.text[:2000]

    def parameters(self) -> Json:
        """The `p_query` of the `search` routine."""
        return {"words": self.text[:2000], "embedding": self.embedding and self.embedding.label}


def parse_query(text: str, zone: ZoneInfo, now: datetime, embedding: EmbeddingSettings | None) -> Query:
    return Query(text, zone, now, embedding)
