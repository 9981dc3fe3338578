"""A report is a list of paragraphs and tables. It is laid out as text, or as HTML for Jupyter."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from sools.theory.display import html_table, printable

Block = str | Sequence[Sequence[str]]  # a paragraph, or a table with its headings first


def as_text(blocks: Iterable[Block], left: int = 1) -> str:
    """Paragraphs fill 80 columns. A table's first `left` columns are words, the rest numbers."""
    return "\n".join(line for block in blocks for line in _lines(block, left))


def _lines(block: Block, left: int) -> Iterator[str]:
    if isinstance(block, str):
        yield textwrap.fill(printable(block), 80, break_on_hyphens=False)
        return
    columns = [list(map(printable, column)) for column in zip(*block, strict=True)]
    for place, cells in enumerate(columns):
        pad, width = str.ljust if place < left else str.rjust, max(map(len, cells))
        cells[:] = [pad(cell, width) for cell in cells]
    head, *body = map("  ".join, zip(*columns, strict=True))
    yield from [head, "─" * len(head), *body]


def as_html(blocks: Iterable[Block]) -> str:
    parts = (
        f"<p>{escape(b)}</p>" if isinstance(b, str) else html_table(b[0], b[1:]) for b in blocks
    )
    # MathJax would otherwise take the text between two dollar signs for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
