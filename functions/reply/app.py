"""HTTP: answer a message with memory, also in OpenAI's protocol."""

from threadkeep import wiring
from threadkeep.edge.http import http_handler
from threadkeep.edge.routes import completions, reply

handler = http_handler(completions.router, reply.router)
wiring.prepare("db", "cache", "embedder", "jobs", "model")
