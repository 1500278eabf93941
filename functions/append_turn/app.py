"""HTTP: store messages and queue their extraction."""

from threadkeep.wiring import cold_start

with cold_start("store", "jobs"):
    from threadkeep.edge.http import http_handler
    from threadkeep.edge.routes import turns

    handler = http_handler(turns.router)
