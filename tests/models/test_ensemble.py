from dataclasses import dataclass

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from relex.models.ensemble import decide
from relex.models.examples import Examples
from relex.models.network import Logits


@dataclass
class Numbers:
    rows: np.ndarray

    def take(self, rows):
        return Numbers(self.rows[rows])


def vote(opinions, rule, dev_f1=None, negatives=True, sizes=None):
    """`opinions` holds each member's probabilities: (members, candidates, labels)."""
    opinions = np.array(opinions, np.float32)
    rows = np.arange(opinions.shape[1])
    sizes = np.array(sizes or [1] * len(rows))
    allowed = np.ones((len(sizes), opinions.shape[2]), bool)
    allowed[:, 0] = negatives
    members = [
        lambda numbers, own=own: Logits(torch.tensor(own[numbers.rows]).log()[:, None])
        for own in opinions
    ]
    return decide(
        members, dev_f1 or [1] * len(members), Examples(Numbers(rows), rows, sizes, allowed), rule
    )


YES, NO, OTHER = [[0.1, 0.8, 0.1]], [[0.5, 0.4, 0.1]], [[0.1, 0.2, 0.7]]


def test_half_of_the_votes_is_no_majority():
    assert vote([YES, YES, NO, NO], "majority").labels == [0]
    assert vote([YES, YES, NO, OTHER], "majority").labels == [0]
    decided = vote([YES, YES, YES, NO], "majority")
    assert (decided.labels, decided.votes, decided.scores) == ([1], [3], pytest.approx([0.7]))


def test_the_weighted_sum_listens_to_confidence_and_dev_scores():
    assert vote([YES, NO, NO], "weighted").labels == [1]
    assert vote([YES, OTHER], "weighted", dev_f1=[0.1, 0.9]).labels == [2]


def test_without_negatives_every_pair_gets_a_label():
    assert vote([YES, OTHER], "majority", negatives=False).labels == [1]


def test_evidence_is_the_best_candidate_of_the_bag():
    assert vote([NO + YES + NO], "majority", sizes=[3]).best == [1]


@given(st.integers(0, 10**6), st.integers(1, 7))
def test_stopping_the_vote_early_changes_nothing(seed, members):
    random = np.random.default_rng(seed)
    opinions, weights = (
        random.dirichlet([1.5, 1, 1], (members, 12)),
        random.uniform(0.2, 1, members),
    )
    votes = np.eye(3)[opinions.argmax(2)].sum(0)
    majority = np.where(2 * votes.max(1) > members, votes.argmax(1), 0)
    assert (vote(opinions, "majority").labels == majority).all()
    assert (
        vote(opinions, "weighted", list(weights)).labels
        == np.average(opinions, 0, weights).argmax(1)
    ).all()
