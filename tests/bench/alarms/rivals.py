"""Prints Tacet's alarms beside a threshold on the acceleration's magnitude and a random forest.

Usage: rivals.py TACET_CLI DATA_FOLDER weda|daphnet [SEED...]. It needs scikit-learn.

The rivals read the raw files, hold out the people that Tacet held out, and set their thresholds on three folds of
the others. An alarm starts above the threshold, and ends 2 nats (the forest) or a fifth (the magnitude) below it.
It is true within two seconds of an event. Counts are summed over the seeds.
"""

import csv
import io
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

Array = Any


@dataclass
class Recording:
    person: int
    rate: float
    labels: Array  # Each row is 1 in an event, 0 outside, and -1 if it is unlabelled.
    ends: Array  # These are the windows' last rows.
    features: Array
    peaks: Array  # These are the logarithms of the first sensor's highest magnitude in each window.


Scored = list[tuple[Recording, Array]]


def windowed(person: int, rate: float, rows: Array, labels: Array, length: int, stride: int) -> Recording:
    sizes = np.linalg.norm(rows.reshape(len(rows), -1, 3), axis=2)
    windows = np.lib.stride_tricks.sliding_window_view(np.hstack([rows, sizes]), length, axis=0)[::stride]
    spectrum = np.abs(np.fft.rfft(windows))[:, :, 1:]
    bands = [spectrum[:, :, 2**octave - 1 : 2 ** (octave + 1) - 1].mean(2) for octave in range(6)]
    features = np.hstack([windows.mean(2), windows.std(2), windows.min(2), windows.max(2), *bands])
    ends = length - 1 + stride * np.arange(len(windows))
    return Recording(person, rate, labels, ends, features, np.log(windows[:, rows.shape[1]].max(1) + 1e-9))


def number_in(name: str) -> int:
    return int(re.findall(r"\d+", name)[0])


def weda(archive: zipfile.ZipFile) -> Iterator[Recording]:
    stamps = csv.reader(archive.read("dataset/fall_timestamps.csv").decode().splitlines()[1:])
    falls = {name: (float(start), float(end)) for name, start, end in stamps}
    for name in archive.namelist():
        if found := re.search(r"50Hz/(\w+/(\w+))_accel", name):
            files = (name, name.replace("accel", "gyro"))
            sensors = [np.loadtxt(io.BytesIO(archive.read(file)), delimiter=",", skiprows=1) for file in files]
            # The stamps come in bursts, so the rows are spread evenly over the recording.
            times = np.arange(0, sensors[0][:, 0].max(), 0.02)
            rows = np.hstack([each[np.linspace(0, len(each) - 1, len(times)).astype(int), 1:] for each in sensors])
            start, end = falls.get(found[1], (-1, -1))
            if len(rows) >= 100:
                yield windowed(number_in(found[2]), 50, rows, 1 * ((times >= start) & (times <= end)), 100, 25)


def daphnet(archive: zipfile.ZipFile) -> Iterator[Recording]:
    for name in archive.namelist():
        if found := re.search(r"S(\d+)R\d+\.txt", name):
            table = np.loadtxt(io.BytesIO(archive.read(name)))
            yield windowed(int(found[1]), 64, table[:, 1:10], table[:, 10].astype(int) - 1, 128, 32)


def count(scored: Scored, threshold: float, release: float) -> Array:
    """Returns the events found, the events, the false alarms and the hours."""
    total = np.zeros(4)
    for recording, scores in scored:
        decisive = np.flatnonzero((scores > threshold) | (scores <= threshold - release))
        on = scores[decisive] > threshold
        alarms = recording.ends[decisive[on & ~np.r_[False, on[:-1]]]] if len(on) else decisive
        edges = np.flatnonzero(np.diff(np.r_[0, recording.labels == 1, 0])).reshape(-1, 2)
        near = (alarms >= edges[:, :1] - 2 * recording.rate) & (alarms < edges[:, 1:] + 2 * recording.rate)
        false = ~near.any(0) & (recording.labels[alarms] >= 0)
        hours = (recording.labels[recording.ends[0] :] >= 0).sum() / recording.rate / 3600
        total += (near.any(1).sum(), len(edges), false.sum(), hours)
    return total


def magnitude(_: list[Recording], tested: list[Recording]) -> Scored:
    return [(recording, recording.peaks) for recording in tested]


def forest(trained: list[Recording], tested: list[Recording]) -> Scored:
    features = np.vstack([recording.features for recording in trained])
    labels = np.concatenate([recording.labels[recording.ends - recording.ends[0] // 2] for recording in trained])
    model = RandomForestClassifier(40, min_samples_leaf=3, max_samples=0.5, class_weight="balanced", random_state=1)
    model.fit(features[labels >= 0], labels[labels >= 0])
    share = model.predict_proba(np.vstack([recording.features for recording in tested]))[:, 1]
    leads = np.log((share + 0.01) / (1.01 - share))
    return list(zip(tested, np.split(leads, np.cumsum([len(recording.ends) for recording in tested])[:-1])))


def rival(score: Callable[[list[Recording], list[Recording]], Scored], release: float, recordings: list[Recording], held: set[int], limit: float) -> Array:
    trained = [recording for recording in recordings if recording.person not in held]
    people = sorted({recording.person for recording in trained})
    scored: Scored = []
    for fold in (people[first::3] for first in range(3)):
        scored += score([each for each in trained if each.person not in fold], [each for each in trained if each.person in fold])
    scores = np.concatenate([each for _, each in scored])
    chosen = scores.max()
    for threshold in np.linspace(chosen, np.median(scores), 60):
        _, _, false, hours = count(scored, threshold, release)
        if false > limit * hours:
            break
        chosen = threshold
    return count(score(trained, [each for each in recordings if each.person in held]), chosen, release)


def main(cli: str, folder: Path, name: str, seeds: list[str]) -> None:
    file, read, event, limit, folds = {
        "weda": ("weda.zip", weda, "fall", 5, ""),
        "daphnet": ("daphnet-part.zip", daphnet, "freeze", 20, "--folds 5"),
    }[name]
    recordings = list(read(zipfile.ZipFile(folder / file)))
    totals = {title: np.zeros(4) for title in ("Tacet", "Magnitude", "Random forest")}
    for seed in seeds:
        command = [cli, "gate", str(folder / file), "--recipe", name, "--event", event, "--false-alarms", str(limit)]
        run = json.loads(subprocess.run([*command, *folds.split(), "--seed", seed, "--json"], check=True, stdout=subprocess.PIPE).stdout)
        whole = run.get("pooled", run)
        totals["Tacet"] += [*(whole["events"][event][key] for key in ("found", "events", "false_alarms")), whole["hours"]]
        for trial in run.get("folds", [run]):
            held = {number_in(group) for group in trial["test_groups"]}
            totals["Magnitude"] += rival(magnitude, -np.log(0.8), recordings, held, limit)
            totals["Random forest"] += rival(forest, 2, recordings, held, limit)
    print("| Method | Found | False alarms an hour | Hours |\n|---|--:|--:|--:|")
    for title, (found, events, false, hours) in totals.items():
        print(f"| {title} | {found:.0f} of {events:.0f} ({found / events:.0%}) | {false / hours:.1f} | {hours:.2f} |")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3], sys.argv[4:] or ["1", "2", "3"])
