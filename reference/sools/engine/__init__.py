"""The definition's answers, fast: running sums and every cache. Start reading at `loop`.

Arrays here hold one entry a survivor, and a *position* is a place in such an array. Positions
never leave this package. An attribute with a leading underscore is a cache.
"""
