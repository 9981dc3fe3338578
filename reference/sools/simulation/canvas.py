"""A figure that needs no pyplot, no display and none of the user's matplotlib settings."""

import contextlib
import io
import os
import sys
from functools import partial
from typing import Any

# matplotlib refuses to load if this names a backend that is not installed. We use none.
_backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
from matplotlib import font_manager, rcParams, style  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402

if _backend:
    os.environ["MPLBACKEND"] = _backend
    with contextlib.suppress(ValueError):
        rcParams["backend"] = _backend

# Starting from the defaults keeps a user's matplotlibrc from sending their file's name to TeX.
_OURS: Any = {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
styled = partial(style.context, ["default", _OURS])


class Canvas(Figure):
    """Jupyter shows it with no backend."""

    def savefig(self, *arguments: Any, **settings: Any) -> None:
        with styled():
            super().savefig(*arguments, **settings)

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()


def drawable(text: str, longest: int) -> str:
    """A user's text with escapes for what the font lacks, and cut to fit."""
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    text = "".join(c if font.get_char_index(ord(c)) else ascii(c)[1:-1] for c in text)
    return (text if len(text) <= longest else "…" + text[-longest:]).replace("$", r"\$")
