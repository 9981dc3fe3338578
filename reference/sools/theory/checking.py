"""Which checks apply to a run."""

from dataclasses import replace

from sools.theory import counts, guarantees, invariants
from sools.theory.assumptions import caveat
from sools.theory.chains import chains_by_band
from sools.theory.report import Report
from sools.theory.run import Run

LEMMAS = {"count above": counts.count_above, "count in band": counts.count_in_band}


def check_run(run: Run) -> Report:
    """Check every guarantee that applies to the run's learner."""
    rules, why, bands = run.learner.rules, caveat(run), chains_by_band(run)
    checks = [invariants.nesting(run), invariants.shrinking_widths(run)]
    if rules.levels(2**63):  # a player with no level, such as uniform play, claims no more
        checks.append(invariants.optimism(run))
        checks += [check for chains in bands for check in invariants.band_checks(run, chains)]
        checks.append(invariants.remainder(run))
    if rules.lemma and run.learner.guaranteed:
        checks += [LEMMAS[rules.lemma](run, i, d) for i, d in counts.dimensions(bands).items()]
    if rules.estimates:
        checks += [invariants.falling_estimate(run), guarantees.estimate_above_variance(run)]
    checks += [guarantees.coverage(run), guarantees.regret(run, why)]
    if why:
        checks = [c if c.sure else replace(c, promised=False, note=why) for c in checks]
    witnesses = {chains.band: chains.witness for chains in bands}
    totals = {chains.band: (len(chains.entries), float(chains.counts[-1])) for chains in bands}
    return Report(tuple(checks), witnesses, why, totals, float(run.stale().mean()))
