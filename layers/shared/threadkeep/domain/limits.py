"""How much memory holds, shows and works on at a time. The limits on requests are in api/fields.py.

The SQL routines use these too, as `{{limits.NAME}}`.
"""

BYTES_PER_TOKEN = 4

# A thread's window, which grows while extraction has not caught up.
WINDOW_MESSAGES = 12
LONGEST_WINDOW = 18
WINDOW_MESSAGE_BYTES = 24_000

PROFILE_ENTRIES = 50
PROFILE_BYTES = 12_000

# What a recall uses of its ceiling, in bytes. A lookup needs less where events and plans have been extracted.
LOOKUP_BYTES = 4000
LOOKUP_BYTES_WITH_EVENTS = 1600
SEARCH_PAGE_BYTES = 6000  # Of the model's own search.
SHORT_ANSWER_CHARS = 40  # A user's message up to this length is recalled with what it answers.
CONVERSATION_PAUSE_HOURS = 3  # A longer silence ends a conversation.

PREVIEWED_MESSAGES = 100  # Of a thread's messages that taught something, those that a preview of its deletion tries.

# What commands show, and for how long it can be picked from.
LISTED_MEMORIES = 30
LISTED_EVENTS = 5  # Of those, and only where facts, plans and notes leave room.
MENU_ENTRIES = 10  # Memories, and as many messages.
PICKED_MENU_ENTRIES = 40  # In all, where a model has picked them.
LOOSE_MATCHES = 300  # Of the messages that have only some of a request's words, the newest so many are considered.
OFFER_MINUTES = 15

# The tools of one reply.
TOOL_ROUNDS = 4  # Model calls that may call tools. One more, without them, may follow.
TOOL_CALLS_A_ROUND = 4
TOOL_QUERY_CHARS = 500
TOOL_RESULTS_BYTES = 48_000  # No search starts once this much was found.
SEARCH_PAGES = 20

# The trace that a caller's own tools leave with an answer.
TRACE_RESULTS = 6  # The last this many results.
TRACE_RESULT_BYTES = 500
TRACE_BYTES = 1500  # Of them all.
TRACE_SOURCE_CHARS = 32_000  # No more of a result is read.

# What the bot knows of a chat.
NAMED_PEOPLE = 1000  # Of one scope, those who spoke last. Prompts show the others' ids.
REFILED_PASSAGES = 1000  # Of a large scope's indexed passages, a rename reaches the author's newest.
QUOTED_BYTES = 16_000  # Of all that one message replies to or forwards.
QUOTED_MESSAGES = 50
MESSAGE_PARTS = 40  # Of an album, a split paste or a run of forwards. More get another answer.

# The calls that ask a model what a request to forget means.
PICK_CALLS = 3
PICK_BYTES = 40_000  # Of all their prompts.
PICK_POOL = 1000  # By each measure, the best this many texts are considered.

# One extraction call.
EXTRACTION_MESSAGES = 40
EXTRACTION_CHARS = 12_000  # Of the users' words. A longer message goes in parts.
EXTRACTION_TOKENS = 4000  # Of its answer.
BOT_MESSAGE_CHARS = 1500  # Enough for a plan or a recipe. Of a longer one, the start and the end are shown.
EXTRACTION_BOT_BYTES = 12_000  # A batch ends where the bot's messages reach this.
# Its room for known memories grows with each message of a user. While they are few, it is the most.
KNOWN_BYTES_AT_LEAST = 2000
KNOWN_BYTES_A_MESSAGE = 200
KNOWN_BYTES_AT_MOST = 5000
FEW_KNOWN = 30  # Facts, plans and notes.
KNOWN_STATES = 100  # The same three.
KNOWN_EVENTS = 6  # Of the days just past. One more may be of any time.
COMPARED_EVENTS = 200  # The newest are found by their meaning, and older ones by their words alone.

# A passage's position holds its number within the thread in this many low bits, and the thread's id above them.
# Stored positions depend on it, so it cannot change.
PASSAGE_NUMBER_BITS = 24
# A scope's messages up to this number are read whole, and later ones enter the indexes of history. Those indexes have
# it in their conditions, so it cannot change.
EARLY_MESSAGES = 1000
SIMILARITY_SCALE = 10_000  # Similarities leave the database as integers, which are quicker to write and to read.
RARE_CODE_PASSAGES = 20  # A code that is in more passages than this is a word like any other.

EMBEDDING_BATCH = 64
CATCH_UP_SCOPES = 200
THREAD_DELETION_BATCH = 1000  # Messages. The scope is locked while they are deleted.

# Signed-in users.
USER_BODY_BYTES = 64_000
USER_LIGHT_REQUEST = 0.2  # What a request that uses no model counts for in the minute's limit.
USER_BYTES_A_REQUEST = 250_000  # An answer of this size counts for one request more, since traffic is paid for too.
USER_RESERVE_TOKENS = 10_000  # Set aside as a request is counted, so that a usual reply need not ask for more.
USER_LEARNING_TOKENS = 2000  # Charged for a request that uses the models, beside its text, for the extraction.
UNLIMITED_ANSWER_TOKENS = 4000  # What an answer is reckoned at if the owner has lifted its limit.
USER_OUTAGE_SHARE = 0.1  # Of a day's tokens, what one process allows while Postgres is down.

USAGE_DAYS = 30  # How long the counts of calls and tokens are kept.

FOLLOWED_MESSAGES = 100  # How far back in its thread an edit or a regeneration is recognized.
THREAD_MARK_BYTES = 4  # Of the hash by which a chain of responses knows a thread.
MARKED_CHARS = 1000  # How much of a user's message a chain of responses knows it by.

# The exports of ChatGPT and Claude, which the command line reads one conversation at a time.
ARCHIVE_BYTES = 2_000_000_000  # Unpacked, of the entries that are read.
CONVERSATION_CHARS = 32_000_000  # Of its JSON, tool results and attachments included.
CONVERSATION_VALUES = 3_000_000  # An empty object takes three characters in the file, and 70 bytes in memory.
