"""A Dask cluster writes the tables of a local run, even if a worker is killed."""

import os
import signal
from pathlib import Path

import afterswing as aw
from distributed import Client, LocalCluster

TABLES = [
    "clips.csv",
    "clips.jsonl",
    "events.csv",
    "keep.txt",
    "drop.txt",
    "energy.npy",
    "report.html",
]


class Saboteur:
    """A client that kills a worker once it has been given work and some results are in."""

    def __init__(self, client):
        self.client, self.submitted = client, 0
        self.victim = next(iter(client.run(os.getpid).values()))

    def __getattr__(self, name):
        return getattr(self.client, name)

    def submit(self, *arguments, **keywords):
        future = self.client.submit(*arguments, **keywords)
        self.submitted += 1
        if self.submitted == 9:
            os.kill(self.victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        return future


def test_killing_a_worker_loses_and_repeats_no_row(dataset):
    dataset(2000)
    expected = aw.evaluate("data", out="local", arrays=True)
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        saboteur = Saboteur(client)
        rows = aw.evaluate("data", out="cluster", arrays=True, client=saboteur)
        assert saboteur.submitted > 9
        assert saboteur.victim not in client.run(os.getpid, on_error="ignore").values()
        assert aw.evaluate("data", out="cluster", arrays=True, resume=True, client=client) == rows
    assert len({row["file"] for row in rows}) == len(rows) == 2001
    assert rows == expected
    assert all(Path("cluster", it).read_bytes() == Path("local", it).read_bytes() for it in TABLES)
