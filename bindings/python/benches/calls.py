"""What each frame's calls cost from Python, as shares of a step on one thread."""

import statistics
import time
from collections.abc import Callable

import afterswing as aw
import numpy as np

CHARACTERS = 10_000
ROUNDS = 21
#: More steps than a fade of 0.2 s takes.
PAST_A_FADE = 14


def report(
    name: str, standard: aw.Crowd, target: aw.Crowd, call: Callable[[], object], every: int
) -> None:
    """Times a call between steps, which leave it the cold caches that it meets in use."""
    shares, steps = [], []
    for _ in range(ROUNDS):
        target.step(every)
        start = time.process_time()
        standard.step()
        middle = time.process_time()
        call()
        shares.append((time.process_time() - middle) / (middle - start))
        steps.append(middle - start)
    print(f"{name:28} {statistics.median(shares):.3f} of {statistics.median(steps) * 1e3:.1f} ms")


def main() -> None:
    aw.set_threads(1)
    config = aw.standard_config()
    config["signals"]["custom_signal_names"] = ["Hit"]
    random = np.random.default_rng(0)
    clips = random.integers(8, size=CHARACTERS)
    numbers = random.random(CHARACTERS)
    points = random.random((CHARACTERS, 3)) * [100, 0, 100]
    roots = np.hstack([points, np.tile([0, 0, 0, 1], (CHARACTERS, 1))])

    # Calls such as a fade make steps dearer, so the step that is timed is another crowd's.
    standard = aw.Crowd(capacity=CHARACTERS)
    standard.populate()
    standard.step(30)
    crowd = aw.Crowd(capacity=CHARACTERS, config=config)
    ids = crowd.populate()
    names = [crowd.clip_names[clip] for clip in clips]
    agents = aw.Crowd(capacity=CHARACTERS)
    calls: dict[str, tuple[aw.Crowd, Callable[[], object]]] = {
        "play, one clip": (crowd, lambda: crowd.play(ids, "walk")),
        "play, by index": (crowd, lambda: crowd.play(ids, clips, time=numbers)),
        "play, by name": (crowd, lambda: crowd.play(ids, names, time=numbers)),
        "set_velocities": (crowd, lambda: crowd.set_velocities(ids, points / 100)),
        "set_roots, positions": (crowd, lambda: crowd.set_roots(ids, points)),
        "set_roots, with rotations": (crowd, lambda: crowd.set_roots(ids, roots)),
        "send_signals": (crowd, lambda: crowd.send_signals(ids, "Hit", numbers, points)),
        "set_responses": (crowd, lambda: crowd.set_responses(ids, "tail", numbers)),
        "phases": (crowd, lambda: crowd.phases(ids, "Head")),
        "follow": (agents, lambda: agents.follow(ids, points, 1 / 60)),
    }
    for name, (target, call) in calls.items():
        report(name, standard, target, call, 1)

    def fade() -> None:
        crowd.play(ids, clips, time=numbers, fade=0.2)

    report("play, with a fade", standard, crowd, fade, PAST_A_FADE)
    report("play, with a fade each step", standard, crowd, fade, 1)


if __name__ == "__main__":
    main()
