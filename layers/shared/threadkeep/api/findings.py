"""What a check reports."""

from typing import Literal, NamedTuple

from pydantic import Field

from threadkeep.api.fields import Shape

Level = Literal["ok", "warning", "fault"]


class Verdict(NamedTuple):
    level: Level
    message: str
    check: str | None = None  # If not the one that is running.


class Finding(Shape):
    check: str
    level: Level
    message: str = Field(description="What was found and, unless all is well, how to fix it.")


class Findings(Shape):
    findings: list[Finding]
