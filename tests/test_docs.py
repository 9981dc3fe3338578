"""Runs the README and the docs, and checks what they show.

- `python` blocks of a page run in order in one namespace. A `text` block directly after one is
  its output.
- `console` blocks hold `$ command` lines, each followed by its output. In any output, a line `...`
  matches any lines, and `...` within a line any text. Exit status is checked by `$ echo $?`.
- Both run in a scratch directory that has a copy of docs/. Other blocks, such as `sh`, do not run.
- A block directly after `<!-- excerpt: PATH -->` does not run, but must appear in that file.
"""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *(`{3,})(\w*)[^\n`]*\n(.*?)^ *\1 *$", re.MULTILINE | re.DOTALL)
END_OF_COMMAND = "\x1e"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@dataclass(frozen=True)
class Block:
    language: str
    body: str
    line: int
    lead: str  # the text since the block before


def blocks_of(text):
    end = 0
    for match in FENCE.finditer(text):
        line = text.count("\n", 0, match.start(3)) + 1
        yield Block(match[2], textwrap.dedent(match[3]), line, text[end : match.start()].strip())
        end = match.end()


def lines_of(text):
    return [line.rstrip() for line in text.rstrip().splitlines()]


def matches(shown, output):
    lines, reached = lines_of(output), {0}
    for line in lines_of(shown):
        if line.strip() == "...":
            reached = set(range(min(reached), len(lines) + 1))
        else:
            pattern = re.compile(".*".join(map(re.escape, line.split("..."))))
            reached = {i + 1 for i in reached if i < len(lines) and pattern.fullmatch(lines[i])}
        if not reached:
            return False
    return len(lines) in reached


def expect(shown, output, place):
    assert matches(shown, output), f"{place} shows\n{shown}\nbut the output is\n{output}"


def check_excerpt(block, path, place):
    wanted, lines = lines_of(block.body), path.read_text(encoding="utf-8").splitlines()
    windows = ("\n".join(lines[i : i + len(wanted)]) for i in range(len(lines)))
    found = any(lines_of(textwrap.dedent(window)) == wanted for window in windows)
    assert wanted and found, f"{place} is not in {path}"


def check_console(block, place):
    """One shell runs the whole block, so that variables and `$?` carry over."""
    before, *parts = re.split(r"^\$ ((?:.*\\\n)*.*)\n", block.body, flags=re.MULTILINE)
    assert parts and not before.strip(), f"{place} must start with a `$ command` line"
    commands, shown = parts[::2], parts[1::2]
    mark = f"\n_status=$?; printf '{END_OF_COMMAND}'; (exit $_status)\n"
    output = subprocess.run(
        ["bash", "-c", mark.join(commands)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    ).stdout
    outputs = output.split(END_OF_COMMAND)
    assert len(outputs) == len(commands), f"{place}: the shell ended early, with\n{output}"
    for command, expected, actual in zip(commands, shown, outputs, strict=True):
        expect(expected, actual, f"{place}, `{command}`,")


def check_page(text, name, capfd):
    namespace, printed = {"__name__": "__main__"}, None
    for block in blocks_of(text):
        place, output, printed = f"{name}, line {block.line}", printed, None
        if excerpt := re.search(r"<!-- excerpt: (\S+) -->\Z", block.lead):
            check_excerpt(block, ROOT / excerpt[1], place)
        elif block.language == "python":
            capfd.readouterr()
            exec(compile("\n" * (block.line - 1) + block.body, name, "exec"), namespace)
            printed = capfd.readouterr().out
        elif block.language == "text" and output is not None and not block.lead:
            expect(block.body, output, place)
        elif block.language == "console":
            check_console(block, place)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.strip().lower()).replace(" ", "-") for each in headings}


def broken_links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text("utf-8")))
    links = re.findall(r"\]\(([^)\s]+)[^)]*\)", prose)
    links += re.findall(r"^\[[^\]]+\]: (\S+)", prose, re.MULTILINE)
    broken = []
    for link in (link for link in links if not re.match(r"[a-z]+:", link)):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (
            anchor and target.suffix == ".md" and anchor not in anchors_of(target)
        ):
            broken.append(link)
    return broken


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("PYTHONUTF8", "1")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return tmp_path


@each_page
def test_the_page_shows_what_happens(page, scratch, capfd):
    check_page(page.read_text(encoding="utf-8"), page.name, capfd)


@each_page
def test_relative_links_resolve(page):
    assert broken_links(page) == []


@pytest.mark.parametrize(
    "text",
    [
        "```python\nx = 1\n```\nthen\n```python\nprint(x)\n```\n\n```text\n1\n```",
        "```python\nprint(1)\n```\nNot its output:\n```text\n2\n```",
        "```console\n$ seq 5\n1\n...\n4\n...\n5\n$ echo a.b.c\na...c\n```",
        "```console\n$ false\n$ false\n$ echo $?\n1\n$ printf a \\\n  >&2\na\n```",
        "```console\n$ ls\ndocs\n$ sools --version\nsools, version ...\n```",
        "```sh\nexit 1\n```",
        "<!-- excerpt: tests/test_docs.py -->\n```python\nline: int\n```",
    ],
)
def test_a_true_page_passes(text, scratch, capfd):
    check_page(text, "page", capfd)


@pytest.mark.parametrize(
    "text",
    [
        "```python\nassert False\n```",
        "```python\nprint(1)\n```\n```text\n2\n```",
        "- in a list:\n\n  ```console\n  $ echo 1\n  2\n  ```",
        "```console\n$ echo 1\n```",
        "```console\n$ seq 3\n1\n2\n```",
        "```console\n$ seq 3\n...\n2\n```",
        "```console\n$ seq 3\n1...3\n```",
        "```console\n$ echo abc\na.c\n```",
        "```console\n$ false\n$ echo $?\n0\n```",
        "```console\n$ exit\n$ true\n```",
        "```console\necho 1\n```",
        "<!-- excerpt: tests/test_docs.py -->\n```python\nline: int\nbody: str\n```",
        "<!-- excerpt: tests/test_docs.py -->\n```python\n```",
    ],
)
def test_a_false_page_fails(text, scratch, capfd):
    with pytest.raises(AssertionError):
        check_page(text, "page", capfd)


def test_broken_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`\n[1](#a-b) [2](page.md#c) ![3](gone.png) `f[4](x)`\n\n[5]: lost.md")
    assert broken_links(page) == ["page.md#c", "gone.png", "lost.md"]
