"""Refits the times that the planner goes by, so that `--dry-run` is right on this machine.

    python scripts/fit_timings.py target/release/make24 [--out crates/make24-core/timings.toml]

Each job is timed on one thread. The fit then scales the times so that the planner's estimates come
close to those measurements, in the least squares of their logarithms. A penalty keeps each time
near its present value, so one that no job bears on stays as it is. It takes a few minutes.

With `--check`, nothing is fitted. Thirty other games are timed against their estimates, and against
every method that the planner passed over.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TIMINGS = Path(__file__).parent.parent / "crates" / "make24-core" / "timings.toml"
# A line that sets one time, or a list of them that are scaled together.
SETTING = re.compile(r"^(\w+ = )(.*)$", re.MULTILINE)
NUMBER = re.compile(r"[\d.e+-]+")

# Each job names its method, so that a change of times cannot change what is measured.
JOBS = [
    "--method join --cards 7 --columns expressions",
    "--method join --cards 8 --columns expressions",
    "--method join --cards 7 --columns solutions",
    "--method join --cards 7 --columns difficulty",
    "--method join --cards 7 --columns witness,complexity",
    "--method join --cards 6 --use any --columns expressions,witness",
    "--method join --cards 6 --target 1..40 --columns expressions",
    "--method join --cards 5 --values 1..30",
    "--method join --cards 7 --ops +pow --columns expressions",
    "--method join --cards 6 --ops +neg --columns difficulty",
    "--method join --cards 5 --order fixed --columns witness,complexity",
    "--method sweep --cards 4 --target 1..1000 --columns expressions",
    "--method sweep --cards 5 --target 1..200 --columns difficulty",
    "--method join --cards 7 --target 1..20 --by target",
    "--method join --values 1..80 --by target",
    "--method join --game countdown --max-value 500 --target 100..299 --by target",
    "--method sweep --values 1..30 --target 1..500 --by target",
    "--method sweep --cards 6 --values 1..6 --target 1..300 --by target",
    "--method bits --game countdown",
    "--method bits --game countdown --steps any --by hand",
    "--method bits --cards 7 --steps natural --target 1..100 --columns solvable",
    "--method bits --cards 7 --steps natural --target 1..2000 --by target",
    "--method bits --cards 5 --values 1..40 --steps positive --target 1..1000 --by target",
    "--method bits --cards 3 --values 1..200 --target 1..1000 --by target",
    "--method bits --values 1..70 --target 1..1000 --by target",
    "--method bits --values 1..50 --target 1..20000 --by target",
    "--method bits --values 1..140 --by target",
    "--method bits --values 1..100 --columns solvable",
    "--method bits --cards 5 --values 1..40 --by target",
    "--method bits --cards 5 --values 1..25 --target 1..1000 --by target",
    "--method bits --cards 5 --values 1..18 --target=-300..300 --by target",
    "--method bits --cards 6 --target 1..1000 --by target",
    "--method bits --cards 6 --values 1..18 --target 1..100 --by hand",
    "--method bits --cards 7 --target 1..500 --by target",
    "--method bits --cards 7 --by target",
    "--method bits --cards 8 --target 1..100 --by target",
    "--method bits --cards 8 --values 1..9 --target 1..1000 --by target",
    "--method bits --cards 9 --target 1..100 --by target",
    "--method bits --cards 9 --values 1..11 --target 1..1000 --by target",
    "--method search --cards 9 --target 1..3 --by target",
    "--method search --game countdown --target 100..299 --columns witness",
    "--method search --cards 7 --target 1..50 --by target",
    "--method search --cards 8 --columns solvable",
    "--method search --cards 8 --target 1..10 --by target",
    "--method search --cards 6 --target 200..220 --by target",
    "--method search --cards 5 --values 1..30 --by target",
    "--method search --cards 4 --values 1..50",
    "--method search --cards 5",
    "--method search --cards 6 --values 4..13 --copies 1 --columns solutions",
    "--method search --cards 7 --values 5..13 --copies 1 --columns solutions",
    "--method search --cards 8 --values 5..13 --copies 1 --columns solutions",
    "--method search --cards 8 --values 31..41 --copies 1 --target 500 --columns difficulty",
    "--method search --cards 8 --values 2..9 --copies 1 --columns +solutions",
    "--method join --cards 8 --values 2..9 --copies 1 --columns +solutions",
    "--method search --cards 6 --values 1..9 --ops +pow --columns solutions",
    "--method search --cards 6 --columns expressions",
    "--method search --cards 7 --columns witness",
    "--method search --cards 5 --target 1..100 --columns expressions",
    "--method search --cards 5 --ops +pow --columns expressions",
    "--method search --cards 4 --ops +sqrt,+factorial --columns difficulty",
]
# These are run as users would type them, and have no part in the fit.
HELD_OUT = [
    "--cards 8 --target 1..60 --by target",
    "--cards 7 --target 0..200 --by target",
    "--cards 7 --target 900..1000 --by hand",
    "--cards 7 --target 997 --columns solvable",
    "--cards 7 --use any --target 1..1000 --by target",
    "--cards 8 --deck ten --target 100 --columns solvable",
    "--cards 9 --columns solvable",
    "--cards 6 --target=-100..100 --by target",
    "--cards 6 --target 1..10000 --by target",
    "--cards 6 --values 1..20 --by target",
    "--cards 6 --values 0..9 --steps integer --target=-500..500 --by hand",
    "--cards 5 --values 1..50 --target 100 --by target",
    "--cards 5 --values 1..20 --target 1..300 --columns solvable",
    "--cards 5 --values 1..35 --target 10,24,36,1000 --by hand",
    "--values 1..60 --target 1..100 --use any --by target",
    "--values 1..120 --target 36 --steps natural --by target",
    "--values 1..40 --target 1..200 --columns solvable",
    "--cards 3 --values 1..500 --by target",
    "--game countdown --target 1000..5000 --by target",
    "--game countdown --max-value 1000 --target 800..999 --by hand",
    "--game krypto --by target",
    "--cards 7 --values 1..16 --columns expressions",
    "--cards 7 --target 100",
    "--cards 6 --target 1..20 --columns expressions,difficulty",
    "--cards 8 --deck ten --columns solutions",
    "--cards 5 --target 1..100",
    "--values 1..70",
    "--cards 6 --ops +concat --columns expressions,witness",
    "--cards 5 --ops +pow,+sqrt --target 1..10 --by target",
    "--cards 6 --values 0..7 --order fixed --target 100 --columns solvable",
]
METHODS = ["join", "bits", "search", "sweep"]
RUNS = 2
# Doubling a time is penalised as much as this share of a doubling in one job's error.
PENALTY = 0.3
# The change in a time's logarithm by which its effect on the estimates is measured.
NUDGE = 0.1
ROUNDS = 3


def scaled(text: str, log_factors: Floats) -> str:
    """The text of `timings.toml` with each setting scaled, and its comments kept."""
    factors = iter(np.exp(log_factors))

    def scale(setting: re.Match[str]) -> str:
        factor = next(factors)
        return setting[1] + NUMBER.sub(lambda old: f"{float(old[0]) * factor:.3g}", setting[2])

    return SETTING.sub(scale, text)


class Bench:
    """Runs and plans the jobs with one build of make24, in a scratch folder."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.command = [str(program), "census", "--threads", "1", "--json", "--force"]
        self.command += ["--out", str(folder / "census.parquet")]
        self.timings = folder / "timings.toml"

    def census(self, job: str, *options: str) -> str:
        done = subprocess.run(
            [*self.command, *job.split(), *options], capture_output=True, encoding="utf-8"
        )
        if done.returncode:
            sys.exit(f"census {job}: {done.stderr.strip()}")
        return done.stdout

    def seconds(self, job: str) -> float:
        started = time.perf_counter()
        self.census(job)
        return time.perf_counter() - started

    def seconds_within(self, job: str, limit: float) -> float:
        """Infinite if the job is refused, or takes longer than the limit."""
        started = time.perf_counter()
        try:
            command = [*self.command, *job.split()]
            subprocess.run(command, capture_output=True, timeout=limit, check=True)
        except subprocess.SubprocessError:
            return np.inf
        return time.perf_counter() - started

    def log_estimates(self, text: str) -> Floats:
        self.timings.write_text(text, encoding="utf-8")
        plans = (self.census(job, "--dry-run", "--timings", str(self.timings)) for job in JOBS)
        return np.log([json.loads(plan)["seconds"] for plan in plans])


def fit(bench: Bench, text: str, log_measured: Floats) -> Floats:
    """The logarithm of each setting's factor, by rounds of Gauss-Newton."""
    identity = np.eye(len(SETTING.findall(text)))
    log_factors: Floats = np.zeros(len(identity))
    for _ in range(ROUNDS):
        estimates = bench.log_estimates(scaled(text, log_factors))
        nudged = [bench.log_estimates(scaled(text, log_factors + NUDGE * one)) for one in identity]
        slopes = (np.array(nudged) - estimates).T / NUDGE
        design = np.vstack([slopes, PENALTY * identity])
        errors = np.concatenate([log_measured - estimates, -PENALTY * log_factors])
        log_factors = log_factors + np.linalg.lstsq(design, errors, rcond=None)[0]
    return log_factors


def check(bench: Bench) -> None:
    print("measured  estimate over that  over the fastest  method")
    for job in HELD_OUT:
        plan, seconds = json.loads(bench.census(job, "--dry-run")), bench.seconds(job)
        others = (f"{job} --method {method}" for method in METHODS if method != plan["method"])
        fastest = min(seconds, *(bench.seconds_within(other, seconds) for other in others))
        figures = f"{seconds:8.2f} {plan['seconds'] / seconds:19.2f} {seconds / fastest:17.2f}"
        print(figures, f" {plan['method']:6}", job, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Refit the planner's times.")
    parser.add_argument("program", type=Path, help="a release build of make24")
    parser.add_argument("--out", type=Path, help="write the times here, not to standard output")
    parser.add_argument("--check", action="store_true", help="test the program's own times")
    args = parser.parse_args()
    text = TIMINGS.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.program, Path(folder))
        if args.check:
            check(bench)
            return
        log_measured = np.log([min(bench.seconds(job) for _ in range(RUNS)) for job in JOBS])
        refitted = scaled(text, fit(bench, text, log_measured))
        before, after = bench.log_estimates(text), bench.log_estimates(refitted)

    print("measured  before   after  (seconds)", file=sys.stderr)
    for job, *logs in zip(JOBS, log_measured, before, after, strict=True):
        print(*(f"{seconds:7.2f}" for seconds in np.exp(logs)), "", job, file=sys.stderr)
    if args.out:
        args.out.write_text(refitted, encoding="utf-8")
    else:
        print(refitted, end="")


if __name__ == "__main__":
    main()
