"""The OpenAPI document, made from the routes' own signatures."""

import inspect
import re
from collections import defaultdict
from collections.abc import Sequence

from pydantic.json_schema import JsonSchemaMode, models_json_schema

from tersewire import __version__
from tersewire.addon.control.routing import Endpoint, Json

_SCHEMAS = "#/components/schemas/"
_MODE: JsonSchemaMode = "validation"
_ERRORS = {
    "400": "A key or value is wrong.",
    "401": "No valid API key.",
    "403": "The key lacks the scope, or the Host or Origin is foreign.",
    "404": "There is no such thing.",
    "413": "The body is too large.",
    "429": "Too many requests.",
    "503": "The store can't be used just now.",
}


def describe(endpoints: Sequence[Endpoint]) -> Json:
    models = dict.fromkeys(model for each in endpoints for part in ("query", "body") if (model := each.model(part)))
    references, found = models_json_schema([(model, _MODE) for model in models], ref_template=_SCHEMAS + "{model}")
    schemas = found["$defs"]
    schemas["Error"] = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}

    paths: dict[str, Json] = defaultdict(dict)
    for endpoint in endpoints:
        operation = paths[endpoint.path][endpoint.method.lower()] = _operation(endpoint)
        if query := endpoint.model("query"):
            schema = schemas[references[query, _MODE]["$ref"].removeprefix(_SCHEMAS)]
            operation["parameters"] += [
                {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": value}
                for name, value in schema["properties"].items()
            ]
        if body := endpoint.model("body"):
            content = {"application/json": {"schema": references[body, _MODE]}}
            operation["requestBody"] = {"required": True, "content": content}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Tersewire", "version": __version__},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(endpoint: Endpoint) -> Json:
    error = {"application/json": {"schema": {"$ref": f"{_SCHEMAS}Error"}}}
    answer = {"type": "object" if endpoint.media_type == "application/json" else "string"}
    return {
        "operationId": "_".join([endpoint.method.lower(), *re.findall(r"\w+", endpoint.path.removeprefix("/api"))]),
        "summary": inspect.getdoc(endpoint.handler),
        "security": [{"key": [endpoint.scope]}] if endpoint.scope else [],
        "parameters": [
            {"name": name, "in": "path", "required": True, "schema": {"type": "string", "minLength": 1}}
            for name in re.findall(r"\{(\w+)\}", endpoint.path)
        ],
        "responses": {
            str(endpoint.status): {"description": "Done.", "content": {endpoint.media_type: {"schema": answer}}},
            **{status: {"description": meaning, "content": error} for status, meaning in _ERRORS.items()},
        },
    }
