from threadkeep.edge.http import new_router

router = new_router()
