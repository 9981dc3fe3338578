"""Which of 36 digit classifiers hands out the rewards? Needs scikit-learn.

A context is one of scikit-learn's bundled images of a digit, and an action is a guess at it. A
function is a fitted classifier's probability for that guess. The reward is 1 with the probability
that one of them gives, so the class is realizable, and the variance differs from round to round.
"""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import sools
from sools.core.checks import Floats
from sools.simulation import Experiment, Instance, Outcome, simulate

TRUTH = 19  # logistic regression with C = 1, fitted to 400 images
HORIZON = 5000


def fitted_class() -> Floats:
    """`values[classifier][image][digit]`, on images that no classifier was fitted to."""
    images, digits = load_digits(return_X_y=True)
    known, unseen, labels, _ = train_test_split(
        images / 16, digits, train_size=800, random_state=0, stratify=digits
    )
    values = []
    for examples in (100, 200, 400, 800):
        models = [
            *(LogisticRegression(C=strength, max_iter=1000) for strength in (0.1, 1, 10)),
            *(KNeighborsClassifier(neighbours) for neighbours in (3, 9, 27)),
            *(DecisionTreeClassifier(max_depth=depth, random_state=0) for depth in (3, 5, 8)),
        ]
        values += [m.fit(known[:examples], labels[:examples]).predict_proba(unseen) for m in models]
    return np.array(values)


def main() -> None:
    instance = Instance.of(fitted_class(), bound=1.0, truth=TRUTH)
    experiment = Experiment(instance, noise="bernoulli", horizon=HORIZON)
    means = instance.means
    guessing = HORIZON * (means.max(axis=1) - means.mean(axis=1)).mean()
    print(f"{instance.table.size} classifiers, {len(means)} images, {HORIZON} rounds")
    print(f"random guesses: expected regret {guessing:.1f}")
    for kind in (sools.UnknownVariance, sools.Betting):
        outcome = Outcome.of(simulate(experiment, kind))
        print(
            f"{kind.name}: regret {outcome.regret:.1f}, survivors {outcome.survivors}, "
            f"true classifier {'kept' if outcome.truth_survived else 'lost'}, "
            f"sure invariants broken {len(outcome.report.bugs)}"
        )


if __name__ == "__main__":
    main()
