"""Signed-in users: what each has spent, and the keys that their tokens are checked against."""

from typing import Literal, NamedTuple

from threadkeep.store.subject import Subject


class Spending(NamedTuple):
    over: Literal["minute", "day"] | None  # The limit that refuses the request.
    requests: float  # Those not yet earned back.
    tokens: int  # Today's.


class UsersStore(Subject):
    def admit_user(
        self,
        user: bytes,
        *,
        owed: int,
        requests: float,
        reserve: int,
        per_minute: int,
        daily_tokens: int,
        seconds: float,
    ) -> Spending:
        """Adds the tokens that are `owed`. Then, if the limits allow it, counts `requests` and sets `reserve` aside."""
        spending = self._db.call(
            "admit_user",
            seconds=seconds,
            user=user,
            owed=owed,
            requests=requests,
            reserve=reserve,
            per_minute=per_minute,
            daily_tokens=daily_tokens,
        )
        return Spending(**spending)

    def charge_user(self, user: bytes, owed: int, requests: float, *, seconds: float) -> int:
        """Adds to the user's requests and tokens; `owed` may be negative. Returns the day's tokens."""
        return int(self._db.call("charge_user", seconds=seconds, user=user, owed=owed, requests=requests))

    def save_issuer_keys(self, issuer: str, fetched_at: float, key_set: str, *, seconds: float) -> None:
        self._db.call("save_issuer_keys", seconds=seconds, issuer=issuer, key_set=key_set, fetched_at=fetched_at)

    def read_issuer_keys(self, issuer: str, *, seconds: float) -> tuple[float, str] | None:
        """The time and the JSON of the last fetch that was saved."""
        saved = self._db.call("read_issuer_keys", seconds=seconds, issuer=issuer)
        return (saved[0], saved[1]) if saved else None
