"""`python -m proofs_check`: check the proofs and print the ledger."""

import json
from collections import Counter
from collections.abc import Sequence

import click

from proofs_check.ledger import STANDARD, Cited, Step, Tested, Theorem, all_steps
from proofs_check.lemmas import THEOREMS
from proofs_check.page import page
from proofs_check.verdicts import faults


def entry(step: Step, reasons: Sequence[str]) -> dict[str, object]:
    record: dict[str, object] = {"name": step.name, "kind": step.kind, "needs": step.dependencies}
    if isinstance(step, Cited):
        record["source"] = step.source
    if isinstance(step, Tested):
        record["test"] = step.test
    return record | {"faults": reasons}


def text(theorems: Sequence[Theorem], reasons: dict[Step, list[str]]) -> str:
    lines = []
    for theorem in theorems:
        lines += [theorem.title]
        for step in theorem.steps:
            needs = f"  <- {', '.join(step.dependencies)}" if step.dependencies else ""
            lines += [f"  {'FAILED' if reasons[step] else step.kind:7} {step.name}{needs}"]
            details = [step.source] if isinstance(step, Cited) else []
            details += [step.test] if isinstance(step, Tested) else []
            lines += [f"{'':12}{detail}" for detail in details + reasons[step]]
        lines += [""]
    if failed := [step.name for step, found in reasons.items() if found]:
        return "\n".join([*lines, f"FAILED: {', '.join(failed)}"])
    counts = Counter(step.kind for step in reasons)
    summary = ", ".join(f"{counts[kind]} {kind}" for kind in ("proved", "cited", "tested"))
    return "\n".join([*lines, f"OK: {summary} (pytest runs those); {STANDARD}."])


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of the text.")
@click.option("--markdown", is_flag=True, help="Print the proofs in full, as in docs/proofs.md.")
def main(as_json: bool, markdown: bool) -> None:
    """Check the algebra behind every bound, and print the claim ledger.

    Exit status: 0, all holds; 1, a step fails; 2, the call is unusable.
    """
    if as_json and markdown:
        raise click.UsageError("--json and --markdown cannot be used together")
    steps = all_steps(THEOREMS)
    reasons: dict[Step, list[str]] = {step: [] for step in steps}
    for step, reason in faults(steps):
        reasons[step].append(reason)
    ok = not any(reasons.values())
    if as_json:
        theorems = [
            {"title": theorem.title, "steps": [entry(s, reasons[s]) for s in theorem.steps]}
            for theorem in THEOREMS
        ]
        click.echo(json.dumps({"ok": ok, "standard": STANDARD, "theorems": theorems}))
    elif markdown and ok:
        click.echo(page(THEOREMS).encode(), nl=False)
    else:
        click.echo(text(THEOREMS, reasons), err=markdown)
    raise SystemExit(0 if ok else 1)


if __name__ == "__main__":
    main()
