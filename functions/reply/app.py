"""HTTP: answer a message with memory, also in OpenAI's protocol."""

from threadkeep.wiring import cold_start

with cold_start("store", "cache", "embedder", "jobs", "model"):
    from threadkeep.edge.http import http_handler
    from threadkeep.edge.routes import completions, reply

    handler = http_handler(completions.router, reply.router)
