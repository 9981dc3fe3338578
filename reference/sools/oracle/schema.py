"""`python -m sools.oracle.schema > docs/trace.schema.json`."""

import json

from sools.formats.schema import json_schema

if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
