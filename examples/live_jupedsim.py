"""Follows JuPedSim live. Some people wave as they walk, and a gust hits those at the door.

Usage: python live_jupedsim.py OUT, and then `afterswing view OUT`.
"""

import sys

import afterswing as aw
import jupedsim as jps  # type: ignore[import-untyped]
import numpy as np

PEOPLE = 30
TICK = 0.04

room = [(0, 0), (8, 0), (8, 2), (12, 2), (12, 4), (8, 4), (8, 6), (0, 6)]
simulation = jps.Simulation(model=jps.CollisionFreeSpeedModel(), geometry=room, dt=TICK / 4)
stage = simulation.add_exit_stage([(11, 2), (12, 2), (12, 4), (11, 4)])
journey = simulation.add_journey(jps.JourneyDescription([stage]))
for index in range(PEOPLE):
    place = (0.5 + index // 5, 1.0 + index % 5)
    simulation.add_agent(
        jps.CollisionFreeSpeedModelAgentParameters(
            journey_id=journey, stage_id=stage, position=place
        )
    )

config = aw.standard_config()
config["signals"]["custom_signal_names"] = ["Hit"]
config["spring"] = [{"name": "back", "anchor_bone": "Spine1", "falloff_bone": "Head"}]
config["response"].append({"signal": "Hit", "module": "back", "push": 3.0})
# A gesture plays through an item's mask, so the legs keep walking.
config["tags"]["names"] = ["Wave"]
wave = {"tag": "Wave", "animation": "wave"}
arms = {"name": "arms", "mask": [{"bone": "LeftCollar"}, {"bone": "RightCollar"}]}
config["item"] = [{**arms, "fallback_held_pose_animation": "walk", "presentation_actions": [wave]}]
crowd = aw.Crowd(capacity=PEOPLE, config=config)

waves = hits = 0
with aw.Recorder(sys.argv[1], crowd):
    for tick in range(1500):
        simulation.iterate(4)
        agents = np.array([agent.id for agent in simulation.agents()], np.uint64)
        points = np.array([agent.position for agent in simulation.agents()])
        if not len(agents):
            break
        crowd.follow(agents, points, TICK)
        if tick == 25:
            wavers = crowd.agents(agents[::3])
            crowd.set_items(wavers, "arms")
            waves = np.sum(crowd.play_presentations(wavers, "Wave")["answer"] == aw.Answer.STARTED)
        if tick == 125:
            crowd.send_signals(crowd.agents(agents[points[:, 0] > 7]), "Hit", 1, [-1, 0, 0])
        crowd.advance(TICK)
        hits += np.sum(crowd.events["kind"] == crowd.schema.event_kinds.index("Hit"))
print(f"the room emptied in {crowd.steps / 60:.1f} s; {waves} people waved, and {hits} were hit")
