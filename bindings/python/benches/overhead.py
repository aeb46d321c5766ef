"""What a step costs from Python, against the same step in a Rust loop."""

import statistics
import time

import afterswing as aw

CHARACTERS = 10_000
ROUNDS = 101
STEPS = 4


def main() -> None:
    aw.set_threads(1)
    crowd = aw.Crowd(capacity=CHARACTERS)
    crowd.populate()
    crowd.step(30)
    ratios = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for _ in range(STEPS):
            crowd.step()
        middle = time.perf_counter()
        crowd.step(STEPS)
        ratios.append((middle - start) / (time.perf_counter() - middle))
    each = (time.perf_counter() - middle) / STEPS * 1e3
    print(f"Python / Rust: {statistics.median(ratios):.3f}; {each:.1f} ms a step on {crowd.simd}")


if __name__ == "__main__":
    main()
