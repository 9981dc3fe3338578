"""A live learner under any interleaving of questions, rewards, late rewards and bad input."""

import math

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from sools import EmptyConfidenceSet, FunctionClass, strategies
from sools.core.learners import LEARNERS, build
from sools.theory import Recorder, check_run

picks = st.integers(0, 5)  # reduced to the size of whatever is picked from
offsets = st.sampled_from([0.0, 0.25, -0.25, 1.0, -1.0]) | st.floats(-1, 1)
alive = precondition(lambda self: self.learner.confidence_set)


class LiveLearner(RuleBasedStateMachine):
    def __init__(self, kind, shrank):
        super().__init__()
        self.kind, self.shrank = kind, shrank
        self.recorder = None
        self.pending = []

    @initialize(data=st.data(), bound=strategies.bounds(), delta=strategies.deltas())
    def start(self, data, bound, delta):
        self.values = functions = np.array(data.draw(strategies.tables(bound)))
        self.size, self.contexts, self.actions = self.values.shape
        if data.draw(st.booleans(), label="callable"):
            functions = FunctionClass.from_vectorised(
                lambda context: self.values[:, context], self.size, self.actions
            )
        variance = data.draw(strategies.noises(bound)).variance
        self.learner = build(self.kind, functions, bound, delta, variance)
        self.members, self.widths = set(range(self.size)), self.all_widths()
        self.recorder = Recorder(self.learner, data.draw(picks, label="truth") % self.size)

    def all_widths(self):
        contexts, actions = range(self.contexts), range(self.actions)
        return np.array([[self.learner.width(x, a) for a in actions] for x in contexts])

    def state(self):
        return self.learner.round, self.learner.confidence_set, self.all_widths().tolist()

    def feed(self, context, action, function, offset, rounds=1):
        """The same reward `rounds` times, or until the set changes."""
        reward = self.values[function % self.size, context, action] + offset * self.learner.bound
        members = self.learner.confidence_set
        for _ in range(rounds):
            self.recorder.update(context, action, reward)
            if self.learner.confidence_set != members:
                break

    @alive
    @rule(context=picks, action=picks, function=picks, offset=offsets, rounds=st.integers(1, 60))
    def play_any_action(self, context, action, function, offset, rounds):
        self.feed(context % self.contexts, action % self.actions, function, offset, rounds)

    @alive
    @rule(function=picks, offset=offsets)
    def press_the_widest_point(self, function, offset, rounds=600):
        if self.widths.max() > self.learner.bound / 16:
            context, action = np.unravel_index(self.widths.argmax(), self.widths.shape)
            self.feed(int(context), int(action), function, offset, rounds)

    @alive
    @rule(context=picks, offered=st.lists(picks, min_size=1, max_size=3))
    def act_and_wait(self, context, offered):
        context, offered = context % self.contexts, list({a % self.actions for a in offered})
        before = self.state()
        action = self.learner.act(context, offered)
        highest = self.values[list(self.members), context].max(axis=0)
        assert action == min(a for a in offered if highest[a] == highest[offered].max())
        assert self.state() == before
        self.pending.append((context, action))

    @precondition(lambda self: self.pending and self.learner.confidence_set)
    @rule(which=picks, function=picks, offset=offsets)
    def deliver_a_late_reward(self, which, function, offset):
        self.feed(*self.pending.pop(which % len(self.pending)), function, offset)

    @alive
    @rule(reward=st.sampled_from([math.nan, math.inf, 100.0]))
    def refuse_a_bad_reward(self, reward):
        before = self.state()
        with pytest.raises(ValueError, match="reward"):
            self.recorder.update(0, 0, reward * self.learner.bound)
        assert self.state() == before

    @precondition(lambda self: not self.learner.confidence_set)
    @rule()
    def refuse_to_go_on(self):
        with pytest.raises(EmptyConfidenceSet):
            self.recorder.update(0, 0, self.values[0, 0, 0])

    @invariant()
    def sets_are_nested_and_no_width_grows(self):
        members = set(self.learner.confidence_set)
        assert members <= self.members
        self.members = members
        if members:
            widths = self.all_widths()
            assert (widths <= self.widths).all()
            spreads = np.ptp(self.values[list(members)], axis=0)
            assert (widths == np.minimum(spreads, self.learner.bound)).all()
            self.widths = widths

    def teardown(self):
        if self.recorder is None:
            return
        # Hypothesis turns rules off at random, so make sure that what was learnt is put to use.
        if len(self.members) == self.size:
            self.press_the_widest_point(0, 0.0, strategies.LONGEST_PHASE)
            self.sets_are_nested_and_no_width_grows()
        if self.learner.round > 1:
            run = self.recorder.finish()
            assert run.rounds == self.learner.round - 1
            assert run.set_sizes()[-1] == len(self.learner.confidence_set)
            assert not check_run(run).bugs
            self.shrank.append(bool(run.changes))


def test_a_live_learner_keeps_its_invariants(effort):
    shrank = []
    for kind in LEARNERS.values():
        steps = settings(max_examples=6 * effort, stateful_step_count=12)
        run_state_machine_as_test(lambda kind=kind: LiveLearner(kind, shrank), settings=steps)
    assert np.mean(shrank) >= 1 / 2, "most examples dropped nothing"
