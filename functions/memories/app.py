"""HTTP: list, correct, forget, export and import; also keys, MCP and the console."""

from threadkeep.wiring import cold_start

with cold_start("store", "cache", "embedder", "jobs"):
    from threadkeep.edge.http import http_handler
    from threadkeep.edge.routes import console, history, keys, mcp, memories, meta, scopes, transfer

    handler = http_handler(
        console.router,
        history.router,
        keys.router,
        mcp.router,
        memories.router,
        meta.router,
        scopes.router,
        transfer.router,
    )
