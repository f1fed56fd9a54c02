import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from seatwise.trainer.naming.learner import LinkedLogisticRegression


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weights", [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0.7, 1, 1.5)])
def test_each_gradient_agrees_with_finite_differences(weights, seed):
    random = np.random.default_rng(seed)
    labels = np.r_[0, 1, 2, random.integers(-1, 3, 17)]
    learner = LinkedLogisticRegression(0.01, *weights, balanced=bool(seed))
    objective = learner.objective(
        random.normal(size=(20, 4)), labels, *random.integers(20, size=(2, 30, 2))
    )
    theta = random.normal(size=12)
    numeric = approx_fprime(theta, lambda at: objective(at)[0], 1e-7)
    np.testing.assert_allclose(objective(theta)[1], numeric, atol=1e-5)


def test_the_supervised_loss_alone_is_ordinary_logistic_regression():
    random = np.random.default_rng(0)
    labels = random.choice([3, 5, 8], 90)
    features = random.normal(size=(90, 4)) + labels[:, None] * [0.3, -0.2, 0, 0]
    ours = clone(LinkedLogisticRegression(0.01, 0, 0, 0)).fit(features, labels)
    theirs = LogisticRegression(alpha=2 * 0.01 * 90, fit_intercept=False, tol=1e-8)
    expected = theirs.fit(features, labels).predict_proba(features)
    np.testing.assert_allclose(ours.predict_proba(features), expected, atol=5e-3)
    assert set(ours.predict(features)) <= {3, 5, 8}


@pytest.mark.parametrize(("links", "expected"), [("same", 0), ("different", 1)])
def test_a_link_names_a_frame_that_looks_like_nobody(links, expected):
    learner = LinkedLogisticRegression(entropy=0)
    learner.fit(np.eye(3), [0, 1, -1], **{links: np.array([[0, 2]])})
    assert learner.predict_proba(np.eye(3))[2, expected] > 0.9


def test_balancing_keeps_a_rare_speaker_from_being_swallowed():
    features, labels = np.array([[1, 0.2]] * 200 + [[1, -0.2]]), [0] * 200 + [1]
    for balanced in False, True:
        learner = LinkedLogisticRegression(0.005, balanced=balanced).fit(features, labels)
        assert learner.predict(features[-1:]) == [int(balanced)]
