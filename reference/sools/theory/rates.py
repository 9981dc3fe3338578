"""Judging a failure rate over many runs, with the exact binomial distribution."""

from sools.core import checks

FALSE_ALARM = 1e-6
"""The most often that one test of a rate blames a correct learner."""


def significantly_above(
    failures: int, runs: int, allowed: float, false_alarm: float = FALSE_ALARM
) -> bool:
    """Whether so many failures would be rarer than `false_alarm` at the rate `allowed`."""
    _check_counts(failures, runs)
    if checks.real(allowed, "allowed") < 0:
        raise ValueError(f"allowed must not be negative, but is {allowed}")
    if failures == 0 or allowed >= 1:
        return False
    from scipy.special import bdtrc  # slow to import, and most runs never come here

    return bool(bdtrc(failures - 1, runs, allowed) <= false_alarm)


def rate_interval(failures: int, runs: int) -> tuple[float, float]:
    """The exact (Clopper–Pearson) two-sided 95% interval."""
    _check_counts(failures, runs)
    from scipy.special import betaincinv  # scipy.stats takes 0.4 s longer to import

    low = betaincinv(failures, runs - failures + 1, 0.025) if failures else 0.0
    high = betaincinv(failures + 1, runs - failures, 0.975) if failures < runs else 1.0
    return float(low), float(high)


def _check_counts(failures: int, runs: int) -> None:
    checks.index(failures, checks.count(runs, "runs") + 1, "failures")
