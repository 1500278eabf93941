"""How long each piece of work may take, in seconds. Waits that belong to one protocol or driver stand beside it."""

# A request that someone waits for.
GATEWAY_SECONDS = 29  # API Gateway ends a request at 30.
STREAM_SECONDS = 307  # In its place at an address that streams: five minutes for the model, and memory around it.
MEMORY_SECONDS = 2.8  # For all of its memory calls. Memory may delay a reply by 3 s, and the rest is our computing.
MANAGING_SECONDS = 10  # In its place, where finishing matters more than speed.
PICK_SECONDS = 15  # Beside it, for all the calls that ask a model what to forget.
ISSUER_SECONDS = 1  # Beside it too, to fetch the issuer's keys again. Then those that are known are relied on.
FIRST_ISSUER_SECONDS = 4  # In its place, if the token's key is not known.

# Shares of MEMORY_SECONDS. The cache and the embedder are asked at once.
CACHE_SECONDS = 0.5
EMBEDDING_SECONDS = 1.2
KEY_CHECK_SECONDS = 1.0  # Then an earlier check of the key is relied on.
EXCHANGE_SECONDS = 1.5  # To learn whether a message was sent before.
ATTEMPT_SECONDS = 0.6  # To learn whether an OpenAI client's request is a retry, and again for each check of its chain.
NUDGE_SECONDS = 1  # To tell the worker of new work.
STORING_SECONDS = 0.8  # Kept back by each step before the model, so that the turn can be stored or queued.
QUEUE_SECONDS = 0.5  # Kept back by each write, so that the turn can be queued.
LAST_QUEUE_SECONDS = 0.25  # Given to the queue even past the deadline: a short delay is better than a lost turn.
SHORTEST_CACHE_SECONDS = 0.1  # With less, the cache is not asked: a healthy one would be reported as down.
SHORTEST_MODEL_SECONDS = 1  # Given to the chat model even if memory has used up its time.

# A request that stores or forgets much at once is given more time, up to a limit.
BULK_CHARS_PER_SECOND = 25_000
BULK_CHOICES_PER_SECOND = 100
BULK_SECONDS = 20
AFTER_CLEARING_SECONDS = 2  # Kept back, to purge the cache and hand the rest to the worker.
CLEARING_BATCH_SECONDS = 1  # With less left, no more rows of an erased scope or a deleted thread are deleted.

# The worker, which has 120 s. No step starts after JOB_SECONDS, which leaves a model call the time to finish.
JOB_SECONDS = 30
EXTRACTION_SECONDS = 60
EXTRACTION_LEASE_SECONDS = EXTRACTION_SECONDS + 10
EMBEDDING_BATCH_SECONDS = 20
BACKGROUND_CALL_SECONDS = 5  # A call to the queue or the cache that nobody waits for.

# The sweeper starts no batch after these. The next sweep, a minute later, goes on from there.
SWEEP_EXPIRY_SECONDS = 20
SWEEP_PURGE_SECONDS = 5

# The doctor, which runs its checks at once and must end inside GATEWAY_SECONDS.
DOCTOR_SECONDS = 24
DOCTOR_MODEL_SECONDS = 20
DOCTOR_WRITE_SECONDS = 5  # To the cache or the queue.

# The webhook, to queue a request's events. WhatsApp can bring a thousand at once.
WEBHOOK_QUEUE_SECONDS = 2
WEBHOOK_SECONDS_PER_EVENT = 0.1
WEBHOOK_SECONDS = 8

# The chat worker, which has 60 s.
CHAT_EVENT_SECONDS = 55
CHAT_REPLY_SECONDS = 35
CHAT_QUERY_SECONDS = 1.5  # Each call that keeps track of an event.
CHAT_LEASE_SECONDS = 65  # Longer than the worker can run, and shorter than the queue hides its message.
CHAT_EDIT_WAIT_SECONDS = 1200  # An edit can overtake its message, which may be queued for 15 minutes after an outage.
CHAT_CHANGE_SECONDS = 15  # Nobody waits for an edit or a deletion.
CHAT_LOOKUP_SECONDS = 2  # For a platform to tell a name, a zone or a thread. The reply then goes on without.
CHAT_PROFILE_SECONDS = 300  # How long a worker keeps a name and a zone.
CHAT_PARTS_PAUSE_SECONDS = 2  # How long one part of an album or a paste waits for the next.
CHAT_COMMENT_PAUSE_SECONDS = 0.5  # How long what may be a comment waits for the forward that is sent after it.
CHAT_PARTS_GAP_SECONDS = 3  # Parts are sent at most this far apart, by the platform's clock.
CHAT_PARTS_OUTAGE_SECONDS = 30  # How long held parts wait for Postgres, before the bot apologizes.

SAVING_USAGE_SECONDS = 0.4  # When no stored turn took the counts along.
RECALL_USAGE_PAUSE_SECONDS = 10  # A recall takes them along at most this often, as that makes it a write.
