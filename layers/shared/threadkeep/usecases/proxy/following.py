"""Make a thread show the conversation that the client's user sees, after an edit or a regeneration."""

from collections.abc import Callable, Sequence

from threadkeep.domain.branches import Branch, SeenExchange, StoredExchange, ThreadMessage, digest_of, find_branch
from threadkeep.domain.conversation import Conversation
from threadkeep.domain.limits import FOLLOWED_MESSAGES
from threadkeep.domain.time_budgets import ATTEMPT_SECONDS, STORING_SECONDS
from threadkeep.services import Services
from threadkeep.text.masking import mask_secrets
from threadkeep.usecases.conversation import caching
from threadkeep.usecases.outages import Outages
from threadkeep.usecases.proxy.protocol import ClientRequest, spoken_text
from threadkeep.usecases.proxy.transcript import Transcript, is_final_answer, text_of, user_texts


def follow_client(
    services: Services,
    conversation: Conversation,
    request: ClientRequest,
    transcript: Transcript,
    stored: Sequence[StoredExchange],
) -> Branch:
    """Hide the turns that the client has left behind, and bring back those that it shows again."""
    if not stored:
        return Branch()
    seen = [*map(_held_in_chain, request.chain_questions()), *_resent(transcript, stored)]
    text = transcript.unanswered[-1]
    branch = find_branch(stored, seen, text, conversation.author, wants_data=request.wants_structure)
    if branch.withdraw or branch.restore:
        outages = Outages()
        with outages.tolerated("follow edit"):  # If it fails, the next request's history shows the same.
            seconds = conversation.deadline.left(at_most=ATTEMPT_SECONDS, keep=STORING_SECONDS)
            version = services.store.attempts.switch_branch(conversation.scope, branch, seconds=seconds)
            caching.purge(services, conversation.scope, version, outages)
    return branch


def _held_in_chain(has_text: Callable[[str], bool]) -> SeenExchange:
    return SeenExchange(lambda question: has_text(question.text or ""))


def _resent(transcript: Transcript, stored: Sequence[StoredExchange]) -> list[SeenExchange]:
    """The turns that the request holds before its last user message."""
    known = {answer.digest for exchange in stored for answer in exchange.answers}
    seen: list[SeenExchange] = []
    for message in [*transcript.history, *transcript.turn][-FOLLOWED_MESSAGES:]:
        if message["role"] == "user":
            seen.append(SeenExchange(_has_digest(digest_of(user_texts([message])[0]))))
        elif seen and is_final_answer(message) and (text := text_of(message)):
            if (digest := digest_of(spoken_text(text, None))) not in known:  # Masking is slow, and seldom needed.
                digest = digest_of(mask_secrets(spoken_text(text, None)))
            seen[-1] = seen[-1]._replace(answer_digest=digest)
    return seen[:-1]


def _has_digest(digest: str) -> Callable[[ThreadMessage], bool]:
    return lambda question: question.digest == digest
