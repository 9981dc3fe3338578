"""Two shortcuts that an implementation may take without changing any set."""

from fractions import Fraction

from proofs_check.ledger import Proved, Theorem
from proofs_check.lemmas.bands import log_order
from proofs_check.lemmas.budget import SHARES
from proofs_check.lemmas.coverage import BAND_MARGIN, BAND_RADIUS, VARIANCE_RADIUS
from proofs_check.lemmas.symbols import (
    B,
    L,
    N,
    P,
    Q,
    W,
    band,
    k,
    level,
    n,
    nearly,
    own_log,
    scale,
    tau,
    variance,
)
from proofs_check.terms import lift

_SEARCHERS = ("unknown-variance", "betting")
_IDLE = (n * tau <= B, L >= 1)
_idle = tau * (B - n * tau) + tau * B * (L - 1)
_deep = {N: 1 + P, level: 1 + Q, band: 1 + Q}

THEOREM = Theorem(
    "Two shortcuts",
    "The search for the least radius over $k$ may stop once the radius's second term alone reaches "
    "the best value so far. And a level may be applied before it is active, since it drops nothing "
    "until then.",
    (
        *(
            log_order(
                f"next-{name}",
                f"The logarithm of `{name}` grows with k.",
                (),
                SHARES[name],
                SHARES[name].substitute({k: k + 1}),
                lift(0),
            )
            for name in _SEARCHERS
        ),
        Proved(
            "margin-grows",
            "So does the second term, and the first is never negative.",
            " ".join(f"log-next-{name}" for name in _SEARCHERS),
            given=(own_log <= L,),
            goal=BAND_MARGIN.substitute({L: own_log}) <= BAND_MARGIN.substitute({scale: 2 * scale}),
            by=2 * tau * (scale * tau + B) * (L - own_log),
            false=4 * tau * (scale * tau + B) * own_log <= 2 * tau * (2 * scale * tau + B) * L,
        ),
        *(
            Proved(
                f"idle-share-{name}",
                f"A level that is not active yet is level 1 + Q, and N = 1 + P. For `{name}`, its "
                "share is below 1/3, so L ≥ 1. A halved share is smaller still.",
                "log-above-one",
                goal=SHARES[name].substitute(_deep) <= most,
                false=SHARES[name].substitute(_deep) <= nearly(lift(most)),
                point={P: 0, Q: 0, k: 0},
            )
            for name, most in (
                ("known-variance", Fraction(1, 6)),
                ("unknown-variance", Fraction(1, 4)),
            )
        ),
        Proved(
            "idle-threshold",
            "Level i > q_t has n < 2^(i−1) rounds, each of width at most τ ≤ B/2^(i−1). So its "
            "distances are at most nτ², which is within the radius of Algorithm 1.",
            "idle-share-known-variance nesting",
            given=_IDLE,
            goal=n * tau**2 <= VARIANCE_RADIUS,
            by=_idle,
            false=n * tau**2 <= nearly(tau * B * L),
            point={variance: 0},
        ),
        Proved(
            "idle-band",
            "It is within every radius of Algorithm 2 as well.",
            "idle-share-unknown-variance nesting",
            given=_IDLE,
            goal=n * tau**2 <= BAND_RADIUS,
            by=_idle,
            false=n * tau**2 <= nearly(tau * B * L),
            point={W: 0},
        ),
    ),
)
