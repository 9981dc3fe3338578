"""Numbers, paragraphs and tables, laid out as text or as HTML for Jupyter."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from html import escape

Block = str | Sequence[Sequence[str]]  # a paragraph, or a table with its headings first


def printable(text: str) -> str:
    """The text with control characters spelt out, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def number(value: float) -> str:
    """About four significant digits, with no exponent in the usual range."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.4g}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def html_table(
    header: Iterable[object], rows: Iterable[Iterable[object]], caption: str = ""
) -> str:
    """A table for `_repr_html_`. Every cell is shown as text, and a float as a `number`."""

    def line(tag: str, cells: Iterable[object]) -> str:
        texts = (number(cell) if isinstance(cell, float) else str(cell) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    body = "".join(line("td", row) for row in rows)
    return f"<table>{title}<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"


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
