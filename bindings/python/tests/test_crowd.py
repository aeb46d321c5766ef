"""Setters take arrays as they come, and misuse raises."""

import afterswing as aw
import numpy as np
import pytest


@pytest.fixture
def crowd():
    made = aw.Crowd(capacity=4)
    made.spawn(np.zeros((3, 3)), clip=["idle", "walk", 2])
    made.step()
    return made


def test_each_setter_shows_in_the_frame(crowd):
    first, second, third = ids = crowd.ids()
    crowd.teleport(ids, np.arange(18, dtype=np.float32).reshape(3, 6)[:, ::2])
    crowd.set_velocities([first], [0, 0, 6])
    crowd.set_headings(first, 90)
    crowd.set_roots(second, [6, 8, 10.5, 0, 0, 0, 1])
    crowd.set_speeds(third, 0)
    crowd.set_scales(ids, np.array([1.0, 2.0, 3.0]))
    assert crowd.advance(1.5 / 60) == pytest.approx((1, 0.5, 0))
    crowd.step()
    roots = crowd.roots()
    assert roots[:3, :3] == pytest.approx(np.array([[0, 2, 4.2], [6, 8, 10.5], [12, 14, 16]]))
    assert roots[0, 4] > 0.02
    assert crowd.poses()[:, 0, 3].tolist() == [1, 2, 3, 0]

    crowd.release_roots(ids)
    crowd.play(second, "run", time=0.2)
    crowd.set_local_poses(first, np.tile([0.0, 3, 0, 1, 0, 0, 0, 1], (64, 1)))
    crowd.set_details([second, third], ["pose_only", "asleep"])
    before = crowd.roots()
    crowd.step()
    assert crowd.roots()[1, 2] > 10.52
    assert (crowd.poses()[0, 0, 1], crowd.flags()[2]) == (3, aw.Flags.ALIVE | aw.Flags.ASLEEP)
    assert np.array_equal(crowd.roots(previous=True), before)


def test_skinning_matrices_are_read_when_they_are_published():
    crowd = aw.Crowd(capacity=1, config={"output": {"channels": ["skinning"]}})
    crowd.spawn([0, 0, 0], scale=2)
    crowd.step()
    assert np.linalg.det(crowd.skinning()[..., :3]) == pytest.approx(np.full((1, 64), 8), rel=1e-4)


def test_a_snapshot_replays(crowd):
    snapshot, out = crowd.snapshot(), crowd.poses()
    crowd.step(9)
    expected = crowd.poses()
    crowd.restore(snapshot)
    crowd.step(9)
    assert crowd.poses(out) is out
    assert np.array_equal(out, expected)


def test_misuse_raises_and_changes_nothing(crowd):
    ids = crowd.ids()
    crowd.despawn(ids[2])
    before = crowd.snapshot()
    for error, words, call in [
        (aw.StaleIdError, "not in this crowd", lambda: crowd.set_speeds(ids, 2)),
        (aw.StaleIdError, "not in this crowd", lambda: crowd.rows(ids)),
        (
            ValueError,
            r"\(2, 3\) or \(3,\), not \(2, 2\)",
            lambda: crowd.set_velocities(ids[:2], np.eye(2)),
        ),
        (ValueError, "roots must have shape", lambda: crowd.spawn(np.zeros((1, 5)))),
        (ValueError, "not finite", lambda: crowd.set_roots(ids[:2], [0, np.nan, 0])),
        (ValueError, "not 'half'", lambda: crowd.set_details(ids[0], "half")),
        (ValueError, "does not have .skinning", crowd.skinning),
        (ValueError, "replace the input", lambda: aw.bake("walk.bvh", out="./walk.bvh")),
        (ValueError, "no files", lambda: aw.evaluate([], out="results")),
        (ValueError, "integers", lambda: crowd.despawn([0.5])),
        (ValueError, "closest: .*'walk'", lambda: crowd.play(ids[0], "wlak")),
        (ValueError, "no room", lambda: crowd.spawn(np.zeros((3, 3)))),
        (ValueError, "out must be", lambda: crowd.poses(np.zeros((4, 64, 8)))),
        (ValueError, "snapshot", lambda: crowd.restore(b"nothing")),
        (
            ValueError,
            "15 to 240",
            lambda: aw.Crowd(capacity=1, config={"simulation": {"fixed_rate_hz": 1}}),
        ),
        (ValueError, "limit", lambda: aw.Crowd(capacity=4_000_000_000)),
        (ValueError, "no frame", lambda: aw.Crowd(capacity=1).poses()),
        (FileNotFoundError, "lost.bvh", lambda: aw.load("lost.bvh")),
        (ValueError, "unit: expected", lambda: aw.load("walk.bvh", unit="ell")),
        (ValueError, "not an afterswing feed", lambda: aw.open_feed("walk.bvh")),
        (ValueError, r"shape \(9, 67\)", lambda: aw.evaluate_positions(np.zeros((9, 67)), 20)),
        (ValueError, "frames a second", lambda: aw.evaluate_positions(np.zeros((9, 22, 3)), 0)),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert crowd.snapshot() == before


def test_a_whole_config_can_be_given_back():
    config = aw.standard_config()
    assert config["feet"]["enabled"] is None
    assert aw.Crowd(capacity=1, config=config).config() == aw.Crowd(capacity=1).config() == config
