"""Results in a notebook."""

from collections.abc import Iterable
from html import escape


def html_table(
    header: Iterable[object], rows: Iterable[Iterable[object]], caption: str = ""
) -> str:
    """A table for `_repr_html_`. Every cell is shown as text, and a float to four digits."""

    def line(tag: str, cells: Iterable[object]) -> str:
        texts = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    body = "".join(line("td", row) for row in rows)
    return f"<table>{title}<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
