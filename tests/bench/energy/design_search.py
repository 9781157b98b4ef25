"""Prints the battery table of docs/results.md: the design search, and with --grid a plain grid beside it.

Usage: design_search.py [--grid] SEED... TACET_DATA names the folder of public data sets, and TACET_CLI the program.
"""

import json
import os
import resource
import subprocess
import sys
from typing import Any

BOARD = ("--one-device", "--sensor", "bmi270")
TARGETS = (("hapt", 365, ()), ("hapt", 60, ()), ("weda", 180, ("--event", "fall", "--false-alarms", "5")))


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


def held_out(result: dict[str, Any], events: bool) -> str:
    if events:
        alarm = result["events"][0]
        return f"{alarm['found']} of {alarm['events']}, {alarm['false_alarms_per_hour']:.1f} false an hour"
    return f"{100 * result['time_accuracy']:.1f}, shuffled {100 * result['shuffled_time_accuracy']:.1f}"


def validation(result: dict[str, Any], key: str) -> str:
    """Gives the best validation score among the designs that have this key set."""
    scores = [design["validation_accuracy"] for design in result["designs"] if design[key]]
    return f"{100 * max(scores):.1f}" if scores else ""


def main(arguments: list[str]) -> None:
    print("| Data | Days asked | Seed | Days | Held out | Design | Validation | Grid's best | Processor seconds |")
    print("|---|--:|--:|--:|---|---|--:|--:|--:|")
    for name, days, more in TARGETS:
        for seed in [word for word in arguments if word != "--grid"] or ["1"]:
            options = ("--battery-days", days, "--seed", seed, *more)
            result = search(name, *options)
            grid = validation(search(name, *options, "--grid"), "within_target") if "--grid" in arguments else ""
            life = f"{result['life_days']:.0f}" + ("" if result["met"] else ", not met")
            cells = (name, days, seed, life, held_out(result, bool(more)), result.get("design", ""))
            figures = (validation(result, "chosen"), grid, round(result["seconds"]))
            print("|", " | ".join(str(cell) for cell in cells + figures), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
