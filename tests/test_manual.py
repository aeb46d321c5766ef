"""The manual's shell examples run as they stand, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = {
    f"{page.name}:{number}": block
    for page in PAGES
    for number, block in enumerate(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S))
    # CI runs cargo itself.
    if not block.startswith("cargo")
}


@pytest.mark.parametrize("name", BLOCKS)
def test_shell_example(name, tmp_path):
    shutil.copytree(ROOT / "fixtures", tmp_path / "fixtures")
    programs = [Path(os.environ["AFTERSWING_BINARY"]).parent, Path(sys.executable).parent]
    path = os.pathsep.join([*map(str, programs), os.environ["PATH"]])
    ended = subprocess.run(
        ["sh", "-ec", BLOCKS[name]],
        cwd=tmp_path,
        env={**os.environ, "PATH": path},
        capture_output=True,
    )
    assert (ended.returncode, bool(ended.stdout)) == (0, True), ended.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings], (
                anchor
            )
