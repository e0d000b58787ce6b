"""Writes a page and its figure under results/."""

from collections.abc import Iterable, Sequence
from typing import Any

from .running import ROOT

RESULTS = ROOT / "results"


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    def cell(value: object) -> str:
        return f"{value:,}" if type(value) is int else "" if value is None else str(value)

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)


def write_page(name: str, title: str, *paragraphs: str) -> None:
    (RESULTS / f"{name}.md").write_text("\n\n".join([f"# {title}", *paragraphs]) + "\n")


def save_figure(axes: Any, name: str) -> None:
    axes.figure.savefig(RESULTS / f"{name}.png", dpi=100)
