"""What `bake` writes opens in upc-pymotion, and passes Khronos's glTF validator."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from gltf_tools import errors
from pymotion.io.bvh import BVH
from pymotion.ops.skeleton import fk

ROOT = Path(__file__).parent.parent
BINARY = os.environ.get("AFTERSWING_BINARY", ROOT / "target/debug/afterswing")
FILES = [ROOT / "fixtures/walk.bvh", ROOT / "fixtures/arm.fbx"]
if corpus := os.environ.get("AFTERSWING_CORPUS"):
    patterns = ["*.glb", "*.gltf", "*.vrm", "*.vrma", "*.fbx", "02_04.bvh", "fair1_dab.bvh"]
    FILES += sorted(path for pattern in patterns for path in Path(corpus).rglob(pattern))


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("file", FILES, ids=lambda path: path.name)
def test_a_written_glb_has_no_errors(file, tmp_path):
    output(BINARY, "bake", file, "-o", tmp_path / "out.glb")
    assert errors(tmp_path / "out.glb") == Counter()


@pytest.mark.parametrize("file", FILES, ids=lambda path: path.name)
def test_pymotion_finds_the_baked_positions_in_a_written_bvh(file, tmp_path):
    for name in ["out.bvh", "out.npy"]:
        output(BINARY, "bake", file, "--rate", "5", "-o", tmp_path / name)
    about = json.loads(output(BINARY, "inspect", "--json", file))
    expected = np.load(tmp_path / "out.npy")[..., :3] / about["unit"]
    if about["up"] == "z":
        expected = expected[..., [0, 2, 1]] * [1, -1, 1]

    bvh = BVH()
    bvh.load(str(tmp_path / "out.bvh"))
    rotations, positions, parents, *_ = bvh.get_data()
    found = np.stack(
        [fk(r, p[0], p, parents)[0] for r, p in zip(rotations, positions, strict=True)]
    )
    names = [joint["name"].replace(" ", "_") for joint in about["joints"]]
    shared = [index for index, name in enumerate(bvh.data["names"]) if name != "Scene_Root"]
    expected = expected[:, [names.index(bvh.data["names"][index]) for index in shared]]
    assert np.abs(found[:, shared] - expected).max() < 1e-4 * np.ptp(expected[0], axis=0).max()
