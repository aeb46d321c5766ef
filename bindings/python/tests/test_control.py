"""Agents, gestures, callbacks and the recorder, as a simulator uses them."""

import subprocess
import sys
import threading
from pathlib import Path

import afterswing as aw
import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture
def crowd():
    made = aw.Crowd(capacity=4, config=ROOT / "bindings/scene/scene.toml")
    made.spawn(np.zeros((2, 3)), clip="walk")
    made.step()
    return made


def test_a_floor_plans_points_are_the_worlds_x_and_minus_z(crowd):
    crowd.set_ground(aw.Ground.level(2))
    agents = [2**63 + 5, 7]
    for tick in range(5):
        crowd.follow(agents, [[1, 0.1 * tick], [3, 0]], 0.1)
        crowd.advance(0.1)
    ids = crowd.agents(agents)
    assert crowd.root(ids)[:, :3] == pytest.approx(np.array([[1, 2, -0.4], [3, 2, 0]]))
    assert crowd.channel("id")[crowd.rows(ids)].tolist() == agents
    crowd.follow([], [], 0.1)
    assert (len(crowd), crowd.agents(agents).tolist()) == (2, [0, 0])


def test_a_gesture_leaves_an_agents_legs_alone():
    def walk(waves):
        crowd = aw.Crowd(capacity=1, config=ROOT / "bindings/scene/scene.toml")
        poses = []
        for tick in range(60):
            crowd.follow([1], [[0.04 * tick, 0]], 1 / 30)
            if waves and tick == 20:
                crowd.set_items(crowd.agents(1), "torch")
                crowd.play_presentations(crowd.agents(1), "Action.Wave")
            crowd.advance(1 / 30)
            poses.append(crowd.poses()[0, :, :3])
        return dict(zip(crowd.schema.joints, np.swapaxes(poses, 0, 1), strict=True))

    plain, waving = walk(False), walk(True)
    moved = {joint: abs(waving[joint] - plain[joint]).max() for joint in plain}
    assert max(moved["LeftFoot"], moved["RightFoot"]) < 1e-5
    assert max(moved["LeftHand"], moved["RightHand"]) > 0.3


def test_names_handles_and_numbers_mean_the_same(crowd):
    ids = crowd.ids()
    for details in [["pose_only", "asleep"], [1, aw.Detail.ASLEEP], np.array([1, 2], np.uint8)]:
        crowd.set_details(ids, 0)
        crowd.set_details(ids, details)
        assert crowd.details(ids).tolist() == [1, 2]
    for clips in [np.array(["run", "idle"]), np.array([2, 0]), ["run", 0]]:
        crowd.play(ids, "walk")
        crowd.play(ids, clips, time=[0.25, 0.5], speed=2)
        assert crowd.playing(ids).tolist() == [(2, 0.25, 2), (0, 0.5, 2)]
    crowd.add_tag(ids[0], crowd.names("tags").index("State.Sprinting"))
    assert (crowd.tags(ids[0]), crowd.tags(ids[1])) == (["State.Sprinting"], [])
    assert crowd.config()["warp"]["root_bone"] == "Hips"
    assert crowd.phases([], "Head").shape == (0,)


def test_misuse_raises_and_changes_nothing(crowd):
    ids = crowd.ids()
    before = crowd.snapshot()
    for error, words, call in [
        (ValueError, 'closest: "Hit"', lambda: crowd.send_signals(ids, "Hot")),
        (ValueError, "no custom signal 2", lambda: crowd.send_signals(ids, 2)),
        (ValueError, "not a handle", lambda: crowd.send_signals(ids, -1)),
        (TypeError, "integer", lambda: crowd.send_signals(ids, 0.5)),
        (ValueError, "magnitude of 2", lambda: crowd.send_signals(ids, "Hit", [1, 2])),
        (ValueError, "directions must", lambda: crowd.send_signals(ids, "Hit", 1, [1, 0])),
        (aw.StaleIdError, "not in this", lambda: crowd.send_signals([ids[0], 0], "Hit")),
        (ValueError, "list of names", lambda: crowd.find("signal", "Hit")),
        (ValueError, "a detail must", lambda: crowd.set_details(ids, np.array([1, 3]))),
        (ValueError, "a detail must", lambda: crowd.set_details(ids, [1, 1.5])),
        (ValueError, "no clip -1", lambda: crowd.play(ids, np.array([1, -1]))),
        (ValueError, "a mark must", lambda: crowd.mark_actions(ids, "begin")),
        (ValueError, "not a handle", lambda: crowd.set_items(ids, np.array([1, -2]))),
        (ValueError, "NaN", lambda: crowd.set_ground_distances(ids, [1, np.nan])),
        (
            ValueError,
            "duration",
            lambda: crowd.add_sources(ids, 0, aw.Source.jump([0, 0, 1], 1, 0)),
        ),
        (OverflowError, None, lambda: crowd.remove_sources(ids, -1)),
        (ValueError, "listed twice", lambda: crowd.follow([1, 1], np.zeros((2, 2)), 0.1)),
        (ValueError, "negative", lambda: crowd.follow([-1], [[0, 0]], 0.1)),
        (ValueError, "room for 4", lambda: crowd.follow([1, 2, 3], np.zeros((3, 2)), 0.1)),
        (ValueError, "unknown key", lambda: crowd.configure_warp({"root": "Hips"})),
        (TypeError, "a ground must", lambda: crowd.set_ground(0.0)),
        (ValueError, "upward", lambda: aw.Ground.plane([0, 0, 0], [1, 0, 0])),
        (ValueError, "triangles must", lambda: aw.Ground.mesh(np.zeros((3, 3)))),
        (ValueError, "damaged", lambda: aw.Proxy(crowd, ids[0]).receive(b"")),
        (ValueError, "a channel must", lambda: crowd.channel("poses")),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert crowd.snapshot() == before


def test_a_callbacks_exception_reaches_the_caller_once_the_step_is_over(crowd):
    crowd.set_ground(lambda points: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        crowd.step(50)
    assert crowd.steps == 2
    crowd.set_ground(lambda points: crowd.ids())
    with pytest.raises(RuntimeError, match="using this crowd"):
        crowd.step()
    crowd.set_ground(None)
    with pytest.raises(TypeError, match="in place"):
        crowd.advance(1 / 60, collide=lambda moves: moves["to"])
    crowd.step()
    assert np.isfinite(crowd.poses()).all()


def test_a_ground_function_is_called_from_all_threads():
    threads = set()

    def slope(points):
        threads.add(threading.get_ident())
        return points[:, 0] / 8

    crowd = aw.Crowd(capacity=600, config={})
    ids = crowd.spawn(np.random.default_rng(0).random((600, 3)) * [1, 0, 1], clip="walk")
    crowd.set_ground(slope)
    crowd.step(20)
    roots = crowd.root(ids)
    assert roots[:, 1] == pytest.approx(roots[:, 0] / 8)
    assert threading.get_ident() not in threads


def test_only_a_finished_recording_replaces_an_earlier_one(crowd):
    with aw.Recorder("out", crowd) as recorder:
        crowd.step(3)
        crowd.advance(2 / 60)
        for call in [lambda: aw.Recorder("other", crowd), lambda: crowd.restore(crowd.snapshot())]:
            with pytest.raises(ValueError, match="being recorded"):
                call()
    assert np.array_equal(aw.open_recording("out")["pose"][-1], crowd.poses())
    with pytest.raises(ZeroDivisionError), aw.Recorder("out", crowd):
        with pytest.raises(ValueError, match="closed"):
            recorder.finish()
        crowd.step()
        raise ZeroDivisionError
    recording = aw.open_recording("out")
    assert (recording.first_step, recording.steps, recording.complete) == (1, 5, True)


def test_a_table_plays_as_on_the_command_line(command):
    path = ROOT / "fixtures/crossing.csv"
    command(f"run --trajectories {path} --out theirs")
    theirs = aw.open_recording("theirs")
    for source in [path, pd.read_csv(path)]:
        table = aw.open_trajectories(source)
        with pytest.raises(ValueError, match="room for 1"):
            aw.TrajectoryPlayer(table, aw.Crowd(capacity=1))
        crowd = aw.Crowd(capacity=table.most_at_once())
        player = aw.TrajectoryPlayer(table, crowd)
        with aw.Recorder("ours", crowd):
            assert player.step() == 1
            assert player.characters()[table.agents["1"]] == crowd.agents(1)[0]
            assert player.step(None) + 1 == table.steps() == theirs.steps
        assert player.step() == 0
        ours = aw.open_recording("ours")
        assert all(ours[name].tobytes() == theirs[name].tobytes() for name in theirs)
    with pytest.raises(ValueError, match="only once"):
        aw.TrajectoryPlayer(table, aw.Crowd(capacity=9))


def test_the_jupedsim_example():
    example = ROOT / "examples/live_jupedsim.py"
    assert len(example.read_text().splitlines()) < 60
    line = [sys.executable, example, "out"]
    printed = subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout
    recording = aw.open_recording("out")
    events = recording.events()
    hits = events[events["kind"] == recording.schema.event_kinds.index("Hit")]
    assert len(hits) > 3
    assert f"10 people waved, and {len(hits)} were hit" in printed
    assert recording.steps < 30 * 60
    hands = [recording.schema.joints.index(f"{side}Hand") for side in ["Left", "Right"]]
    assert np.sum(recording["pose"][:, :, hands, 1].max(axis=(0, 2)) > 1.5) == 10
