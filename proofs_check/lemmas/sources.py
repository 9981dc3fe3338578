"""What the cited steps rest on."""

VILLE = "Ville's inequality (J. Ville, Étude critique de la notion de collectif, 1939)"
EXPECTATION = (
    "conditional expectation is linear and monotone, and known factors come out of it "
    "(any text on martingales)"
)
UNION = "the union bound (Boole's inequality)"
INDUCTION = "induction over a checked step"
ANALYSIS = "elementary real analysis"
INTEGERS = "the order of the integers"
SUBSTITUTION = "the steps named, put together by substitution"
