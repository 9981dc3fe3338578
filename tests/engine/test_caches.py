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
    ("survivors.Survivors._keep", "self._tuple: tuple[int, ...] | None = None", "self._tuple = vars(self).get('_tuple')", TWO, 1, "table"),
    ("survivors.TableSurvivors.drop", "self._answers.pop(key, None)", "pass", TWO, 1, "table"),
    ("survivors.TableSurvivors.act", "[self.live.item(place)]", "[place]", TWO, 58, "table"),
    ("survivors.TableSurvivors.optimistic_values", "self.live[claimants]", "self.live[claimants[:1]]", TWO, 1, "table"),
    ("survivors.StoredSurvivors.remember", "zlib.crc32(point.column.tobytes())\n    point.key = self.known.get(checksum)\n    if point.key is None or", "0\n    point.key = self.known.get(0)\n    if point.key is None and", TWO, 0, "callables"),
    ("types.Point.errors", " or reward != self._reward", "", TWO, 1, "table"),
    ("types.Point.squared_gaps", "self._gaps.get(centre)", "next(iter(self._gaps.values()), None)", ONE, 6, "table"),
    ("loop.Engine._admitting", "band(width, self.bound)", "0", TWO, 0, "table"),
    ("loop.Engine.record", "lead = level.lead - drift", "lead = level.lead", TWO, 0, "table"),
    ("loop.Engine.record", "level.mass + square", "level.mass + square / 2", ONE, 0, "table"),
    ("loop.Engine.least_loss", "common + level.least_loss", "level.least_loss", ONE, 0, "table"),
    ("loop.Engine.drop", "self.due[level] = None", "pass", TWO, 113, "table"),
    ("loop.Engine._chores", "self.t >= level.expires", "False", "estimated-variance", 0, "table"),
    ("level.Level._move", "self.any_discount, self.any_safe", "self.discount, self.safe", TWO, 6, "table"),
    ("level.Level._measure", "= self.mass - 4 * reach", "= self.mass - reach", TWO, 1, "table"),
    ("level.Level._add_batch", "if self.anchor:", "if False:", TWO, 18, "table"),
    ("level.Level.compact", "int(live.searchsorted(self.centre))", "min(self.centre, len(live) - 1)", TWO, 4, "table"),
    ("past.Gram.tidy", "np.linalg.qr(np.array(self.log), mode=\"r\")", "self.log[-3:]", TWO, 2, "linear"),
    ("past.Visits.tidy", "self._counted, self._parked = 0, {}", "self._counted = 0", TWO, 10, "table"),
    ("past.Visits._unpark", "self.log[seen:]", "[]", TWO, 5, "table"),
    ("past.Visits.anchor", "roots + roots[centre]", "roots", TWO, 4, "callables"),
    ("past.Visits.compact", "int(live.searchsorted(centre))", "centre", TWO, 152, "table"),
    ("estimate.Estimate._least_losses", "before <= self.losses.min()", "before <= before.min()", "paper-estimated-variance", 18, "table"),
    ("estimate.Estimate.drop", "self.losses[slots] = inf", "pass", "estimated-variance", 41, "table"),
    ("wealth.Wealth._winnings", "least + common", "least", "betting", 2, "table"),
    ("wealth.Wealth.bet", "max(above, spread - above)", "abs(above) / 2", "betting", 2, "table"),
    ("wealth.Wealth.settle", "errors, losses[:-1], least", "errors, losses[1:], least", "betting", 2, "table"),
    ("wealth.Wealth.drop", "self.settle()", "pass", "betting", 2, "table"),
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
    compare(*run, small=True)
    monkeypatch.setattr(place, broken(pkgutil.resolve_name(place), old, new))
    with pytest.raises((AssertionError, IndexError)):
        compare(*run, small=True)
