"""The paper's algorithms on scikit-learn's bundled digits (UCI, by Alpaydin and Kaynak).

A context is an image of a digit, and an action is a guess at it. A function is one of 36 fitted
classifiers' probability for that guess. First the reward is 1 with the probability that one of them
gives, so the class is realizable. Then it is 1 for the true label, which no classifier matches.
"""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import sools
from sools.core.checks import Floats, Indices
from sools.simulation import Experiment, Instance, Uniform, run_many

TRUTH = 19  # logistic regression with C = 1, fitted to 400 images
HORIZON = 5000
LEARNERS = [
    sools.paper.KnownVariance,
    sools.paper.EstimatedVariance,
    sools.paper.UnknownVariance,
    sools.Betting,
    Uniform,
]


def fitted_class() -> tuple[Floats, Indices]:
    """`values[classifier][image][digit]` on images that none was fitted to, and their labels."""
    images, digits = load_digits(return_X_y=True)
    known, unseen, labels, answers = train_test_split(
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
    return np.array(values), answers


def main() -> None:
    values, labels = fitted_class()
    problems = [
        Instance.of(values, bound=1.0, truth=TRUTH, name="one classifier pays"),
        Instance.of(values, bound=1.0, means=np.eye(10)[labels], name="the true label pays"),
    ]
    for instance in problems:
        experiment = Experiment(instance, noise="bernoulli", horizon=HORIZON)
        print(run_many(experiment, LEARNERS), end="\n\n")


if __name__ == "__main__":
    main()
