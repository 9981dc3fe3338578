"""Cases on which a small mistake changes the answer.

`scripts` invents runs, guided by the reference's state; `situations` names what is special about
a drop; `search` keeps the shortest script for each situation in `corpus.json`; `staging` turns a
script into a case; `edges` moves δ to where a drop barely happens; `plan` puts them together.
"""
