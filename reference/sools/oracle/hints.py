"""What a violation's report adds about earlier rounds, where the judge had to assume something."""

CHOICE = 'If the learner did not choose the action, record "choice".'


def unreported_tie(t: int) -> str:
    return (
        f"In round {t} a tie allowed more than one set, and the reference's was assumed. "
        'That could explain this: record "eliminated".'
    )


def unreported_width(t: int) -> str:
    return (
        f"In round {t} the width was on a threshold, and may fall on either side. "
        'That could explain this: record "width".'
    )


def reported_width(t: int, width: float, tau: float) -> str:
    side = "above" if width > tau else "not above"
    return (
        f"In round {t} the width {width} was by the threshold {tau}, and counts as {side} it. "
        'If the learner put it on the other side, that could explain this: "width" must be the '
        "number that it compared."
    )


def twin(name: str) -> str:
    return (
        f"The whole trace is legal under the other set of radii: if those are meant, put "
        f'"algorithm": "{name}" in the header.'
    )
