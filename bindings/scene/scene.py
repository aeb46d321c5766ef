"""The scene of scene.rs, call for call."""

import sys
from pathlib import Path

import afterswing as aw
import numpy as np

TICKS = 60
TICK = 1 / 40
FOLDER = Path(sys.argv[1])
answers = []


def add(*values):
    for value in map(np.asarray, values):
        if value.dtype.names:
            for record in value:
                add(*record)
        else:
            answers.extend(value.astype(np.float64).flat)


def ramp(points):
    return points[:, 2] / 16


def wall(moves):
    moves["to"][:, 2] = np.minimum(moves["to"][:, 2], 1.5)


def set_ground(crowd, tick):
    ground = [
        aw.Ground.plane([0, 0, 0], [0, 1, 0.0625]),
        aw.Ground.height_field([[0, 0.25, 0.125], [0.5, 0, 0.25]], 40, corner=(-20, -30)),
        aw.Ground.mesh([[[-50, 0.125, -50], [0, 0.125, 90], [90, 0.125, -50]]]),
        aw.Ground.load(FOLDER / "ground.asc"),
        ramp,
        None,
    ][tick // 10]
    if isinstance(ground, aw.Ground):
        add(*ground.surfaces([[1, 2, 3]]))
    elif ground is not None:
        add(ramp(np.array([[1, 2, 3]])), [0, 1, 0])
    crowd.set_ground(ground)


def follow(crowd, tick):
    gone = tick / 32
    present = slice(2 if tick < 40 else 1)
    crowd.follow(
        [700, 0][present],
        [[-2, 0, gone], [-4 - 2 * gone, 0, 0]][present],
        TICK,
        headings=[10, -90][present],
        on_ground=[True, False][present],
        velocities=[[0, 0, 0], [-2.5, 0, 0]][present],
        scales=[1, 0.75][present],
        types=[None, "runner"][present],
        seed=3,
    )


def direct(crowd, ids, tick, tags):
    first, second, third, fourth, fifth = ids
    pair = ids[:2]
    pose = np.tile([0, 0.125, 0, 1, 0, 0, 0, 1], (64, 1))
    if tick == 2:
        crowd.send_signals(pair, "Hit", [0.5, 1], [[1, 0, 0], [0, 3, 4]])
        crowd.hold_signals(third, crowd.find("signals", "Hit"), 0.25)
        crowd.set_responses(pair, "tail", [0.75, 0.125])
        crowd.set_ground_distances(third, 0.5)
        crowd.set_authored_stages(pair, "Head", [2.5, 1.25], [0.5, 1])
        crowd.set_items(ids[:3], ["torch", None, 0])
        crowd.set_overlay_poses(third, pose)
        crowd.set_aim_pitches(pair, [20, -10])
    elif tick == 5:
        crowd.play_montages(second, "strike", 1.25)
        crowd.set_next_section(second, "raise")
        crowd.add_tag(pair, "State.Sprinting")
        crowd.bind_tags(fourth, tags)
        crowd.set_controller_pitches(first, -30)
        crowd.set_velocities(first, [1, 0, 1])
        crowd.set_headings(first, 15)
        crowd.set_translation_scales(third, 0.5)
        add(crowd.play_presentations(ids[:3], "Action.Wave"))
    elif tick == 11:
        tags.add("State.Sprinting")
        crowd.mark_actions(pair, "start")
        crowd.report_collisions(first)
        crowd.set_modules_enabled(pair, "tail", [False, True])
        crowd.jump_to_section(second, "hit")
        crowd.set_warp_velocities(third, [[1, 0, 1], [0, 0, 1]])
        push = aw.Source.constant([1, 0, 0]).lasting(0.25).curve([[0, 1], [1, 0.5]])
        crowd.add_sources(third, 1, push.additive().finish(clamp=0.25))
        crowd.add_sources(fourth, 1, aw.Source.move_to([7, 0, 1], 0.5).priority(2))
        blast = aw.Source.radial([5, 0, 0], 4, 2, [[0, 1], [1, 0]])
        crowd.add_sources(fourth, 2, blast.finish(velocity=[0, 0, -1]))
    elif tick == 17:
        crowd.seek_montage(second, 0.125)
        crowd.set_source_targets(fourth, 1, [7, 0, -1])
        crowd.set_warps_enabled(pair, [False, True])
        crowd.reset_warps(third)
        crowd.set_roots(first, [0.5, 0, 1])
        crowd.set_speeds(third, 1.5)
        crowd.set_scales(third, 1.25)
    elif tick == 25:
        add(crowd.consume_root_motions(first))
        tags.remove("State.Sprinting")
        crowd.configure_warp({"root_bone": "Hips", "rotation_interp_speed": 2.0})
        crowd.release_roots(first)
        crowd.stop_montages(second)
        crowd.stop_presentations(first)
        crowd.remove_tag(first, "State.Sprinting")
        crowd.add_sources(third, 1, aw.Source.jump([0, 0, -1], 0.5, 0.25).finish())
        crowd.set_simd("portable")
    elif tick == 35:
        crowd.remove_sources(fourth, 2)
        crowd.unbind_tags(fourth)
        crowd.set_ground_distances(third, None)
        crowd.set_authored_stages(first, "Head", None)
        crowd.set_controller_pitches(first, None)
        crowd.set_translation_scales(third, None)
        crowd.set_warp_velocities(third, None)
        crowd.play(first, "jump", time=0.125, speed=2, fade=0.25, loop=False)
        crowd.teleport(second, [9, 0, -3], carry_history=True)
    elif tick == 45:
        crowd.set_details(pair, [aw.Detail.POSE_ONLY, 2])
        crowd.set_local_poses(fourth, pose)
        crowd.despawn(fifth)


def ask(crowd, id):
    add(crowd.phases(id, "Head"), crowd.responses(id, "tail"), crowd.modules_enabled(id, "tail"))
    add(crowd.details(id), crowd.root(id), crowd.playing(id), crowd.montages(id))
    add(crowd.has_sources(id, 1), crowd.movements(id), crowd.warps(id))
    add(crowd.tag_counts(id, "State"), crowd.has_tag_sources(id))
    add(crowd.properties()[crowd.rows(id)], crowd.items(id), crowd.held_poses(id))
    add(crowd.overlays(id), crowd.view_pitches(id), crowd.presentations(id))


def new_crowd():
    crowd = aw.Crowd(capacity=8, config=FOLDER / "scene.toml")
    return crowd, crowd.spawn([[x, 0, 0] for x in (0, 2, 4, 6, 8)], clip="walk")


def play():
    crowd, ids = new_crowd()
    tags = aw.TagSource()
    print("\n".join(crowd.gait_notes()))
    aw.Recorder("discarded", crowd).discard()
    with aw.Recorder("recording", crowd, steps=2 * TICKS) as recorder:
        recorder.name_agents({"walker": 700})
        for tick in range(TICKS):
            if tick % 10 == 0:
                set_ground(crowd, tick)
            follow(crowd, tick)
            direct(crowd, ids, tick, tags)
            advance = crowd.advance(TICK, collide=wall)
            add(advance.steps, advance.alpha, len(crowd), len(crowd.events))
            add(crowd.agents(0), crowd.contains(ids[4]))
            for id in crowd.ids():
                ask(crowd, id)

    snapshot = crowd.snapshot()
    crowd.step()
    crowd.restore(snapshot)
    crowd.step()
    add(*map(crowd.channel, ["property", "preparation", "trend", "response"]))
    Path("snapshot").write_bytes(crowd.snapshot())

    exported = aw.export("recording", "scene.glb", start=0.25, end=1, ids=[2, 700], tolerance=0.01)
    add(exported["characters"], exported["frames"], exported["keys"])


def replicate():
    server, ids = new_crowd()
    client, _ = new_crowd()
    owner = aw.Owner(client, ids[0])
    proxy = aw.Proxy(client, ids[1])
    server.add_sources(ids[:2], 0, aw.Source.constant([3, 0, 0]).additive())
    for now in range(20):
        if now == 4:
            server.set_velocities(ids[0], [0, 0, -2])
            with owner.input(now):
                client.set_velocities(ids[0], [0, 0, -2])
        state = server.export_movement(ids[0])
        server.step()
        client.step()
        if now % 3 == 0:
            add(state.step, state.root, owner.correct(state, now + 1, collide=wall))
            proxy.receive(bytes(server.export_movement(ids[1])))
            proxy.update(now + 1, collide=wall)
        add(client.root(ids[:2]))


def retarget(clip):
    asset = aw.load(clip, skeleton=clip, unit=0.005, retarget="always")
    add([source is not None for source in asset.joint_maps[0].sources])
    crowd = aw.Crowd(asset, capacity=1, config={})
    crowd.spawn([0, 0, 0])
    crowd.step()
    add(crowd.poses())


play()
replicate()
retarget(sys.argv[2])
np.array(answers).tofile("answers")
