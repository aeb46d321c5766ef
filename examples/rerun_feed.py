"""Logs a live feed to Rerun, which draws it and keeps its history.

Usage: python examples/rerun_feed.py FEED [FILE.rrd]

Without a file it opens Rerun's viewer. It needs `pip install rerun-sdk`, and ends when the feed has
been still for two seconds.
"""

import sys
import time
from typing import Any

import numpy as np
import rerun as rr
from numpy.typing import NDArray
from read_feed import Feed

MAX_CHARACTERS = 500
PATIENCE = 2.0


def log(schema: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> None:
    """Logs the bones and the events of one frame."""
    rows = np.flatnonzero(arrays["id"])[:MAX_CHARACTERS]
    roots, points = arrays["root"][rows, None], arrays["pose"][rows, :, :3]
    twice = 2 * np.cross(roots[..., 3:6], points)
    world = roots[..., :3] + points + roots[..., 6:] * twice + np.cross(roots[..., 3:6], twice)
    bones = [(parent, joint) for joint, parent in enumerate(schema["parents"]) if parent >= 0]
    rr.log("crowd/bones", rr.LineStrips3D(world[:, bones].reshape(-1, 2, 3)))
    for event in arrays["events"][np.isin(arrays["events"]["id"], arrays["id"][rows])]:
        rr.log("crowd/events", rr.TextLog(f"{event['id']}: {schema['event_kinds'][event['kind']]}"))


def main() -> None:
    feed = Feed(sys.argv[1])
    rr.init("afterswing", spawn=len(sys.argv) < 3)
    if len(sys.argv) > 2:
        rr.save(sys.argv[2])
    rr.log("crowd", rr.ViewCoordinates.RIGHT_HAND_Y_UP, static=True)
    seconds = feed.schema["every_nth_step"] / feed.schema["fixed_rate_hz"]
    logged, heard = 0, time.monotonic()
    while time.monotonic() < heard + PATIENCE:
        # The writer never waits, so a slow reader takes the newest frame and skips the rest.
        published = feed.published()
        arrays = feed.read(published - 1) if published > logged else None
        if arrays is None:
            time.sleep(seconds / 4)
            continue
        rr.set_time("time", duration=published * seconds)
        log(feed.schema, arrays)
        logged, heard = published, time.monotonic()
    if logged == 0:
        sys.exit("the feed has no frame")


if __name__ == "__main__":
    main()
