"""A file that real JuPedSim writes plays end to end, with the roots on its points."""

import os
import sqlite3
import subprocess

import jupedsim as jps
import numpy as np
import shapely

AGENTS = 1000
FPS = 25


def evacuate(path):
    writer = jps.SqliteTrajectoryWriter(output_file=path, every_nth_frame=4)
    hall = shapely.box(0, 0, 8, 150)
    simulation = jps.Simulation(
        model=jps.CollisionFreeSpeedModel(), geometry=hall, trajectory_writer=writer
    )
    stage = simulation.add_exit_stage(shapely.box(7.5, 0, 8, 150))
    journey = simulation.add_journey(jps.JourneyDescription([stage]))
    places = jps.distribute_by_number(
        polygon=shapely.box(0, 0, 7, 150),
        number_of_agents=AGENTS,
        distance_to_agents=0.5,
        distance_to_polygon=0.3,
        seed=1,
    )
    for index, place in enumerate(places):
        agent = jps.CollisionFreeSpeedModelAgentParameters(
            journey_id=journey, stage_id=stage, position=place, desired_speed=0.9 + index % 8 / 10
        )
        simulation.add_agent(agent)
    while simulation.agent_count() > 0 and simulation.elapsed_time() < 15:
        simulation.iterate()
    writer.close()


def test_a_thousand_agents_play_to_the_end_within_a_centimetre(tmp_path):
    table, out = tmp_path / "hall.sqlite", tmp_path / "out"
    evacuate(table)
    command = [os.environ["AFTERSWING_BINARY"], "run", "--trajectories", table, "--out", out]
    subprocess.run([*command, "--set", "output.channels=['root', 'id']"], check=True)

    query = "SELECT id, frame, pos_x, pos_y FROM trajectory_data WHERE frame > 0"
    points = np.array(sqlite3.connect(table).execute(query).fetchall())
    ids, roots = np.load(out / "id.npy"), np.load(out / "root.npy")
    assert len(ids) == np.ceil(points[:, 1].max() / FPS * 60 - 1e-6)
    assert len(np.unique(points[:, 0])) == AGENTS > np.count_nonzero(ids[-1])
    assert len((out / "agents.csv").read_text().splitlines()) == AGENTS + 1
    for agent in np.unique(points[:, 0]):
        _, frames, x, y = points[points[:, 0] == agent].T
        steps, rows = np.nonzero(ids == agent)
        assert len(set(rows)) == 1
        at = [np.interp(frames / FPS, (steps + 1) / 60, roots[steps, rows, it]) for it in (0, 2)]
        assert np.hypot(at[0] - x, at[1] + y).max() < 0.01
