"""One scene that uses every feature gives the same bits from Rust, C and Python."""

import os
import re
import subprocess
import sys
from pathlib import Path

import afterswing as aw
import numpy as np
import pytest

ROOT = Path(__file__).parents[3]
SCENE = ROOT / "bindings/scene"
HEADER = ROOT / "bindings/c/include/afterswing.h"


def play(name, *program):
    """What the program printed, and each file that it wrote."""
    Path(name).mkdir()
    line = [*program, SCENE, ROOT / "fixtures/walk.bvh"]
    printed = subprocess.run(line, cwd=name, check=True, stdout=subprocess.PIPE).stdout
    files = [path for path in Path(name).rglob("*") if path.is_file()]
    return {"printed": printed, **{str(it.relative_to(name)): it.read_bytes() for it in files}}


@pytest.mark.skipif("AFTERSWING_C_SCENE" not in os.environ, reason="needs the built scenes")
def test_all_three_write_the_same_bytes():
    rust = play("rust", os.environ["AFTERSWING_RUST_SCENE"])
    for other in [
        play("c", os.environ["AFTERSWING_C_SCENE"]),
        play("python", sys.executable, SCENE / "scene.py"),
    ]:
        assert other.keys() == rust.keys()
        assert [name for name in rust if other[name] != rust[name]] == []

    assert {"answers", "snapshot", "scene.glb", "recording/agents.csv"} <= rust.keys()
    recording = aw.open_recording("rust/recording")
    assert (len(recording), recording.steps, recording.complete) == (11, 90, True)
    assert all(np.any(recording[channel]) for channel in recording)
    kinds = {recording.schema.event_kinds[kind] for kind in recording.events()["kind"]}
    assert {"Hit", "Stage.Action", "Footstep.LeftFoot", "Motion.SpeedDrop"} <= kinds


def test_the_c_programs_make_every_call_of_the_header():
    programs = [SCENE / "scene.c", *ROOT.glob("bindings/c/*/*.c")]
    made = set(re.findall(r"afterswing_\w+(?=\()", "".join(it.read_text() for it in programs)))
    assert set(re.findall(r"afterswing_\w+(?=\()", HEADER.read_text())) - made == set()


def test_the_python_scene_makes_every_call_of_a_crowd():
    # The other tests of the same bits compare these with the command line's.
    elsewhere = {"populate", "publish_to_feed", "roots", "skinning", "flags", "energies", "stages"}
    about_the_crowd = {"config", "gait_warnings", "names", "simd", "steps", "tags"}
    made = set(re.findall(r"(?:crowd|server|client)\.(\w+)", (SCENE / "scene.py").read_text()))
    calls = {name for name in dir(aw.Crowd) if not name.startswith("_")}
    assert calls - made == elsewhere | about_the_crowd
