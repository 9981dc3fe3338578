"""The trace's JSON Schema: `python -m sools.oracle.schema > docs/trace.schema.json`."""

import json
from typing import Any

import msgspec

from sools.oracle.trace import Header, Round


def json_schema() -> dict[str, Any]:
    """The JSON Schema of one line of a trace, from the types that read it."""
    (header, round_line), definitions = msgspec.json.schema_components([Header, Round])
    keys = ["context", "action", "reward"]
    played = {"required": keys, "properties": {key: {"type": "number"} for key in keys}}
    ended = {"required": ["eliminated"], "properties": {"eliminated": {"minItems": 1}}}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "One line of a sools trace, version 1",
        "if": {"required": ["format"]},
        "then": header,
        "else": round_line | {"anyOf": [played, ended]},
        "$defs": definitions,
    }


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
