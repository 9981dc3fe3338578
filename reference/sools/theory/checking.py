"""Which checks apply to a run."""

from dataclasses import replace

from sools.theory import counts, guarantees, invariants
from sools.theory.assumptions import caveat
from sools.theory.chains import chains_by_band
from sools.theory.record import is_baseline
from sools.theory.report import Check, Report
from sools.theory.run import Run

LEMMAS = {"count above": counts.count_above, "count in band": counts.count_in_band}


def check_run(run: Run) -> Report:
    """Check every guarantee that applies to the run's learner."""
    learner, rules, why = run.learner, run.learner.rules, caveat(run)
    bands = chains_by_band(run)
    checks = [invariants.nesting(run), invariants.shrinking_widths(run)]
    if not is_baseline(learner):
        checks.append(invariants.optimism(run))
        for chains in bands:
            checks += invariants.band_checks(run, chains)
        checks.append(invariants.remainder(run))
    if rules.lemma and learner.guaranteed:
        checks += LEMMAS[rules.lemma](run, bands)
    if rules.estimates:
        checks += [invariants.falling_estimate(run), guarantees.estimate_above_variance(run)]
    checks.append(guarantees.coverage(run))
    checks.append(Check("regret", allowed=1.0) if why else guarantees.regret(run))
    if why:
        checks = [
            c if c.sure else replace(c, allowed=1.0, promised=False, note=why) for c in checks
        ]
    witnesses = {chains.band: chains.witness for chains in bands}
    totals = {chains.band: (len(chains.entries), float(chains.counts[-1])) for chains in bands}
    return Report(tuple(checks), witnesses, why, totals, float(run.lazy.mean()))
