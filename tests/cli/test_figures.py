"""`sools run --plot`: what is drawn, and that it is drawn anywhere."""

import json
import warnings

import matplotlib
import numpy as np
import pytest
from matplotlib.image import imread

from sools.core.learners import LEARNERS
from sools.simulation import (
    Experiment,
    Greedy,
    Instance,
    Uniform,
    built_in,
    mean_and_margin,
    run_many,
)
from sools.simulation.figures import COLOURS, lines, overview, regret_against_sigma
from tests.cli.test_run import INSTANCE, TINY, call


def drawn(experiment, runs):
    found = run_many(experiment, LEARNERS.values(), runs)
    return found.named, overview(found)


@pytest.mark.parametrize(
    ("name", "start"), [("p.PNG", b"\x89PNG"), ("p.svg", b"<?xml"), ("p.pdf", b"%PDF")]
)
def test_each_format_is_written_with_no_display(name, start, tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert call("run", *TINY, "--plot", tmp_path / name).exit_code == 0
    assert (tmp_path / name).read_bytes().startswith(start)
    if name == "p.PNG":
        pixels = (imread(tmp_path / name)[..., :3] * 255).round().astype(int) @ [65536, 256, 1]
        assert all(int(colour[1:], 16) in pixels for colour in COLOURS[:5])


def test_the_panels_show_the_runs():
    outcomes, figure = drawn(Experiment(built_in("tiny"), sigma=0.25, horizon=300), 4)
    regret, survivors, widths, bands = figure.axes
    assert all(axes.get_xlabel() and axes.get_ylabel() for axes in figure.axes)
    legend = [text.get_text() for text in figure.legends[0].get_texts()]
    assert [text.split()[0] for text in legend] == list(LEARNERS)
    assert legend[-1] == "betting (our extension)"

    def heights(axes, label):
        (line,) = (line for line in axes.lines if line.get_label().split()[0] == label)
        return list(line.get_ydata())

    for shade, (name, runs) in zip(regret.collections, outcomes.items(), strict=True):
        mean, margin = mean_and_margin([run.regret for run in runs])
        assert heights(regret, name)[-1] == pytest.approx(mean)
        corners = shade.get_paths()[0].vertices
        assert np.ptp(corners[corners[:, 0] == 300, 1]) == pytest.approx(2 * margin)
        assert heights(survivors, name)[-1] == np.mean([run.survivors for run in runs])
        assert set(filter(np.isfinite, heights(widths, name))) <= {0.5, 0.25, 0.125}
    marks = [list(line.get_ydata()) for line in bands.lines]
    for counts, bounds, runs in zip(marks[::2], marks[1::2], outcomes.values(), strict=True):
        assert list(zip(counts, bounds, strict=True)) == list(runs[0].report.band_counts.values())
    assert list(widths.get_yticks()) == [0.5, 0.25, 0.125, 0.0625]


def test_every_learner_has_its_own_line_and_twins_share_a_colour():
    experiment = Experiment(built_in("tiny"), horizon=2)
    styles = lines(run_many(experiment, [*LEARNERS.values(), Uniform, Greedy]))
    assert len({(line["color"], line["linestyle"]) for line in styles.values()}) == 10
    assert styles["paper-known-variance"]["color"] == styles["known-variance"]["color"]
    assert lines(run_many(experiment, [LEARNERS["ols"]]))["ols"] == styles["ols"]


def test_regret_is_drawn_against_sigma():
    kind, tiny = LEARNERS["known-variance"], built_in("tiny")
    sweep = [run_many(Experiment(tiny, sigma=s, horizon=99), [kind], 2) for s in (0.2, 0, 0.1)]
    figure = regret_against_sigma(sweep)
    (line,) = figure.axes[0].lines
    means = [np.mean([run.regret for run in sweep[place][kind]]) for place in (1, 2, 0)]
    assert (list(line.get_xdata()), list(line.get_ydata())) == ([0, 0.1, 0.2], means)
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match="same learners"):
        regret_against_sigma([*sweep, run_many(sweep[0].experiment, [Uniform], 2)])


@pytest.mark.parametrize(
    ("values", "bound", "horizon"),
    [([[[0]]], 1, 1), ([[[0]], [[1e-300]]], 1, 20), ([[[0]], [[1e100]]], 1e100, 20)],
)
def test_a_degenerate_run_is_drawn_without_complaint(values, bound, horizon):
    experiment = Experiment(Instance.of(values, bound, 0), sigma=0, horizon=horizon)
    with warnings.catch_warnings(action="error"):
        drawn(experiment, 2)[1].draw_without_rendering()


def test_a_file_name_is_drawn_as_text(tmp_path):
    path = tmp_path / "$\\frac{a$ <b> 漢\x1b.json"
    path.write_text(json.dumps(INSTANCE))
    with matplotlib.rc_context({"text.usetex": True}), warnings.catch_warnings(action="error"):
        result = call("run", "--instance", path, "--horizon", 9, "--plot", tmp_path / "p.svg")
    assert result.exit_code == 0
    assert "$\\frac{a$ &lt;b&gt; \\u6f22\\x1b.json" in (tmp_path / "p.svg").read_text("utf-8")
