"""Tell whether a file's role `user` is the staff, as at help desks, whose users are those who log in to answer."""

from threadkeep_cli.transfer.fields import Fields
from threadkeep_cli.transfer.rows import plain

# Not a visitor or a guest, who may log in and go on as `user`.
_CUSTOMERS = ("contact", "customer", "client", "patient", "enduser")


class Sides:
    """Watches for a conversation in which `user` talks with a customer."""

    def __init__(self) -> None:
        self._users: set[object] = set()
        self._customers: dict[object, str] = {}

    def see(self, fields: Fields, conversation: int) -> None:
        if fields.role() != "user" or (word := fields.word("role") or fields.word("kind")) in fields.choices.roles:
            return
        place = (conversation, fields.word("scope"), fields.word("thread"))
        if word == "user":
            self._users.add(place)
        elif plain(word) in _CUSTOMERS:
            self._customers[place] = word

    def customer_beside_user(self) -> str | None:
        return next((word for place, word in self._customers.items() if place in self._users), None)
