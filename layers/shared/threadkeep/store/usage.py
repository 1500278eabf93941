"""The calls and tokens of the models, for the whole deployment."""

from threadkeep.api.answers import ModelUsage
from threadkeep.runtime.usage import tally
from threadkeep.store.subject import Subject


class UsageStore(Subject):
    def save_usage(self, *, seconds: float) -> None:
        """Saves this process's totals in a round trip of their own, if no other call has taken them along."""
        if totals := tally.unsaved():
            rows = [total.row() for total in totals]
            if self._db.call("save_usage", seconds=seconds, process=tally.id, totals=rows):
                tally.mark_saved(totals)

    def recent_usage(self) -> list[ModelUsage]:
        """The totals of each purpose and model, without prices."""
        return [ModelUsage.model_validate(row) for row in self._db.call("recent_usage")]
