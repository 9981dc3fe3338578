"""Search for the tightest ratio of each check: `python -m tests.theory.tightest`."""

from hypothesis import HealthCheck, given, seed, settings, target

from sools.core.learners import LEARNERS
from sools.strategies import hostile_cases, realizable_cases, tight_cases
from sools.theory import check_run

EXAMPLES = 100


def tightest(name):
    """By check, the largest ratio. Runs that lose f* are left out of the regret."""
    ratios = {}
    own = realizable_cases(same_variance=True, own_actions=True)
    for cases in (hostile_cases(restrict_actions=True), own, tight_cases()):

        @seed(0)
        @settings(
            max_examples=EXAMPLES,
            database=None,
            deadline=None,
            suppress_health_check=[HealthCheck.too_slow],
        )
        @given(cases)
        def search(case):
            report = check_run(case.play(LEARNERS[name]))
            for label in sorted({check.name for check in report.checks} - {"coverage"}):
                if not (label == "regret" and report.named("coverage")[0].broken_at):
                    ratio = target(max(check.ratio for check in report.named(label)), label=label)
                    ratios[label] = max(ratios.get(label, 0.0), ratio)

        search()
    return ratios


if __name__ == "__main__":
    columns = {name: tightest(name) for name in LEARNERS}
    print("| check |", " | ".join(f"`{name}`" for name in columns), "|")
    for label in dict.fromkeys(label for column in columns.values() for label in column):
        cells = [f"{column[label]:.3f}" if label in column else "" for column in columns.values()]
        print(f"| `{label}` |", " | ".join(cells), "|")
