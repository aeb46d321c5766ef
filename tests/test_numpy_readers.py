"""numpy alone reads a feed, a recording and a baked clip, and they agree bit for bit."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parent.parent
BINARY = os.environ.get("AFTERSWING_BINARY", ROOT / "target/debug/afterswing")
sys.path.insert(0, str(ROOT / "examples"))

from read_feed import Feed  # noqa: E402


def afterswing(folder, line):
    subprocess.run([BINARY, *line.split()], cwd=folder, check=True)


def test_the_feed_holds_the_same_bits_as_the_recording(tmp_path):
    flags = "--characters 77 --steps 100 --set output.slots=100"
    afterswing(tmp_path, f"run {flags} --out out --feed feed")
    feed = Feed(tmp_path / "feed")
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert feed.published() == manifest["steps"] == 100
    for key in ["format_version", "joints", "parents", "regions", "steps", "complete"]:
        assert feed.schema[key] == manifest[key]
    assert all(channel["offset"] % 256 == 0 for channel in feed.schema["channels"].values())

    frames = [feed.read(frame) for frame in range(100)]
    for name, dtype, shape in [
        ("pose", "f4", (64, 8)),
        ("root", "f8", (7,)),
        ("id", "u8", ()),
        ("energy", "f4", (5,)),
        ("stage", "u1", (5,)),
        ("flags", "u2", ()),
    ]:
        recorded = np.load(tmp_path / f"out/{name}.npy", mmap_mode="r")
        assert (recorded.dtype, recorded.shape) == (dtype, (100, 77, *shape))
        assert np.stack([frame[name] for frame in frames]).tobytes() == recorded.tobytes()
    assert feed.read(100) is None

    with open(tmp_path / "out/events.csv", newline="") as table:
        recorded = [
            (int(row["step"]), int(row["id"]), row["kind"], np.float32(row["magnitude"]))
            for row in csv.DictReader(table)
        ]
    kinds = feed.schema["event_kinds"]
    assert recorded == [
        (event["step"], event["id"], kinds[event["kind"]], event["magnitude"])
        for frame in frames
        for event in frame["events"]
    ]


def test_a_baked_clip_is_a_plain_array(tmp_path):
    (tmp_path / "walk.bvh").write_bytes((ROOT / "fixtures/walk.bvh").read_bytes())
    afterswing(tmp_path, "bake walk.bvh -o walk.npy")
    baked = np.load(tmp_path / "walk.npy", mmap_mode="r")
    assert (baked.dtype, baked.shape) == ("f4", (32, 25, 8))
    np.testing.assert_allclose(np.linalg.norm(baked[..., 4:], axis=-1), 1, atol=1e-6)
    np.testing.assert_allclose(baked[-1, 0, :3], [1, 0.95, 1.2], atol=1e-6)
