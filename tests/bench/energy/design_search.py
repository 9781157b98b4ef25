"""Prints the battery figures of docs/results.md: the design search, or with --grid a plain grid and the search from it.

Usage: design_search.py [--grid] hapt|weda DAYS SEED...
TACET_DATA names the folder of public data sets, and TACET_CLI the program.
"""

import json
import os
import resource
import subprocess
import sys
from typing import Any

BOARD = ("--one-device", "--sensor", "bmi270")
ALARMS = {"weda": ("--event", "fall", "--false-alarms", "5")}


def search(name: str, *options: object) -> dict[str, Any]:
    """Gives the command's JSON, with the processor time that it took."""
    data = os.path.join(os.environ["TACET_DATA"], f"{name}.zip")
    words = [os.environ.get("TACET_CLI", "build/bin/tacet-cli"), "sweep", data, "--recipe", name, "--json", *BOARD]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(words + [str(option) for option in options], capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    result: dict[str, Any] = json.loads(done.stdout)
    return result | {"seconds": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime}


def held_out(result: dict[str, Any]) -> str:
    for alarm in result["events"].values():
        if alarm.get("false_alarms_limit"):
            return f"{alarm['found']} of {alarm['events']}, {alarm['false_alarms']} false in {result['hours']:.2f} h"
    return f"{100 * result['time_accuracy']:.1f} ({100 * result['shuffled_time_accuracy']:.1f})"


def validation(result: dict[str, Any], key: str) -> str:
    """Gives the best validation score among the designs that have this key set."""
    scores = [design["validation_accuracy"] for design in result["designs"] if design[key]]
    return f"{100 * max(scores):.1f}" if scores else ""


def main(name: str, days: str, seeds: list[str], more: list[str]) -> None:
    titles = ("Seed", "Days", "Held out", "On a timer", "Majority", "Validation", "Best tried", "All on a timer")
    print("|", " | ".join((*titles, "Design", "Processor seconds")), "|\n" + "|---" * (len(titles) + 2) + "|")
    for seed in seeds:
        result = search(name, "--battery-days", days, "--seed", seed, *ALARMS.get(name, ()), *more)
        cells = (
            seed,
            f"{result['life_days']:.0f}" + ("" if result["met"] else ", not met"),
            held_out(result),
            held_out(result["timer"]) if "timer" in result else "",
            f"{100 * result['time_majority_accuracy']:.1f}",
            *(validation(result, key) for key in ("chosen", "within_target", "timer")),
            result.get("design", ""),
            f"{result['seconds']:.0f}",
        )
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    grid = [word for word in sys.argv if word == "--grid"]
    given = [word for word in sys.argv[1:] if word not in grid]
    if len(given) < 3:
        sys.exit(__doc__)
    main(given[0], given[1], given[2:], grid)
