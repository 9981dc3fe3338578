"""Each cache and shortcut is broken in turn, and a comparison with the definition must notice."""

# ruff: noqa: E501
import inspect
import pkgutil
import sys
import textwrap

import pytest

from tests.engine.runs import compare

ONE, TWO = "paper-known-variance", "unknown-variance"
# The method, a piece of its text, what takes the place of that, and a run that shows it.
BREAKS = [
    ("survivors.Survivors._keep", "self._tuple: tuple[int, ...] | None = None", "self._tuple = vars(self).get('_tuple')", TWO, "table", 0),
    ("survivors.TableSurvivors.drop", "self._answers.pop(key, None)", "pass", TWO, "table", 0),
    ("survivors.StoredSurvivors.remember", "zlib.crc32(point.column.tobytes())\n    point.key = self.known.get(checksum)\n    if point.key is None or", "0\n    point.key = self.known.get(0)\n    if point.key is None and", TWO, "callables", 0),
    ("types.Point.errors", " or reward != self._reward", "", TWO, "table", 0),
    ("types.Point.squared_gaps", "self._gaps.get(centre)", "next(iter(self._gaps.values()), None)", ONE, "table", 0),
    ("loop.Engine._admitting", "band(width, self.bound)", "0", TWO, "table", 0),
    ("loop.Engine.record", "lead = level.lead - drift", "lead = level.lead", TWO, "table", 33),
    ("loop.Engine.record", "level.mass + square", "level.mass + square / 2", ONE, "table", 0),
    ("loop.Engine.least_loss", "common + level.least_loss", "level.least_loss", ONE, "table", 0),
    ("loop.Engine.drop", "self.due[level] = None", "pass", TWO, "table", 17),
    ("loop.Engine._chores", "self.t >= level.expires", "False", "estimated-variance", "table", 0),
    ("level.Level._move", "self.any_discount, self.any_safe", "self.discount, self.safe", TWO, "table", 11),
    ("level.Level._measure", "= self.mass - 4 * reach", "= self.mass - reach", TWO, "table", 17),
    ("level.Level._add_batch", "if self.anchor:", "if False:", TWO, "table", 53),
    ("level.Level.compact", "int(live.searchsorted(self.centre))", "min(self.centre, len(live) - 1)", TWO, "table", 0),
    ("past.Gram.tidy", "np.linalg.qr(np.array(self.log), mode=\"r\")", "self.log[-3:]", TWO, "linear", 1),
    ("past.Visits.tidy", "self._counted, self._parked = 0, {}", "self._counted = 0", TWO, "table", 15),
    ("past.Visits._unpark", "self.log[seen:]", "[]", TWO, "table", 0),
    ("past.Visits.anchor", "roots + roots[centre]", "roots", TWO, "callables", 3),
    ("past.Visits.compact", "int(live.searchsorted(centre))", "centre", TWO, "table", 209),
    ("estimate.Estimate._least_losses", "before <= self.losses.min()", "before <= before.min()", "paper-estimated-variance", "table", 17),
    ("estimate.Estimate.drop", "self.losses[slots] = inf", "pass", "estimated-variance", "table", 25),
    ("wealth.Wealth.bet", "least + self.common_loss", "least", "betting", "table", 0),
]  # fmt: skip


def broken(method, old, new):
    source = textwrap.dedent(inspect.getsource(method))
    assert source.count(old) == 1
    made = {}
    source = source.replace(old, new).replace("super()", "super(type(self), self)")
    exec(source, vars(sys.modules[method.__module__]), made)
    return made[method.__name__]


@pytest.mark.parametrize("fault", BREAKS, ids=lambda fault: fault[0])
def test_a_broken_cache_is_noticed(fault, monkeypatch):
    place, old, new, *run = fault
    place = f"sools.engine.{place}"
    compare(*run)
    monkeypatch.setattr(place, broken(pkgutil.resolve_name(place), old, new))
    with pytest.raises((AssertionError, IndexError)):
        compare(*run)
