"""The part of memory that every prompt holds, and that the cache keeps."""

from pydantic import Field

from threadkeep.api.answers import Message, ProfileEntry
from threadkeep.api.fields import Shape


class Profile(Shape):
    """The memories that go into every prompt of a scope, whatever the message is about."""

    pinned_count: int = 0
    memories: list[ProfileEntry] = []  # noqa: RUF012


class Snapshot(Shape):
    """A thread's window and its scope's profile at one version of the scope. Version 0 is never a stored scope's."""

    version: int = 0
    shared: bool | None = None  # None: not known.
    profile: Profile = Profile.model_construct()
    people: dict[str, str] = {}  # Names, by author.  # noqa: RUF012
    window: list[Message] = []  # noqa: RUF012
    purged_at: int = Field(default=0, exclude=True)  # From the cache: the version of its last purge before the read.
