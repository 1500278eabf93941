"""HTTP: return what matters for a message."""

from threadkeep.wiring import cold_start

with cold_start("store", "embedder"):
    from threadkeep.edge.http import http_handler
    from threadkeep.edge.routes import recall

    handler = http_handler(recall.router)
