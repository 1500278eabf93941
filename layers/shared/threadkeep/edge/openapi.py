"""The OpenAPI document, generated from the routes of all the functions."""

import json
import pkgutil
from functools import cache
from importlib import import_module

from aws_lambda_powertools.event_handler.openapi.models import HTTPBearer

from threadkeep.edge import routes
from threadkeep.edge.http import new_resolver
from threadkeep.schemas import Json


@cache
def document() -> Json:
    modules = [import_module(f"{routes.__name__}.{module.name}") for module in pkgutil.iter_modules(routes.__path__)]
    generated: Json = json.loads(
        new_resolver(*(module.router for module in modules)).get_openapi_json_schema(
            title="Threadkeep", version="1", security_schemes={"key": HTTPBearer()}, security=[{"key": []}]
        )
    )
    return generated
