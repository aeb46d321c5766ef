"""Python, C and the command line give the same bits."""

import csv
import json
import os
import subprocess
from pathlib import Path

import afterswing as aw
import numpy as np
import pandas as pd
import pytest

TABLES = ["clips.csv", "clips.jsonl", "events.csv", "keep.txt", "energy.npy", "index.csv"]


def test_load_describes_what_inspect_does(command):
    asset, about = aw.load("walk.bvh"), json.loads(command("inspect walk.bvh --json"))
    assert [
        {"name": n, "parent": p} for n, p in zip(asset.joints, asset.parents, strict=True)
    ] == about["joints"]
    assert (asset.unit, asset.up, asset.clips[0].frames) == (about["unit"], about["up"], 32)
    assert np.array_equal(asset.clips[0].local()[0, 1:], asset.rest[1:])
    assert np.array_equal(aw.load("walk.bvh", unit=0.02).rest[:, :3], 2 * asset.rest[:, :3])


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("", {}),
        ("--no-secondary", {"config": {}}),
        (
            "--chain Neck Head_End --rate 50 --loop",
            {"chains": [("Neck", "Head_End")], "rate": 50, "loop": True},
        ),
        ("--config walk.toml", {"config": "walk.toml"}),
    ],
)
def test_bake(command, flags, arguments):
    Path("walk.toml").write_text(command("init walk.bvh --set follow_through.num_frames=20"))
    for name in ["theirs.npy", "theirs.glb"]:
        command(f"bake walk.bvh -o {name} {flags}")
    assert (
        aw.bake("walk.bvh", out="ours.glb", **arguments).tobytes()
        == np.load("theirs.npy").tobytes()
    )
    assert Path("ours.glb").read_bytes() == Path("theirs.glb").read_bytes()


def test_a_crowd(command):
    command("run walk.bvh --characters 300 --steps 40 --seed 5 --out out")
    crowd, recording = aw.Crowd("walk.bvh", capacity=300), aw.open_recording("out")
    assert np.array_equal(crowd.populate(seed=5), recording["id"][0])
    crowd.step(40)
    ours = [crowd.poses(), crowd.roots(), crowd.flags(), crowd.energies(), crowd.stages()]
    for name, array in zip(["pose", "root", "flags", "energy", "stage"], ours, strict=True):
        assert array.tobytes() == recording[name][-1].tobytes(), name
    assert len(crowd.events) > 100
    assert np.array_equal(crowd.events, recording.events())
    assert crowd.schema == recording.schema
    assert crowd.simd == json.loads(command("run --characters 1 --steps 1 --json"))["simd"]


@pytest.mark.skipif("AFTERSWING_C_CALLS" not in os.environ, reason="needs the built C test")
def test_a_crowd_in_c(command):
    subprocess.run([os.environ["AFTERSWING_C_CALLS"], "walk.bvh", "c.feed"], check=True)
    command("run walk.bvh --characters 40 --steps 20 --feed cli.feed")
    crowd = aw.Crowd("walk.bvh", capacity=40)
    crowd.populate()
    crowd.publish_to_feed("python.feed")
    crowd.step(20)
    c, cli, python = (aw.open_feed(f"{name}.feed").latest() for name in ["c", "cli", "python"])
    assert len(c) == 7
    assert all(c[name].tobytes() == cli[name].tobytes() == python[name].tobytes() for name in c)


def test_a_crowd_splits_by_character():
    random = np.random.default_rng(1)
    roots, clips, times = (
        random.random((90, 3)) * 1e4,
        random.integers(8, size=90),
        random.random(90),
    )

    def run(part):
        crowd = aw.Crowd(capacity=len(roots[part]))
        crowd.spawn(roots[part], clip=clips[part], time=times[part])
        crowd.step(50)
        return crowd.poses().tobytes()

    assert run(slice(0, 37)) + run(slice(37, 90)) == run(slice(0, 90))


def test_evaluate(command, dataset):
    dataset(20)
    command("eval data --arrays --set eval.max_foot_skate=1 --out theirs")
    lenient = {"eval": {"max_foot_skate": 1}}
    rows = aw.evaluate("data", out="ours", arrays=True, config=lenient)
    assert all(Path("ours", it).read_bytes() == Path("theirs", it).read_bytes() for it in TABLES)
    table = pd.DataFrame(rows)
    columns = next(csv.reader(Path("theirs/clips.csv").read_text().splitlines()))
    assert list(table.columns) == columns
    assert table.verdict.value_counts().to_dict() == {"trim": 20, "drop": 1}
    assert aw.evaluate(["data"], config=lenient) == rows


def smpl_walk():
    """The fixture's joints in SMPL's order, as near as it has them."""
    asset = aw.load("walk.bvh")
    legs = [
        f"{side}{part}"
        for part in ["UpLeg", "Leg", "Foot", "Foot_End"]
        for side in ["Left", "Right"]
    ]
    arms = [f"{side}{part}" for part in ["Arm", "Hand", "Hand_End"] for side in ["Left", "Right"]]
    spined = [
        name
        for pair in range(4)
        for name in ["Spine" if pair else "Hips", *legs[2 * pair : 2 * pair + 2]]
    ]
    names = [*spined, "Neck", *arms[:2], "Head", *arms]
    return asset.clips[0].world()[1:, [asset.joints.index(name) for name in names], :3]


def test_positions_in_memory_and_on_disk(command):
    walk = smpl_walk()
    np.save("0.npy", walk)
    np.savez_compressed("1.npz", joints=np.asfortranarray(walk), note=np.array("text"))
    command("eval 0.npy 1.npz --fps 30 --out out")
    rows = [json.loads(line) for line in Path("out/clips.jsonl").read_text().splitlines()]
    batch = np.zeros((3, 80, 22, 4))
    batch[0, :62:2, :, :3], batch[1, ::2, :, :3], batch[2] = walk, walk[0], np.nan
    first, still, broken = aw.evaluate_positions(batch[:, ::2, :, :3], 30, lengths=[31, 40, 9])
    assert (
        first
        == aw.evaluate_positions(walk, 30)
        == {**rows[0], "file": ""}
        == {**rows[1], "file": "", "clip": "0", "duplicate_of": ""}
    )
    assert rows[1]["duplicate_of"] == "0.npy"
    assert (still["reasons"], broken["status"]) == ("frozen", "error")
    assert (
        aw.evaluate_positions(batch[1, ::2, :, :3], 30, events=True)["events"][0]["kind"]
        == "Frozen"
    )


def test_a_loaded_dict_and_other_layouts_read_as_their_files_do():
    walk = smpl_walk()
    row = aw.evaluate_positions(walk, 30)
    turned = np.moveaxis(walk, 0, 2)[None]
    assert aw.evaluate_positions(turned, 30) == [row]
    assert aw.evaluate_positions(walk.reshape(len(walk), -1), 30) == row

    padded = np.pad(turned, [(0, 0), (0, 0), (0, 0), (0, 9)])
    results = {"motion": padded, "lengths": [len(walk)], "text": ["walks"], "file": None}
    assert aw.evaluate(results, fps=30) == [{**row, "file": "arrays.npz", "clip": "motion_0"}]
    take = {"poses": np.zeros((9, 156)), "trans": np.zeros((9, 3)), "joints": walk, "fps": 30}
    with pytest.warns(UserWarning, match="average skeleton"):
        assert len(aw.load(take, up="y").joints) == 52
    assert aw.load(take, array="joints").format == "positions"
    with pytest.raises(ValueError, match="holds an array"):
        aw.load({"text": "walks"})


def test_the_published_metrics_match_numpy():
    random = np.random.default_rng(2)
    clip = smpl_walk()[:1] + np.cumsum(
        random.normal(size=(200, 22, 3)) * [0.02, 0.002, 0.02], axis=0
    )
    clip[:, 10:12, 1] = random.random((200, 2)) * 0.07
    toes = clip[:, 10:12]
    speed = np.linalg.norm(np.diff(toes[..., ::2], axis=0), axis=-1) * 20
    mean = np.apply_along_axis(np.convolve, 0, speed, np.ones(5) / 5, "same")
    low = toes[..., 1] < 0.05
    skating = (low[:-1] & low[1:] & (speed > 0.5) & (mean > 0.5)).any(axis=1).mean()
    jerk = np.linalg.norm(np.diff(clip, 3, axis=0), axis=-1).mean() * 20**3
    row = aw.evaluate_positions(clip, 20)
    assert 0.1 < skating < 0.9
    assert (row["skate_ratio_gmd"], row["jerk_mean"]) == pytest.approx((skating, jerk), rel=1e-5)
