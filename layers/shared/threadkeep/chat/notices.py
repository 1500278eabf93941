"""What the bot says in a chat when neither the model nor a command answers."""

HELP_WITHOUT_COMMANDS = "Write to me and I will answer."
HELP = f'{HELP_WITHOUT_COMMANDS} You can also say "remember that …", "forget that …" or "what do you remember?".'
TEXT_ONLY = "Sorry, I can read text only, so I have not seen what you attached."
APOLOGY = "Sorry, I could not answer that just now. Please send it again in a moment."
OVER_LIMIT = "You have reached the limit of messages that I can answer for now. Please try again later."
LIST_CLOSED = 'That list is someone else\'s, or no longer open. Say "Forget: …" for a new one.'
NOTE_WITHDRAWN = "Your edit changed the words of a note, so I dropped it. Ask me again to remember the new ones."
CROSSED_ERASURE = "That arrived while everything was being erased, so it was not kept. Please send it again."


def not_allowed(sender: str) -> str:
    return f"Sorry, I can't talk with you. The bot's owner can add {sender} to THREADKEEP_ALLOWED_SENDERS."


def note_unchanged(reason: str) -> str:
    return f"The edit did not change my notes. {reason}"
