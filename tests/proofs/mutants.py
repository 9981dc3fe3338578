"""Check the proofs against one edit after another of a copy of `sools`. Run as a script.

It reads [file, new source] pairs, and prints the first step that fails under each, or null.
One process serves them all, so sympy loads once and unchanged obligations are not checked again.
"""

import importlib
import json
import sys
from pathlib import Path

KERNEL = ("proofs_check.terms", "proofs_check.kernel")


def first_failure(copy, passed):
    for name in list(sys.modules):
        if name.startswith(("sools", "proofs_check")) and name not in KERNEL:
            del sys.modules[name]
    assert Path(importlib.import_module("sools").__file__).parent == copy
    theorems = importlib.import_module("proofs_check.lemmas").THEOREMS
    fault = importlib.import_module("proofs_check.verdicts").fault
    steps = [step for theorem in theorems for step in theorem.steps]
    statements = {step: (step.given, step.goal) for step in steps if step.kind == "proved"}
    # Statements that the edit has changed go first, which only saves time.
    steps.sort(key=lambda step: statements.get(step) in passed)
    failed = next((step.name for step in steps if fault(step)), None)
    if failed is None:
        passed.update(statements.values())
    return failed


def main():
    copy, passed, failures = Path(sys.argv[1]), set(), []
    assert first_failure(copy, passed) is None
    for file, source in json.load(sys.stdin):
        original = (copy / file).read_bytes()
        (copy / file).write_text(source, encoding="utf-8")
        failures.append(first_failure(copy, passed))
        (copy / file).write_bytes(original)
    print(json.dumps(failures))


if __name__ == "__main__":
    main()
