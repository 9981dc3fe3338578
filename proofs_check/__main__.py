"""`python -m proofs_check`: prove each theorem, and say what it assumes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from sools.cli import entry

if TYPE_CHECKING:
    from proofs_check.results import Result

STANDARD = "Algebra and probability are machine-checked, by a kernel over Z3 and sympy."


def _record(result: "Result") -> dict[str, object]:
    record = result._asdict() | {"assumes": list(result.assumes), "statement": ""}
    return {key: value for key, value in record.items() if value != ""}


def _table(found: list["Result"]) -> Iterator[str]:
    for learner in dict.fromkeys(result.learner for result in found):
        own = [
            r.theorem if r.checked else f"FAILED:{r.theorem}" for r in found if r.learner == learner
        ]
        yield f"{learner:24} {' '.join(own)}"
    failed = [result for result in found if not result.checked]
    yield ""
    yield from (f"FAILED: {r.theorem} of {r.learner}, at {r.fault}" for r in failed)
    if not failed:
        yield f"OK: {len(found)} theorems, for any finite class, any horizon, and finite support."
        yield STANDARD
        yield "To read one, with all that it assumes: --show LEARNER THEOREM"


def _described(result: "Result") -> dict[str, object]:
    """The statement, the assumptions and the definitions that they use, as text."""
    from proofs_check.printing import Printer
    from proofs_check.results import CLAIMS

    statement, printer = CLAIMS[result.theorem].statement, Printer()
    if not result.checked:
        return {}
    return {
        "meaning": " ".join((statement.__doc__ or "").split()),
        "statement": printer.text(result.statement),
        "assumptions": [f"{name}: {printer.text(each)}" for name, each in result.assumes.items()],
        "definitions": printer.definitions(),
        "symbols": printer.symbols(),
    }


def _page(result: "Result", parts: dict[str, object]) -> Iterator[str]:
    yield f"## {result.theorem} of {result.learner}"
    for key, part in (parts or {"failed at": result.fault}).items():
        if isinstance(part, list):
            yield from ("", f"{key.capitalize()}:", "", *(f"- `{line}`" for line in part))
        else:
            yield from ("", str(part) if key == "meaning" else f"{key.capitalize()}: `{part}`")
    yield ""


@click.command(cls=entry.Command)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of the text.")
@click.option(
    "--show", nargs=2, metavar="LEARNER THEOREM", help="Print one theorem and all that it assumes."
)
@click.option("--markdown", is_flag=True, help="Print every theorem and all that it assumes.")
@click.option("--radius", metavar="SPEC", help="Say whether a learner of your own keeps f*.")
def main(as_json: bool, show: tuple[str, str] | None, markdown: bool, radius: str | None) -> None:
    """Prove each learner's coverage, count and regret, and the paper's own statements.

    Exit status: 0, all holds; 1, a proof fails; 2, anything else went wrong.
    """
    if sum((markdown, show is not None, radius is not None)) > 1 or (markdown and as_json):
        raise click.UsageError(
            "choose one of --show, --markdown and --radius; --markdown has no --json"
        )
    if radius is not None:
        from proofs_check.radius import report

        entry.finish(report(radius, as_json))

    from proofs_check.results import CLAIMS, MAIN, check, results
    from sools.cli.output import say, say_json
    from sools.core.learners import named

    if show:
        definition = named(show[0]).definition
        if show[1] not in (own := [name for name in CLAIMS if show[0] in CLAIMS[name].learners]):
            raise ValueError(f"unknown theorem {show[1]!r:.60}: {show[0]} has {', '.join(own)}")
    found = [check(definition, show[1])] if show else list(results(CLAIMS))
    ok = all(result.checked for result in found)
    if as_json and show:
        say_json({"ok": ok, **_record(found[0]), **_described(found[0])})
    elif as_json:
        main, further = (
            [_record(r) for r in found if (r.theorem in MAIN) == key] for key in (True, False)
        )
        say_json({"ok": ok, "standard": STANDARD, "results": main, "further": further})
    elif show or markdown:
        say("\n".join(line for result in found for line in _page(result, _described(result))))
    else:
        say("\n".join(_table(found)))
    entry.finish(0 if ok else 1)


if __name__ == "__main__":
    entry.enter(main, "python -m proofs_check")
