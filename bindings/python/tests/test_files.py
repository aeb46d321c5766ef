"""Pickles, retargeting, finished evaluations, feeds that close, and the package itself."""

import copy
import gc
import importlib.metadata
import json
import pickle
import shutil
import struct
import sys
from pathlib import Path

import afterswing as aw
import numpy as np
import pytest

ROOT = Path(__file__).parents[3]


def split_glb(glb, folder):
    """The same as a .gltf file, with its buffer in a subfolder."""
    content = Path(glb).read_bytes()
    (length,) = struct.unpack_from("<I", content, 12)
    document = json.loads(content[20 : 20 + length])
    document["buffers"][0]["uri"] = "the%20data/keys.bin"
    Path(folder, "the data").mkdir()
    Path(folder, "the data/keys.bin").write_bytes(content[28 + length :])
    Path(folder, "walk.gltf").write_text(json.dumps(document))
    return Path(folder, "walk.gltf")


def test_a_pickle_needs_none_of_the_files():
    Path("data").mkdir()
    aw.bake("walk.bvh", out="data/walk.glb")
    bvh = shutil.copy("walk.bvh", "data")
    joined = aw.load(bvh)
    assert joined.append(aw.load(bvh, unit=0.005), retarget="always").is_retargeted
    assets = [
        joined,
        aw.load(bvh, skeleton="data/walk.glb", unit=0.005, fps=50, retarget="always"),
        aw.load(split_glb("data/walk.glb", "data")),
        aw.load(shutil.copy(ROOT / "fixtures/arm.fbx", "data")),
        aw.load({"poses": np.zeros((9, 72)), "trans": np.zeros((9, 3)), "mocap_framerate": 30}),
    ]
    shutil.rmtree("data")
    for asset in assets:
        clip, config = pickle.loads(pickle.dumps((asset.clips[-1], asset.guess_config())))
        again = pickle.loads(pickle.dumps(copy.deepcopy(asset)))
        gc.collect()
        assert (again.clips, again.warnings) == (asset.clips, asset.warnings)
        assert again.joint_maps == asset.joint_maps
        assert clip.world().tobytes() == asset.clips[-1].world().tobytes()
        assert aw.bake(again, config=config).tobytes() == aw.bake(asset).tobytes()


def test_a_config_says_how_a_crowds_files_are_retargeted():
    Path("long.bvh").write_text(Path("walk.bvh").read_text().replace("9 -5 0", "9 -15 0"))

    def pose(source, mode):
        crowd = aw.Crowd(source, capacity=1, config={"retarget": {"mode": mode}})
        crowd.spawn([0, 0, 0], clip="long")
        crowd.step()
        return crowd.poses().tobytes()

    files = ["walk.bvh", "long.bvh"]
    assert pose(files, "always") == pose(aw.load(files, retarget="always"), "auto")
    assert pose(files, "always") != pose(files, "never")
    with pytest.raises(ValueError, match="auto, always, never"):
        aw.load(files, retarget="yes")


def test_clean_and_compare_do_what_the_commands_do(command, dataset):
    dataset(3)
    lenient = {"eval": {"max_foot_skate": 1, "max_slide": 9}}
    rows = aw.evaluate("data", out="lenient", config=lenient, lists=True)
    aw.evaluate("data", out="usual")
    assert rows[-1]["reasons_list"] == ["error"]
    for row in rows:
        assert " ".join(row["reasons_list"]) == row["reasons"]
        assert " ".join(f"{a}-{b}" for a, b in row["clean_ranges_list"]) == row["clean_ranges"]
    assert (rows[0]["reasons_list"], rows[0]["clean_ranges_list"]) == (["cuts"], [[1, 31]])

    cleaned = aw.clean("lenient", "ours", rate=20, unit="m", up="z")
    flags = "--rate 20 --unit m --up z --json"
    assert cleaned == json.loads(command(f"clean lenient --out theirs {flags}"))
    written = list(Path("theirs").rglob("*.bvh"))
    assert len(written) == cleaned["files"] > 0
    assert all(Path("ours", *it.parts[1:]).read_bytes() == it.read_bytes() for it in written)
    with pytest.warns(UserWarning, match="different settings"):
        assert aw.compare(["usual", "lenient"]) == json.loads(
            command("compare usual lenient --json")
        )

    shutil.rmtree("data")
    with pytest.raises(OSError, match="are missing"):
        aw.clean("lenient", "again")


def test_a_list_of_clips_may_have_any_lengths():
    walk = aw.load("walk.bvh").clips[0].world()[..., :3]
    clips = [walk, walk[:20].tolist(), walk[5:25].reshape(20, -1), walk[:, :9]]
    alone = [{**aw.evaluate_positions(it, 30), "clip": str(at)} for at, it in enumerate(clips)]
    assert aw.evaluate_positions(clips, 30) == alone
    assert [row["frames"] for row in alone] == [32, 20, 20, 32]
    assert aw.evaluate_positions(list(walk), 30) == alone[0]
    with pytest.raises(ValueError, match=r"clip 1 is float32 of shape \(32,\)"):
        aw.evaluate_positions([walk, walk[:, 0, 0]], 30)
    with pytest.raises(ValueError, match="lengths must"):
        aw.evaluate_positions(clips, 30, lengths=[32, 21, 20, 32])


@pytest.mark.parametrize("is_torn_at_once", [True, False])
def test_a_feed_opens_while_its_schema_is_rewritten(monkeypatch, is_torn_at_once):
    """The schema is torn before the engine's own look at it, or between that and Python's."""
    crowd = aw.Crowd(capacity=1)
    crowd.publish_to_feed("crowd.feed")
    crowd.step()
    waits = []

    def write(start):
        with open("crowd.feed", "r+b") as file:
            file.seek(4096)
            file.write(start)

    def open_and_tear(path, native=aw._native.Feed):
        feed = native(path)
        if not waits:
            write(b"}")
        return feed

    def wait(seconds):
        waits.append(seconds)
        write(b"{")

    monkeypatch.setattr("time.sleep", wait)
    if is_torn_at_once:
        write(b"}")
    else:
        monkeypatch.setattr(aw._native, "Feed", open_and_tear)
    assert aw.open_feed("crowd.feed").latest().step == 0
    assert len(waits) == 1


@pytest.mark.skipif("site-packages" not in aw.__file__, reason="needs the installed wheel")
def test_the_wheel_has_its_licences_its_readme_and_a_portable_tag():
    wheel = importlib.metadata.distribution("afterswing")
    for name in ["LICENSE-APACHE", "LICENSE-MIT"]:
        assert wheel.read_text(f"licenses/{name}") == (ROOT / name).read_text()
    assert "\n# afterswing\n" in wheel.read_text("METADATA")
    if sys.platform == "linux":
        assert "Tag: cp310-abi3-manylinux_" in wheel.read_text("WHEEL")
