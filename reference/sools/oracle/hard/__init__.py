"""Cases on which a small mistake changes the answer.

`scripts` invents runs, guided by the reference's state. `situations` and `sums` name what is
special about a drop, from its `history`. `search` keeps the shortest script for each situation in
the `corpus`. `staging` turns a script into a case, `edges` moves δ to where a drop barely happens,
and `plan` puts them together.
"""
