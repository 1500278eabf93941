"""The local stack's one error."""


class StackError(Exception):
    """The stack cannot start. The message is written for the user and says what to do."""
