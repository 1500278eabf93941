"""Tell what a person typed in Open WebUI from what its templates put around it, or send in their name."""

import re

_TASK = "### Task:"
_OTHER_TASKS = (
    "Your task is to reflect the speaker's likely facial expression",  # An emoji, during a call.
    "You have been provided with a set of responses from various models",  # Merging answers.
)
_TOOL_CHOICE = re.compile(r"^Available Tools: ", re.MULTILINE)
_FIRST_SOURCE = re.compile(r'<context>\n<source id="\d')
_LAST_SOURCE = re.compile(r"</source>\s*</context>")
_ATTACHED_FILES = re.compile(r"\A<attached_files>\n(?:<file .*\n)+</attached_files>\s*")
_CODE_INTERPRETER = "#### Tools Available\n\n1. **Code Interpreter**"


def is_background_task(system: str, message: str, *, is_streamed: bool) -> bool:
    """Whether a request's only message asks for a title, tags, follow-ups, search queries or the like."""
    if message.lstrip().startswith(_TASK):
        if "<chat_history>" in message.partition("<context>")[0]:
            return True
        # A person may begin like this too, but their chat is streamed, and these tasks never are.
        return not is_streamed and _after_documents(message) is None
    if message.startswith(("Query: ", "History:\n")):
        return bool(_TOOL_CHOICE.search(system))
    return message.startswith(_OTHER_TASKS)


def typed_words(message: str) -> str:
    """A user's message without the retrieved documents, file lists and instructions that were added to it."""
    question = _after_documents(message)
    words = _ATTACHED_FILES.sub("", message if question is None else question)
    before, instructions, _ = words.partition(f"\n{_CODE_INTERPRETER}")
    return before.rstrip() if instructions else words


def _after_documents(message: str) -> str | None:
    """The question that follows the retrieval template. None if the message has no such template."""
    has_sources = bool(_FIRST_SOURCE.search(message))
    if not has_sources and not (message.lstrip().startswith(_TASK) and "<context>" in message):
        return None
    # The last end counts, since a document may hold one of its own, and what follows that would pass for the user's.
    if ends := [match.end() for match in _LAST_SOURCE.finditer(message)]:
        rest = message[ends[-1] :].lstrip()
    elif "</context>" in message:
        rest = message.rpartition("</context>")[2].lstrip()
    else:
        return None
    if rest.startswith("<user_query>"):  # Earlier versions quote the question, and then repeat it.
        quoted, _, repeated = rest.removeprefix("<user_query>").partition("</user_query>")
        return repeated.lstrip() or quoted.strip()
    return rest if rest or has_sources else None
