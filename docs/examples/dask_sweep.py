"""A sweep over σ on Dask. Needs `distributed`. For a real cluster, give `Client` its address."""

from distributed import Client, LocalCluster

import sools
from sools.simulation import Experiment, built_in, mean_and_margin, run_many


def sweep(client: Client) -> None:
    executor = client.get_executor(pure=False)
    kinds = [sools.paper.KnownVariance, sools.paper.UnknownVariance]
    for sigma in (0.01, 0.1):
        experiment = Experiment(built_in("sphere"), sigma=sigma, horizon=2000)
        outcomes = run_many(experiment, kinds, 8, executor)
        for kind, runs in outcomes.items():
            mean, margin = mean_and_margin([run.regret for run in runs])
            print(f"sigma {sigma}, {kind.name}: {mean:.1f} +- {margin:.1f}")


if __name__ == "__main__":
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # With no dashboard the scheduler still serves its health pages, so keep them local.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        sweep(client)
