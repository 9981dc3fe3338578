"""The definition's answers, fast: running sums and every cache. Start reading at `loop`.

Arrays here have one *slot* for each function that was left at the last compaction, so a few slots
are dead. Slots never leave this package.
"""
