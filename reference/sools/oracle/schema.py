"""The JSON Schema of one line: `python -m sools.oracle.schema > docs/trace.schema.json`."""

import json
from typing import Any

import msgspec

from sools.core.learners import LEARNERS, takes
from sools.formats.trace import WITHOUT_CONSTANT, Header, Round


def json_schema() -> dict[str, Any]:
    (header, round_line), types = msgspec.json.schema_components([Header, Round])
    for definition in types.values():
        keys = definition["properties"]
        any_case = "|".join("".join(f"[{c}{c.upper()}]" for c in key) for key in keys)
        # Unlike `$`, the lookahead means the very end in every dialect.
        ours = {"pattern": f"^({any_case})(?![\\s\\S])"}
        definition["propertyNames"] = {"if": ours, "then": {"enum": list(keys)}}
        for key in keys.values():
            key.pop("default", None)

    # Three keys are the user's own where they have no meaning, so their types are conditional.
    keys = types["Header"]["properties"]
    keys["values"]["type"] = ["array", "null"]
    weights, constant = ({"properties": {key: keys.pop(key)}} for key in ("weights", "constant"))
    given_variance = [name for name, learner in LEARNERS.items() if takes(learner, "variance")]
    header["allOf"] = [
        {"if": _needs(values="array"), "else": weights | {"required": ["weights"]}},
        {"if": _named(given_variance), "then": _needs(variance="number")},
        {"if": _named(WITHOUT_CONSTANT), "else": constant},
    ]
    features = {"features": types["Round"]["properties"].pop("features")}
    round_line |= {"if": _needs(context="number"), "else": {"properties": features}}
    shapes = [
        _needs(context="number", action="number", reward="number"),
        _needs(features="array", action="number", reward="number"),
        {"required": ["eliminated"]},
        _needs(choice="null"),
    ]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "One line of a sools trace, version 1",
        "if": {"required": ["format"], "properties": {"format": {"const": "sools-trace"}}},
        "then": header,
        "else": round_line | {"anyOf": shapes},
        "$defs": types,
    }


def _named(names: list[str]) -> dict[str, Any]:
    return {"properties": {"algorithm": {"enum": names}}}


def _needs(**types: str) -> dict[str, Any]:
    return {"required": list(types), "properties": {key: {"type": types[key]} for key in types}}


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
