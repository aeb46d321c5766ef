"""The manual's examples run as they stand."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
EXAMPLES = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.M | re.S)


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_example(number):
    shutil.copytree(ROOT / "fixtures", "fixtures")
    Path("example.py").write_text(EXAMPLES[number])
    assert subprocess.run([sys.executable, "example.py"], check=True, stdout=subprocess.PIPE).stdout
