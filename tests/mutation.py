"""Breaks source files in one small way at a time, and lists the breaks that no test notices.

    python -m tests.mutation reference/sools/definition/*.py --tests tests/definition

Each mutant runs in a fork, on the tests that reach its line. No file is changed.
"""

import ast
import importlib
import os
import pickle
import resource
import sys
from collections import defaultdict
from importlib.machinery import SourceFileLoader
from pathlib import Path

import click
import hypothesis
import pytest

PAIRS = "Add Sub, Mult Div, Lt LtE, Gt GtE, Eq NotEq, And Or, Is IsNot, In NotIn, BitAnd BitOr"
OPERATORS = {
    getattr(ast, a): getattr(ast, b)
    for pair in map(str.split, PAIRS.split(","))
    for a, b in (pair, pair[::-1])
}
NAMES = {"min": "max", "argmin": "argmax", "any": "all", "minimum": "maximum"}
NAMES |= {b: a for a, b in NAMES.items()}


def changes(node):
    """Each way to break a node, as the node to put in its place."""

    def but(**fields):
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    match node:
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript()]) | ast.Expr(value=ast.Call()):
            yield ast.Pass()
        case ast.AugAssign():
            yield ast.Pass()
        case ast.BinOp(op=op) | ast.BoolOp(op=op) if type(op) in OPERATORS:
            yield but(op=OPERATORS[type(op)]())
        case ast.Compare(ops=ops):
            for k, op in enumerate(ops):
                yield but(ops=[*ops[:k], OPERATORS[type(op)](), *ops[k + 1 :]])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value * 1000 if 0 < value < 0.01 else value + 1)
        case ast.Name(id=name) if name in NAMES:
            yield but(id=NAMES[name])
        case ast.Attribute(attr=name) if name in NAMES:
            yield but(attr=NAMES[name])
        case ast.Call(func=ast.Name(id="min" | "max" | "abs"), args=args) if len(args) < 3:
            yield from args if len(args) == 2 or node.func.id == "abs" else ()


def mutants(tree):
    """Yields each statement's line, a node's line and a description, with `tree` mutated."""

    def visit(parent, statement):
        for field, value in ast.iter_fields(parent):
            if field in ("annotation", "returns") or isinstance(parent, ast.JoinedStr):
                continue
            children = value if isinstance(value, list) else [value]
            for k, node in enumerate(children):
                if isinstance(node, ast.AST):
                    line = node.lineno if isinstance(node, ast.stmt) else statement
                    holder, key = (value, k) if isinstance(value, list) else (vars(parent), field)
                    for new in changes(node):
                        holder[key] = ast.fix_missing_locations(ast.copy_location(new, node))
                        text = f"{ast.unparse(node):.70} → {ast.unparse(new):.70}"
                        yield line, node.lineno, text
                    holder[key] = node
                    yield from visit(node, line)

    return visit(tree, 0)


class Session:
    """A pytest plugin. It runs these tests in this order, or else notes the lines of each."""

    def __init__(self, files, order=None):
        self.files, self.order = files, order
        self.reached, self.seconds, self.failed = defaultdict(set), {}, None

    def pytest_collection_modifyitems(self, items):
        if self.order is not None:
            named = {item.nodeid: item for item in items}
            items[:] = [named[test] for test in self.order if test in named]

    def pytest_runtest_logstart(self, nodeid):
        def trace(frame, event, _):
            if frame.f_code.co_filename in self.files:
                self.reached[frame.f_code.co_filename, frame.f_lineno].add(nodeid)
                return trace

        if self.order is None:
            sys.settrace(trace)

    def pytest_runtest_logreport(self, report):
        self.seconds[report.nodeid] = self.seconds.get(report.nodeid, 0) + report.duration
        self.failed = report.nodeid if report.failed else self.failed


def run(tests, session, seconds=3600, path=None, tree=None):
    """The session as it ended, if the tests did end, and whether they passed."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        get_code = SourceFileLoader.get_code
        SourceFileLoader.get_code = lambda loader, name: (
            compile(tree, path, "exec") if loader.path == path else get_code(loader, name)
        )
        status = pytest.main([*tests, "-x", "--tb=no", "-p", "no:cacheprovider"], [session])
        with open(writing, "wb") as pipe:
            pickle.dump(session, pipe)
        os._exit(int(status))
    os.close(writing)
    with open(reading, "rb") as pipe:
        sent = pipe.read()
    return sent and pickle.loads(sent), os.waitpid(child, 0)[1] == 0


@click.command()
@click.argument("sources", nargs=-1, required=True, type=click.Path(exists=True, resolve_path=True))
@click.option("--tests", multiple=True, required=True, help="A file or folder of tests.")
@click.option("--again", type=click.File(), help="An earlier output: try only its survivors.")
def main(sources, tests, again):
    for library in ("numpy", "hypothesis.strategies", "scipy.stats"):
        importlib.import_module(library)  # once, before the forks
    hypothesis.settings.register_profile("default", phases=["explicit", "generate"])  # no shrinking
    clean, passed = run(tests, Session(set(sources)))
    if not passed:
        raise click.ClickException(f"the tests fail as they are: {clean and clean.failed}")
    wanted = again and {line.partition("  ")[2].strip() for line in again}
    priority, tried, survived = dict(clean.seconds), 0, 0
    for path in sources:
        tree = ast.parse(Path(path).read_text(encoding="utf-8"))
        for statement, line, text in mutants(tree):
            if wanted and text not in wanted:
                continue
            reaching = clean.reached[path, statement] | clean.reached[path, line]
            order = sorted(reaching or priority, key=priority.get)
            limit = int(10 + 2 * sum(clean.seconds[test] for test in order))
            files = list(dict.fromkeys(test.partition("::")[0] for test in order))
            ended, passed = run(files, Session(set(), order), limit, path, tree)
            tried, survived = tried + 1, survived + passed
            if passed:
                click.echo(f"{os.path.relpath(path)}:{line}  {text}")
            elif ended and ended.failed:
                priority[ended.failed] = -tried  # the last killer goes first
    click.echo(f"{tried - survived} of {tried} mutants killed")


if __name__ == "__main__":
    main()
