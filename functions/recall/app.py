"""HTTP: return what matters for a message."""

from threadkeep import wiring
from threadkeep.edge.http import http_handler
from threadkeep.edge.routes import recall

handler = http_handler(recall.router)
wiring.prepare("db", "embedder")
