"""The example logs a feed into a Rerun file."""

import os
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parent.parent / "examples/rerun_feed.py"


def test_a_feed_is_logged_with_its_bones(tmp_path):
    feed, log = tmp_path / "crowd.feed", tmp_path / "crowd.rrd"
    run = [os.environ["AFTERSWING_BINARY"], "run", "--characters", "20", "--steps", "60"]
    subprocess.run([*run, "--feed", feed], check=True)
    subprocess.run([sys.executable, EXAMPLE, feed, log], check=True)
    written = log.read_bytes()
    bones = 20 * 63
    assert b"crowd/bones" in written and len(written) > bones * 3 * 4
