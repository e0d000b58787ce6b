"""The page on published claims."""

from pathlib import Path

from .running import make24
from .writing import table, write_page


def reproduction(_: Path) -> None:
    def brief(value: object) -> object:
        return f"list of {len(value)}" if isinstance(value, list) else value

    claims = make24("reproduce --all")["claims"]
    rows = [
        (f"`{c['claim']}`", c["source"], brief(c["published"]), brief(c["computed"]), c["verdict"])
        for c in claims
    ]
    notes = []
    for claim in (claim for claim in claims if claim["verdict"] != "match"):
        notes.append(f"- `{claim['claim']}`: {claim['reason']}.")
        if isinstance(claim["computed"], list):
            notes += [f"  - {item}" for item in claim["computed"]]
    sources = sorted({f"- {claim['source']}: {claim['citation']}" for claim in claims})
    write_page(
        "reproduction",
        "Published claims, recomputed",
        "`make24 reproduce --all`. The claims are worded in `crates/make24/claims.toml`.",
        "## Errata and comparisons",
        "\n".join(notes),
        "## Sources",
        "\n".join(sources),
        "## Every claim",
        table(["claim", "source", "published", "computed", "verdict"], rows),
    )
