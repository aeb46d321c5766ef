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


def test_the_manual_lists_every_exception_that_the_package_raises():
    package = ROOT / "bindings/python"
    python = "".join(path.read_text() for path in package.glob("afterswing/*.py"))
    rust = "".join(path.read_text() for path in package.glob("src/*.rs"))
    raised = re.findall(r"raise ([\w.]+)\(", python) + re.findall(r"(\w+Error)::new_err", rust)
    table = (ROOT / "docs/python.md").read_text().split("## Exceptions")[1].split("\n## ")[0]
    assert len(raised) > 20
    assert {name for name in raised if f"`{name.removeprefix('Py')}`" not in table} == set()
