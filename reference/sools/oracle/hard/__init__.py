"""Cases on which a small mistake changes the answer, built from whatever rules are judged.

A `script` plays the reference until a chosen drop is imminent, and solves for the gap that puts it
on a knife's edge. The situations in `sums`, `steps` and `bets` are short programs for a script.
`staging` turns a script into a case, `runs` adds ordinary and random ones, and `plan` orders them.
"""

from sools.oracle.hard.plan import hard_cases

__all__ = ["hard_cases"]
