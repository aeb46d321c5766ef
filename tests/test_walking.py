"""Agents of a real simulator's jam walk on planted feet, on the creature and on raw captures."""

import json
import os
import subprocess
from pathlib import Path

import jupedsim as jps
import numpy as np
import pytest
import shapely

CLIPS = {
    "creature": [],
    "accad": [f"accad/Male1_{name}.bvh" for name in ("A1_Stand", "B3_Walk", "C03_Run")],
    "cmu": ["cmu/02_01.bvh", "cmu/02_03.bvh"],
}


@pytest.fixture(scope="module")
def jam(tmp_path_factory):
    """Sixty people who press through one gate."""
    path = tmp_path_factory.mktemp("jam") / "jam.sqlite"
    wall = shapely.box(7, 0, 8, 6).difference(shapely.box(6, 2.65, 9, 3.35))
    writer = jps.SqliteTrajectoryWriter(output_file=path, every_nth_frame=4)
    simulation = jps.Simulation(
        model=jps.CollisionFreeSpeedModel(),
        geometry=shapely.box(0, 0, 12, 6).difference(wall),
        trajectory_writer=writer,
    )
    stage = simulation.add_exit_stage(shapely.box(11, 0, 12, 6))
    journey = simulation.add_journey(jps.JourneyDescription([stage]))
    places = jps.distribute_by_number(
        polygon=shapely.box(0, 0, 6.5, 6),
        number_of_agents=60,
        distance_to_agents=0.45,
        distance_to_polygon=0.3,
        seed=3,
    )
    for index, place in enumerate(places):
        agent = jps.CollisionFreeSpeedModelAgentParameters(
            journey_id=journey, stage_id=stage, position=place, desired_speed=0.9 + index % 9 / 10
        )
        simulation.add_agent(agent)
    while simulation.elapsed_time() < 15:
        simulation.iterate()
    writer.close()
    return path


def in_world(roots, points):
    axis, scalar = roots[:, None, 3:6], roots[:, None, 6:]
    twice = 2 * np.cross(axis, points)
    return roots[:, None, :3] + points + scalar * twice + np.cross(axis, twice)


@pytest.mark.parametrize("name", CLIPS)
def test_a_jam(name, jam, tmp_path):
    corpus = os.environ.get("AFTERSWING_CORPUS")
    if CLIPS[name] and not corpus:
        pytest.skip("AFTERSWING_CORPUS is not set")
    clips = [Path(corpus, clip) for clip in CLIPS[name]]
    command = [os.environ["AFTERSWING_BINARY"], "run", *clips, "--trajectories", jam, "--json"]
    assert json.loads(subprocess.check_output([*command, "--out", tmp_path]))["resets"] == 0

    manifest = json.loads((tmp_path / "manifest.json").read_text())
    kinds = [kind.split(".", 1) for kind in manifest["event_kinds"]]
    ankles = [manifest["joints"].index(kind[1]) for kind in kinds if kind[0] == "Footstep"]
    joints = [ankle + below for below in (-2, 0, 1) for ankle in ankles]
    ids, roots, poses = (np.load(tmp_path / f"{it}.npy") for it in ("id", "root", "pose"))
    slides = []
    for agent in np.unique(ids[ids > 0]):
        own = ids == agent
        world = in_world(roots[own], poses[own][:, joints, :3])
        moves = np.diff(world[:, 2:], axis=0)
        slides.extend(60 * np.hypot(moves[..., 0], moves[..., 2]).min(axis=1))
        assert np.linalg.norm(moves, axis=2).max() <= 0.12
        left = world[:, 0] - world[:, 1]
        assert np.degrees(abs(np.diff(np.unwrap(np.arctan2(left[:, 2], left[:, 0]))))).max() <= 5
        away = world[:, :2].mean(axis=1) - roots[own][:, :3]
        assert np.hypot(away[:, 0], away[:, 2]).max() <= 0.25
    assert len(slides) > 40_000 and np.mean(slides) <= 0.03 and np.percentile(slides, 95) <= 0.1
