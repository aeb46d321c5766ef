"""What `export` writes passes Khronos's validator, and plays as the recording within its error."""

import base64
import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from gltf_tools import Glb, errors, matrices

ROOT = Path(__file__).parent.parent
BINARY = os.environ.get("AFTERSWING_BINARY", ROOT / "target/debug/afterswing")
WALK = ROOT / "fixtures/walk.bvh"
MODELS = []
if corpus := os.environ.get("AFTERSWING_CORPUS"):
    MODELS = sorted(path for it in ["*.glb", "*.gltf", "*.vrm"] for path in Path(corpus).rglob(it))
# A joint, and points 10 cm from it along its axes.
POINTS = np.vstack([np.hstack([np.zeros((3, 1)), np.eye(3) * 0.1]), np.ones(4)])
ROUNDING = 5e-5


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def afterswing(*words, status=0):
    ended = subprocess.run([BINARY, *map(str, words)], capture_output=True, text=True)
    assert ended.returncode == status, ended.stderr
    return ended


def record(*words):
    afterswing("run", *words, "--out", "out")


def export(*words, folder="out"):
    """The summary, and what was said beside it."""
    ended = afterswing("export", folder, "-o", "crowd.glb", "--json", *words)
    return json.loads(ended.stdout), ended.stderr


def refusal(*words):
    said = afterswing("export", "out", "-o", "crowd.glb", *words, status=1).stderr
    assert not [path for path in Path().iterdir() if path.suffix in [".glb", ".draft"]]
    return said


def worst_error(folder="out", frames=slice(None), points=POINTS):
    """The furthest that a point is from its recorded place. An absent character must be hidden."""
    manifest = json.loads(Path(folder, "manifest.json").read_text())
    pose, root, ids = (np.load(f"{folder}/{name}.npy")[frames] for name in ["pose", "root", "id"])
    glb = Glb("crowd.glb")
    world = glb.world(np.arange(len(ids)) * manifest["every_nth_step"] / manifest["fixed_rate_hz"])
    distances = []
    for character, nodes in glb.characters().items():
        present = (ids == character).any(axis=1)
        assert not world[nodes[None]][~present, :3, :3].any()
        poses, roots = pose[ids == character].astype(float), root[ids == character]
        placed = matrices(roots[:, :3], roots[:, 3:], np.ones(1))
        for joint, name in enumerate(manifest["joints"]):
            if name in nodes:
                own = poses[:, joint]
                expected = placed @ matrices(own[:, :3], own[:, 4:], own[:, 3:4])
                size = np.ones((len(own), 1, 4))
                size[:, 0, :3] = 1 / np.abs(own[:, 3:4])
                apart = ((world[nodes[name]][present] - expected) * size) @ points
                distances.append(np.linalg.norm(apart, axis=1).max())
    return np.max(distances)


def write_table(rows):
    Path("table.csv").write_text("id,time,x,y\n" + "\n".join(rows))
    return "--trajectories", "table.csv"


def add_accessor(document, blob, values):
    """Its index, and the longer blob."""
    count, width = values.shape
    document["accessors"].append(
        {
            "bufferView": len(document["bufferViews"]),
            "componentType": 5126 if values.dtype == "<f4" else 5123,
            "count": count,
            "type": "SCALAR" if width == 1 else f"VEC{width}",
            "min": values.min(axis=0).tolist(),
            "max": values.max(axis=0).tolist(),
        }
    )
    view = {"buffer": 0, "byteOffset": len(blob), "byteLength": values.nbytes}
    document["bufferViews"].append(view)
    return len(document["accessors"]) - 1, blob + values.tobytes()


def write_gltf(name, document, blob):
    uri = "data:application/octet-stream;base64," + base64.b64encode(blob).decode()
    document["buffers"] = [{"byteLength": len(blob), "uri": uri}]
    Path(name).write_text(json.dumps(document))


def write_model(change=lambda document: None):
    """The walker's skeleton in centimetres, with a skinned triangle and one that its head holds.

    Its skin has two faults that real models have: weights that do not sum to 1, and a stride.
    """
    afterswing("bake", WALK, "--unit", "m", "--no-secondary", "-o", "bare.glb")
    bare = Glb("bare.glb")
    Path("bare.glb").unlink()
    document, blob = bare.json, bare.blob
    attributes = {}
    for name, values in [
        ("POSITION", np.array([[0, 0, 0], [9, 0, 0], [0, 9, 0]], "<f4")),
        ("JOINTS_0", np.array([[3, 4, 0, 0]] * 3, "<u2")),
        ("WEIGHTS_0", np.array([[0.75, 0.5, 0, 0]] * 3, "<f4")),
    ]:
        attributes[name], blob = add_accessor(document, blob, values)
    binds = document["accessors"][document["skins"][0]["inverseBindMatrices"]]
    document["bufferViews"][binds["bufferView"]]["byteStride"] = 64
    document["meshes"] = [
        {"primitives": [{"attributes": attributes}]},
        {"primitives": [{"attributes": {"POSITION": attributes["POSITION"]}}]},
    ]
    nodes = document["nodes"]
    next(node for node in nodes if node["name"] == "Head")["children"].append(len(nodes))
    document["scenes"][0]["nodes"].append(len(nodes) + 1)
    nodes += [{"name": "hat", "mesh": 1}, {"name": "skin", "mesh": 0, "skin": 0}]
    document["extensionsUsed"] = ["VRMC_springBone"]
    document["extensions"] = {"VRMC_springBone": {"specVersion": "1.0"}}
    change(document)
    write_gltf("model.gltf", document, blob)


def write_with_a_clip(glb, name):
    """The model, with the second joint of its skin turning."""
    document, blob = glb.json, glb.blob
    times = np.array([[0], [1]], "<f4")
    turns = np.array([[0, 0, 0, 1], [0.6, 0, 0, 0.8]], "<f4")
    sampler = {}
    for part, values in [("input", times), ("output", turns)]:
        sampler[part], blob = add_accessor(document, blob, values)
    target = {"node": document["skins"][0]["joints"][1], "path": "rotation"}
    document["animations"] = [
        {"samplers": [sampler], "channels": [{"sampler": 0, "target": target}]}
    ]
    write_gltf(name, document, blob)


def test_fewer_keys_are_kept_the_more_error_is_allowed():
    record("--characters", 8, "--seconds", 2)
    keys = []
    for tolerance in [0, 0.001, 0.005, 0.05]:
        summary, said = export("--tolerance", tolerance)
        assert (summary["characters"], summary["frames"], said) == (8, 120, "")
        assert summary["bytes"] == Path("crowd.glb").stat().st_size
        assert tolerance / 10 < worst_error() <= tolerance + ROUNDING
        assert errors("crowd.glb", worst=1) == Counter()
        keys.append(summary["keys"])
    assert keys == sorted(keys, reverse=True)
    assert keys[2] < 0.5 * 8 * 64 * 120


def test_agents_appear_and_leave_and_a_row_s_next_holder_is_another_character():
    record(*write_table(["7,0,0,0", "7,1,1,0", "9,1.5,0,5", "9,3,2,5", "4,0.5,3,3", "4,2,3,4"]))
    assert np.load("out/id.npy").shape[1] == 2
    assert export()[0]["characters"] == 3
    assert worst_error() <= 0.005
    assert errors("crowd.glb", worst=1) == Counter()

    summary, _ = export("--from", 0.75, "--to", 1.75, "--ids", "7,8-20")
    assert (summary["frames"], summary["duration"]) == (61, 1)
    assert set(Glb("crowd.glb").characters()) == {7, 9}
    assert worst_error(frames=slice(44, 105)) <= 0.005
    export("--characters", 1)
    assert set(Glb("crowd.glb").characters()) == {4}
    export("--from", 1, "--to", 1)
    assert errors("crowd.glb", worst=1) == Counter()


def test_no_time_between_two_frames_shows_half_a_teleport():
    record(
        *write_table(["1,0,0,0", "1,1,1,0", "1,1.001,90,0", "1,2,91,0"]), "--trajectory-unit", "m"
    )
    export()
    glb = Glb("crowd.glb")
    x = glb.world(np.arange(0, 2, 1 / 480))[glb.characters()[1][None]][:, 0, 3]
    assert (x > 89).any()
    assert ((x < 1.1) | (x > 89.9)).all()


def test_a_crowd_in_map_coordinates_keeps_its_place_and_its_precision():
    record(*write_table(["1,0,500000,6000000", "1,1,500001,6000000.5"]))
    assert 'the node "crowd"' in export("--tolerance", 0.001)[1]
    assert worst_error() <= 0.001 + ROUNDING


def test_a_recording_of_the_first_release_exports():
    folder = ROOT / "fixtures/v1/recording"
    assert export(folder=folder)[0]["frames"] == 2
    assert worst_error(folder) <= 0.005
    assert errors("crowd.glb", worst=1) == Counter()


@pytest.mark.parametrize("joints", ['["Head"]', '["LeftFoot", "RightFoot", "Head", "Spine"]'])
def test_a_narrowed_recording_exports_what_it_has(joints):
    record(
        WALK,
        "--characters",
        2,
        "--seconds",
        1,
        "--set",
        f"output.joints={joints}",
        "--set",
        "output.every_nth_step=4",
    )
    export()
    assert worst_error() <= 0.005
    assert errors("crowd.glb", worst=1) == Counter()
    write_model()
    assert "stay at rest" in export("--model", "model.gltf", "--unit", "cm")[1]
    assert worst_error(points=POINTS[:, :1]) <= 0.005


@pytest.mark.parametrize("up", ["y", "z"])
def test_each_character_skins_the_model_s_one_mesh_as_the_engine_does(up):
    write_model()
    reading = ["--unit", "cm", "--up", up]
    channels = 'output.channels=["pose", "root", "id", "skinning"]'
    record("model.gltf", *reading, "--characters", 3, "--seconds", 1, "--set", channels)
    assert export("--model", "model.gltf", *reading, "--tolerance", 0)[1] == ""
    assert errors("crowd.glb", worst=1) == Counter()

    glb = Glb("crowd.glb")
    assert (len(glb.json["meshes"]), "extensionsUsed" in glb.json) == (2, False)
    assert all("hat" in nodes for nodes in glb.characters().values())
    world = glb.world(np.arange(60) / 60)
    roots = np.load("out/root.npy")
    in_engine = {"y": [0.09, 0.02, 0, 1], "z": [0.09, 0, -0.02, 1]}[up]
    skinned = np.load("out/skinning.npy")[:, :, 3] @ in_engine
    skins = [glb.json["skins"][node["skin"]] for node in glb.nodes if "skin" in node]
    assert len(skins) == 3
    for row, skin in enumerate(skins):
        inverse_bind = glb.floats(skin["inverseBindMatrices"])[3].reshape(4, 4).T
        found = world[skin["joints"][3]] @ inverse_bind @ [9, 2, 0, 1]
        placed = matrices(roots[:, row, :3], roots[:, row, 3:], np.ones(1))
        expected = np.einsum("fij,fj->fi", placed[:, :3, :3], skinned[:, row]) + placed[:, :3, 3]
        assert np.abs(found[:, :3] - expected).max() < ROUNDING


def test_the_faults_of_a_skin_are_mended_in_a_baked_clip_too():
    write_model()
    assert len(errors("model.gltf")) == 2
    afterswing("bake", "model.gltf", "--unit", "cm", "-o", "baked.glb")
    assert errors("baked.glb") == Counter()
    glb = Glb("baked.glb")
    weights = glb.floats(glb.json["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"])
    assert np.allclose(weights, [0.6, 0.4, 0, 0])


def test_a_model_that_the_poses_would_distort_is_refused_or_doubted():
    def change_bones(change):
        def apply(document):
            for node in document["nodes"]:
                node["translation"] = change(*node.get("translation", [0, 0, 0]))

        write_model(apply)

    record(WALK, "--characters", 1, "--steps", 5)
    model = ["--model", "model.gltf", "--unit", "cm"]
    write_model()
    assert "0.010 times as long" in refusal("--model", "model.gltf")
    assert "must be glTF" in refusal("--model", WALK)
    change_bones(lambda x, y, z: [y, z, x])
    assert "other axes" in refusal(*model)
    write_model(
        lambda document: [node.update(name="x" + node["name"]) for node in document["nodes"]]
    )
    assert "only 0 of the recording's 25 joints" in refusal(*model)
    write_model(lambda document: [node.pop("mesh", None) for node in document["nodes"]])
    assert "no mesh" in refusal(*model)
    change_bones(lambda x, y, z: [1.2 * x, 1.2 * y, 1.2 * z])
    assert "rest pose is not the model's" in export(*model)[1]


def test_a_scene_past_the_size_of_a_glb_is_refused_before_it_is_written():
    write_model(lambda document: document["nodes"][-2].update(name="hat" * 400_000))
    record(WALK, "--characters", 6000, "--steps", 1)
    said = refusal("--model", "model.gltf", "--unit", "cm")
    assert all(words in said for words in ["about 7.2 GB", "4 GiB", "--characters"]), said


def test_a_choice_of_nothing_and_a_damaged_recording_are_refused():
    record(WALK, "--characters", 2, "--steps", 6)
    assert "from 0.017 to 0.100 s" in refusal("--from", 3)
    assert "has the id 5-6" in refusal("--ids", "5-6")
    pose = np.load("out/pose.npy", mmap_mode="r+")
    pose[4, 1, 2, 0] = np.nan
    pose.flush()
    assert "no usable pose in frame 4" in refusal()
    record(WALK, "--characters", 2, "--steps", 6, "--set", 'output.channels=["pose"]')
    assert "has no root" in refusal()


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.name)
def test_a_crowd_of_a_real_model_is_valid_and_exact(model):
    clips = model
    if not json.loads(afterswing("inspect", "--json", model).stdout)["clips"]:
        clips = "animated.gltf"
        write_with_a_clip(Glb(model), clips)
    record(clips, "--characters", 2, "--seconds", 0.5)
    assert export("--model", model)[1] == ""
    assert errors("crowd.glb") == Counter()
    assert worst_error(points=POINTS[:, :1]) <= 0.005 + ROUNDING
