"""HTTP: store messages and queue their extraction."""

from threadkeep import wiring
from threadkeep.edge.http import http_handler
from threadkeep.edge.routes import turns

handler = http_handler(turns.router)
wiring.prepare("db", "jobs")
