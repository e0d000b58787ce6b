"""The commands of each guide give the output that it shows, where `…` stands for any lines."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

GUIDES = sorted((Path(__file__).parents[3] / "docs/guides").glob("*.md"))
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def test_there_are_guides():
    assert len(GUIDES) == 4


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide_can_be_followed(guide, tmp_path):
    environment = os.environ | {"PATH": PATH, "MPLBACKEND": "agg"}
    options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", guide.read_text(), re.S | re.M)
    assert blocks
    for language, block in blocks:
        if language == "python":
            subprocess.run([sys.executable, "-c", block], check=True, **options)
            continue
        for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
            command, shown = entry.split("\n", 1)
            done = subprocess.run(command, shell=True, **options)
            pattern = re.escape(shown).replace(re.escape("…\n"), r"(?:.*\n)*")
            assert done.returncode in (0, 1) and re.fullmatch(pattern, done.stdout), done
