"""Short ways to hold a conversation with the service."""

import re

SCOPE = "user:42"
CLOSED_PORT = "http://127.0.0.1:1"


def ok(answer, status=200):
    assert answer.status == status, answer.text
    return answer.json if answer.text else None


def say(service, message, scope=SCOPE, **fields):
    return ok(service.post("/v1/reply", scope=scope, message=message, **fields))


def store(service, *messages, scope=SCOPE, **fields):
    """A text is a user's message; a dict is sent as it is, with the role `user` unless it has one."""
    rows = [{"role": "user"} | (m if isinstance(m, dict) else {"content": m}) for m in messages]
    return ok(service.post("/v1/turns", scope=scope, messages=rows, **fields))


def bot(content, **fields):
    return {"role": "assistant", "content": content, **fields}


def small_talk(count, start=0):
    return [bot(f"Answer {n}") if n % 2 else f"Remark {n}" for n in range(start, start + count)]


def recall(service, query, scope=SCOPE, **fields):
    return ok(service.post("/v1/recall", scope=scope, query=query, **fields))


def note(service, text, scope=SCOPE, **fields):
    return ok(service.post("/v1/memories", scope=scope, text=text, **fields))


def memories(service, scope=SCOPE, **query):
    return ok(service.get("/v1/memories", scope=scope, limit=500, **query))["memories"]


def texts(service, scope=SCOPE, **query):
    return [memory["text"] for memory in memories(service, scope, **query)]


def history(service, scope=SCOPE, **query):
    """Oldest first."""
    return ok(service.get("/v1/messages", scope=scope, limit=500, **query))["messages"][::-1]


def status(service, scope=SCOPE):
    return ok(service.get("/v1/status", scope=scope))


def flush(service, scope=SCOPE):
    ok(service.post("/v1/flush", scope=scope), 202)
    service.drain()


def fact(text, quote, **fields):
    return {"text": text, "quote": quote, "pinned": False, "replaces": [], **fields}


def number_of(known_text, request):
    """The number under which an extraction request shows a known fact."""
    lines = request["messages"][-1]["content"].splitlines()
    (line,) = [line for line in lines if line.startswith("[") and line.endswith(f"] {known_text}")]
    return int(line[1 : line.index("]")])


def teach(service, message, text, *, replaces=None, scope=SCOPE, thread="main", **fields):
    """Stores a message and has the model extract one fact from it."""
    quote = message if isinstance(message, str) else message["content"]
    store(service, message, scope=scope, thread=thread)
    service.model.extract.then(
        lambda asked: {
            "facts": [fact(text, quote, replaces=[number_of(replaces, asked)] if replaces else [], **fields)]
        }
    )
    flush(service, scope)


def lines_of(request):
    """The number and the text of each line that a pick request shows."""
    return re.findall(r"^\[(\d+)\] (.*)$", request["messages"][-1]["content"], re.MULTILINE)


def picks(service, *words):
    """From now on the model picks each line that holds one of the words."""
    service.model.pick.always(
        lambda asked: {"numbers": [int(n) for n, line in lines_of(asked) if any(word in line for word in words)]}
    )


def last_prompt(service):
    return service.model.chat_requests[-1]["messages"]


def prompt_text(service):
    return "\n".join(message["content"] for message in last_prompt(service))


def all_stored_text(service):
    """Every row of every table, every cache entry and every queued job."""
    tables = service.sql("select tablename from pg_tables where schemaname = 'threadkeep'")
    rows = [row["t"] for table in tables for row in service.sql(f"select t::text from {table['tablename']} t")]
    cached = [repr(service.redis.hgetall(key)) for key in service.redis.scan_iter()]
    return "\n".join([*rows, *cached, *service.queued()])
