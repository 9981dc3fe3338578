"""The ledger as a Markdown page: docs/proofs.md."""

from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files
from textwrap import fill

from proofs_check.kernel import NOTHING, Have
from proofs_check.latex import typeset, typeset_fact
from proofs_check.ledger import STANDARD, Cited, Proved, Step, Tested, Theorem, all_steps
from proofs_check.terms import ANY, NON_NEGATIVE, POSITIVE, Term, lift

_DOMAINS = {POSITIVE: "positive", NON_NEGATIVE: "at least 0", ANY: "any real number"}


def page(theorems: Sequence[Theorem]) -> str:
    steps = all_steps(theorems)
    counts = Counter(step.kind for step in steps)
    introduction = files("proofs_check").joinpath("introduction.md").read_text(encoding="utf-8")
    blocks = [introduction.format(standard=STANDARD, domains=_domains(steps), **counts).strip()]
    for theorem in theorems:
        blocks += [f"## {theorem.title}", theorem.statement]
        for step in theorem.steps:
            blocks += _step(step)
    return "\n\n".join(blocks) + "\n"


def _variables(step: Proved) -> list[Term]:
    parts = (part for fact in (*step.given, step.goal) for part in fact.slack.subterms())
    return sorted({part for part in parts if part.kind == "variable"}, key=lambda part: part.name)


def _domains(steps: Sequence[Step]) -> str:
    variables = {name for step in steps if isinstance(step, Proved) for name in _variables(step)}
    return "\n".join(
        f"| {words} | $`{', '.join(sorted(v.name for v in variables if v.signs == signs))}`$ |"
        for signs, words in _DOMAINS.items()
    )


def _math(*lines: str) -> str:
    body = " \\\\\n".join(lines)
    if len(lines) > 1:
        body = f"\\begin{{gathered}}\n{body}\n\\end{{gathered}}"
    return f"```math\n{body}\n```"


def _step(step: Step) -> Iterator[str]:
    yield f"### {step.name}"
    prose = step.text.replace("f*", r"f\*")
    yield fill(prose, 100, break_long_words=False, break_on_hyphens=False)
    if isinstance(step, Proved):
        given = r", \quad ".join(map(typeset_fact, step.given))
        goal = typeset_fact(step.goal)
        yield _math(given, rf"\Longrightarrow \quad {goal}") if given else _math(goal)
        yield "<details><summary>Certificate, and a false version</summary>"
        yield "\n".join(f"- {line}" for line in _certificate(step))
        yield "</details>"
        status = "*Proved here.*"
    elif isinstance(step, Cited):
        status = f"*Cited:* {step.source}."
    elif isinstance(step, Tested):
        status = f"*Tested:* `{step.test}`."
    links = ", ".join(f"[{name}](#{name})" for name in step.dependencies)
    yield f"{status} Needs {links}." if links else status


def _certificate(step: Proved) -> Iterator[str]:
    for part in step.steps:
        fact = f"$`{typeset_fact(part.fact)}`$"
        if isinstance(part, Have):
            yield fact + (f", from $`{typeset(part.by)}`$." if part.by != NOTHING else ".")
        elif isinstance(part.claim, Step):
            yield f"By [{part.claim.name}](#{part.claim.name}), {fact}."
    if step.taylor:
        yield (
            f"Expand the slack around $`{step.taylor.variable.name} = "
            f"{typeset(step.taylor.anchor)}`$. Its terms below order {step.taylor.order} vanish, "
            "and the remainder is not negative."
        )
    if step.indirect:
        yield "Assume the opposite. Then the certificate, which expands to 0, would be positive."
    if step.by != NOTHING:
        yield f"Certificate: $`{typeset(step.by)}`$."
    elif not step.taylor:
        yield "The slack, expanded, is a known one or has a plain sign."
    point = [f"{name.name} = {typeset(lift(step.point.get(name, 1)))}" for name in _variables(step)]
    where = f" at $`{', '.join(point)}`$" if point else ""
    yield f"False{where}: $`{typeset_fact(step.false)}`$."
