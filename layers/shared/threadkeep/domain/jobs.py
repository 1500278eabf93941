"""The messages of the jobs queue."""

from typing import Annotated, Literal

from pydantic import Field

from threadkeep.api.fields import Shape
from threadkeep.domain.conversation import Scope
from threadkeep.domain.turns import Note, Turn


class _Job(Shape):
    format: Literal[1] = 1


class LearnJob(_Job):
    """Embed, extract or finish erasing whatever this scope has waiting."""

    kind: Literal["learn"] = "learn"
    scope_id: int


class CatchUpJob(_Job):
    """Find the scopes that have work waiting, because their LearnJob was lost."""

    kind: Literal["catch_up"] = "catch_up"


class StoreJob(_Job):
    """A turn, perhaps with the note that it asked for, accepted while Postgres was out of reach."""

    kind: Literal["store"] = "store"
    scope: Scope
    turn: Turn
    note: Note | None = None


Job = Annotated[LearnJob | CatchUpJob | StoreJob, Field(discriminator="kind")]
