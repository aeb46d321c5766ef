import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BINARY = os.environ.get("AFTERSWING_BINARY", ROOT / "target/debug/afterswing")


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, which holds walk.bvh."""
    monkeypatch.chdir(tmp_path)
    Path("walk.bvh").write_bytes((ROOT / "fixtures/walk.bvh").read_bytes())


@pytest.fixture
def command():
    return lambda line: (
        subprocess.run([BINARY, *line.split()], check=True, capture_output=True, text=True).stdout
    )


@pytest.fixture
def dataset():
    """Fills data/ with so many clips, and with a broken file."""

    def fill(clips):
        walk = Path("walk.bvh").read_text()
        Path("data").mkdir()
        Path("data/broken.bvh").write_text(walk[:300])
        for number in range(clips):
            Path(f"data/{number}.bvh").write_text(
                walk.replace("9 -5 0", f"9 -{5 + number / clips} 0")
            )

    return fill
