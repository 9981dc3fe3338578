"""The options that say how to judge. They are apart from `options`, which loads the simulator."""

from click import option

from sools.oracle.judge import DEFAULT_TOLERANCE

tolerance_option = option(
    "--tolerance",
    type=float,
    default=DEFAULT_TOLERANCE,
    help="Allowed rounding, relative to B. Use 1e-4 for single precision.",
)
reference_option = option(
    "--reference", metavar="SPEC", help="Judge by this learner: file.py:Name, or a name."
)
plain_option = option(
    "--plain", is_flag=True, help="Judge with the definition alone, which is slow."
)
