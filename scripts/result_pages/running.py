"""Runs the release build of make24, and confirms what it gives."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "target/release/make24"
SEED = 24


def make24(line: str, *paths: Path) -> Any:
    """Runs a command, with `{}` for each path. A mismatch or a failed check ends the script."""
    fill = iter(paths)
    words = [str(next(fill)) if word == "{}" else word for word in line.split()]
    command = [str(PROGRAM), *words, "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def confirm(agrees: bool, what: object) -> None:
    if not agrees:
        sys.exit(f"the second way disagrees about {what}")


def verified(path: Path, options: str = "") -> Any:
    """The report of `make24 verify`, which must cover `solvable` and `expressions` in every row."""
    report = make24(f"verify {{}} {options}", path)
    for columns in (of_size["columns"] for of_size in report.get("sizes", [report])):
        for column in {"solvable", "expressions"} & set(columns):
            confirm(columns[column]["status"] in ("proved", "checked"), column)
    return report


def alone(hand: str) -> str:
    """The options of a game that has only this hand."""
    deck = ",".join(f"{card}x{copies}" for card, copies in Counter(hand.split()).items())
    return f"--cards {len(hand.split())} --values {deck}"


def kept_run(name: str, command: str) -> Path:
    """Under runs/, so that an interrupted census goes on, and a finished one is used again."""
    run = ROOT / "runs" / name
    if not (run / "manifest.json").exists():
        make24(f"{command} --out {{}}", run)
    return run


def timed_run(name: str, command: str) -> tuple[Path, float, int]:
    """A kept run, with its seconds of CPU and peak bytes. To be timed, it is made in one go."""
    run, record = ROOT / "runs" / name, ROOT / "runs" / f"{name}.json"
    if not record.exists():
        shutil.rmtree(run, ignore_errors=True)
        census = subprocess.Popen([PROGRAM, *command.split(), "--out", run], stdout=sys.stderr)
        _, status, used = os.wait4(census.pid, 0)
        if status:
            sys.exit(f"{command} failed")
        record.write_text(json.dumps([used.ru_utime + used.ru_stime, used.ru_maxrss * 1024]))
    seconds, peak_bytes = json.loads(record.read_text())
    return run, seconds, peak_bytes
