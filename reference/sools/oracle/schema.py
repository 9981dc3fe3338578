"""The JSON Schema of one line: `python -m sools.oracle.schema > docs/trace.schema.json`."""

import json
from typing import Any

import msgspec

from sools.core.learners import LEARNERS, takes
from sools.formats.trace import CLASS_KEYS, Header, Round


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

    for name in CLASS_KEYS:
        types["Header"]["properties"][name]["type"] = ["array", "null"]
    given_variance = [name for name, learner in LEARNERS.items() if takes(learner, "variance")]
    header |= {
        "oneOf": [_needs(**{key: "array"}) for key in CLASS_KEYS],
        "if": {"properties": {"algorithm": {"enum": given_variance}}},
        "then": _needs(variance="number"),
    }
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


def _needs(**types: str) -> dict[str, Any]:
    return {"required": list(types), "properties": {key: {"type": types[key]} for key in types}}


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
