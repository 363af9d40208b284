"""Runs `host-train` with its defaults on each job, and prints it beside a scikit-learn baseline.

Arguments: the `host-train` program, and the jobs' folder. docs/reference/benchmarks.md has
that folder's layout. A job that it lacks is passed over.
"""

import csv
import io
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import baselines

# What is measured, our figure, and the baseline's if it has one.
Row = tuple[str, str, str]


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


@dataclass
class Answers:
    """The rows that `predict` printed."""

    rows: list[dict[str, str]]

    def share(self, column: str, value: str) -> float:
        return sum(row[column] == value for row in self.rows) / max(len(self.rows), 1)

    def where(self, keep: Callable[[dict[str, str]], bool]) -> "Answers":
        return Answers([row for row in self.rows if keep(row)])

    def accepted(self) -> float:
        return self.share("verdict", "accept")

    def wrong(self) -> float:
        return sum(row["class"] != row["label"] for row in self.rows) / max(len(self.rows), 1)


@dataclass
class Job:
    """One job's folder, and the program that learns from its `train`."""

    program: str
    folder: Path
    out: Path

    def train(self, *flags: str) -> Row:
        start = time.monotonic()
        command = [self.program, "train", str(self.folder / "train"), "--out", str(self.out)]
        subprocess.run([*command, *flags], check=True, capture_output=True)
        return "seconds to train", f"{time.monotonic() - start:.0f}", ""

    def predict(self, part: str, *flags: str) -> Answers:
        command = [self.program, "predict", str(self.out / "model.credal"), str(self.folder / part)]
        command += flags
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return Answers(list(csv.DictReader(io.StringIO(printed))))


def compared(ours: Answers, theirs: baselines.Guesses) -> Iterator[Row]:
    """The figures of a classifier. The baseline accepts as much as ours does, by top probability."""
    accepted = ours.where(lambda row: row["verdict"] == "accept")
    yield "right", percent(1 - ours.wrong()), percent(1 - theirs.wrong(1))
    yield "accepted", percent(ours.accepted()), "the same"
    yield "wrong among accepted", percent(accepted.wrong()), percent(theirs.wrong(ours.accepted()))


def drift(answers: Answers, of: str) -> Row:
    return f"drift raised on {of}", percent(answers.share("drift", "1")), ""


def bearings(job: Job) -> Iterator[Row]:
    yield job.train()
    ours = job.predict("test")
    model = baselines.Baseline(baselines.forest(), baselines.vibration, job.folder / "train")
    yield from compared(ours, model.guess(job.folder / "test"))
    yield drift(ours.where(lambda row: row["label"] != "normal"), "the faults")


def normal_only(job: Job) -> Iterator[Row]:
    yield job.train("--normal")
    flagged = baselines.isolation_forest(job.folder / "train")
    for part in ["faults", "doubled", "held"]:
        ours = 1 - job.predict(part).accepted()
        yield f"{part} flagged", percent(ours), percent(flagged(job.folder / part))
    report = json.loads((job.out / "report.json").read_text())
    yield "bytes of model", str(report["model"]["model_bytes"]), ""


def digits(job: Job) -> Iterator[Row]:
    yield job.train()
    ours = job.predict("test")
    model = baselines.Baseline(baselines.forest(), baselines.cepstra, job.folder / "train")
    theirs = model.guess(job.folder / "test")
    yield from compared(ours, theirs)
    for part in ["unknown", "noise"]:
        passed = model.guess(job.folder / part).above(theirs.threshold(ours.accepted()))
        yield f"{part} accepted", percent(job.predict(part).accepted()), percent(passed)


def gas_drift(job: Job) -> Iterator[Row]:
    yield job.train()
    ours = job.predict("test")
    model = baselines.Baseline(baselines.logistic(), baselines.table, job.folder / "train")
    yield from compared(ours, model.guess(job.folder / "test"))
    last = ours.rows[-1]["source"]
    yield drift(ours.where(lambda row: row["source"] == last), last)


def odours(job: Job) -> Iterator[Row]:
    try:
        job.train()
        yield "the model is", "written", ""
    except subprocess.CalledProcessError:
        yield "the model is", "refused", ""


def transitions(job: Job) -> Iterator[Row]:
    """A reported event belongs to a true one if its middle lies within 64 samples of that."""
    yield job.train("--background", "idle")
    reported = job.predict("stream", "--events").rows
    truths = list(csv.DictReader(io.StringIO((job.folder / "events.csv").read_text())))
    once = 0
    placed: set[int] = set()
    for truth in truths:
        reach = range(int(truth["start"]) - 64, int(truth["end"]) + 65)
        own = [
            index
            for index, event in enumerate(reported)
            if event["source"] == truth["source"]
            and (int(event["start"]) + int(event["end"])) // 2 in reach
        ]
        placed.update(own)
        once += len(own) == 1 and reported[own[0]]["class"] == truth["class"]
    yield "events found once", f"{once} of {len(truths)}", ""
    yield "false events", str(len(reported) - len(placed)), ""


JOBS = {
    "new-load": bearings,
    "new-bearing": bearings,
    "normal-only": normal_only,
    "digits": digits,
    "gas-drift": gas_drift,
    "odours": odours,
    "transitions": transitions,
}


def main() -> None:
    program, folder = sys.argv[1:]
    print("| Job | Figure | host-train | scikit-learn |\n|---|---|---|---|")
    for name, measure in JOBS.items():
        if (Path(folder) / name).is_dir():
            with tempfile.TemporaryDirectory() as out:
                for row in measure(Job(program, Path(folder) / name, Path(out))):
                    print(f"| `{name}` | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
