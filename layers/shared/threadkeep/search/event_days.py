"""Keep an event on its own day in the reader's time zone."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from threadkeep.search import traits
from threadkeep.search.candidates import SearchAnswer


def on_their_own_days(answer: SearchAnswer, zone: ZoneInfo) -> SearchAnswer:
    """The database dates an event 10:30 in UTC, which is another day on either side of the date line."""

    def local(moment: float) -> float:
        given = datetime.fromtimestamp(moment, UTC)
        return moment if given.astimezone(zone).date() == given.date() else given.replace(tzinfo=zone).timestamp()

    return answer._replace(
        candidates=[
            one._replace(said_at=local(one.said_at)) if one.traits & traits.EVENT else one for one in answer.candidates
        ],
        timeline=[one._replace(dated=local(one.dated)) if one.type == "event" else one for one in answer.timeline],
    )
