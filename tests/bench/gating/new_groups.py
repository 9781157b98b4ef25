"""Prints the default model on held-out groups of hapt, skab and daphnet, beside a random forest.

Usage: new_groups.py TACET_CLI DATA_FOLDER [NAME...]. The forest reads the raw files apart from Tacet's code, and has
the same windows and groups. Each of daphnet's patients is held out in turn. Figures are means of seeds 1 to 3.
"""

import json
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, recall_score

SEEDS = (1, 2, 3)


@dataclass
class Recording:
    group: str
    values: Any  # rows x channels
    labels: Any  # from 1; 0 is unlabelled


def read_table(archive: zipfile.ZipFile, name: str) -> Any:
    return pd.read_csv(archive.open(name), sep=" ", header=None).to_numpy()


def read_hapt(archive: zipfile.ZipFile) -> list[Recording]:
    intervals = read_table(archive, "RawData/labels.txt")
    recordings = []
    for name in archive.namelist():
        if match := re.search(r"acc_exp(\d+)_(user\d+)", name):
            values = np.hstack([read_table(archive, name), read_table(archive, name.replace("acc_", "gyro_"))])
            labels = np.zeros(len(values), int)
            for _, _, activity, first, last in intervals[intervals[:, 0] == int(match[1])]:
                labels[first - 1 : last] = activity
            recordings.append(Recording(match[2], values, labels))
    return recordings


def read_daphnet(archive: zipfile.ZipFile) -> list[Recording]:
    recordings = []
    for name in archive.namelist():
        if match := re.search(r"(S\d+)R\d+\.txt", name):
            table = read_table(archive, name)
            pauses = np.flatnonzero(np.diff(table[:, 0]) > 200) + 1
            recordings += [Recording(match[1], part[:, 1:10], part[:, 10]) for part in np.split(table, pauses)]
    return recordings


def read_skab(archive: zipfile.ZipFile) -> list[Recording]:
    names = [name for name in archive.namelist() if re.search(r"(valve\d|other)/\d+\.csv", name)]
    tables = [pd.read_csv(archive.open(name), sep=";") for name in names]
    return [
        Recording(name, table.iloc[:, 1:9].to_numpy(), 1 + table["anomaly"].to_numpy(int))
        for name, table in zip(names, tables)
    ]


def windows(rows: Any, length: int, stride: int) -> Any:
    return np.lib.stride_tricks.sliding_window_view(rows, length, axis=0)[::stride]


def majority(labels: Any) -> int:
    """A tie goes to the label seen last."""
    return int(labels[::-1][np.argmax(np.bincount(labels)[labels[::-1]])])


def forest_features(values: Any) -> Any:
    """Floating-point forms of all of Tacet's features, with the bands from a Fourier transform."""
    centred = values - values.mean(2, keepdims=True)
    deviation = values.std(2)
    standard = centred / (deviation[..., None] + 1e-9)
    power = np.abs(np.fft.rfft(centred)) ** 2
    channels = np.arange(values.shape[1])
    partners = (channels // 3 * 3 + (channels + 1) % 3) % len(channels)
    return np.hstack(
        [values.mean(2), deviation, values.min(2), values.max(2), (standard**3).mean(2)]
        + [(standard * standard[:, partners]).mean(2), centred[..., values.shape[2] // 2 :].mean(2)]
        + [np.log(power[..., 2**band // 2 + 1 : 2**band + 1].sum(2) + 1e-9) for band in range(7)]
    )


SETS = {
    "hapt": ("hapt.zip", read_hapt, 128, 64, ""),
    "skab": ("skab.zip", read_skab, 8, 8, ""),
    "daphnet": ("daphnet-part.zip", read_daphnet, 128, 32, "--folds 5"),
}


def compare(cli: str, folder: Path, name: str) -> None:
    file, read, length, stride, options = SETS[name]
    recordings = read(zipfile.ZipFile(folder / file))
    labels = [[majority(rows) for rows in windows(recording.labels, length, stride)] for recording in recordings]
    groups = np.concatenate([[recording.group] * len(some) for recording, some in zip(recordings, labels)])
    features = np.vstack([forest_features(windows(recording.values, length, stride)) for recording in recordings])
    truth = np.concatenate(labels)
    rows = []
    for seed in SEEDS:
        command = [cli, "gate", str(folder / file), "--recipe", name, "--seed", str(seed), "--json", *options.split()]
        run = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        trials = run.get("folds", [run])
        answers = np.zeros_like(truth)
        for trial in trials:
            held = np.isin(groups, trial["test_groups"])
            trained = ~held & (truth > 0)
            forest = RandomForestClassifier(random_state=seed, n_jobs=-1).fit(features[trained], truth[trained])
            answers[held] = forest.predict(features[held])
        wanted, given = truth[(answers > 0) & (truth > 0)], answers[(answers > 0) & (truth > 0)]
        whole = run.get("pooled", run)
        rows.append(
            [100 * whole[key] for key in ("accuracy", "balanced_accuracy", "majority_accuracy")]
            + [100 * whole.get(key, np.nan) for key in ("shuffled_accuracy", "time_accuracy", "open_accuracy")]
            + [np.median([trial["saving"] for trial in trials]), 100 * accuracy_score(wanted, given)]
            + [100 * recall_score(wanted, given, labels=np.unique(wanted), average="macro")]
        )
    print(f"| {name} |", " | ".join(f"{value:.1f}" for value in np.mean(rows, 0)), "|", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    print("| Data | Accuracy | Balanced | Majority | Shuffled | Time | Gates open | Saving | Forest | Balanced |")
    for wanted_set in sys.argv[3:] or SETS:
        compare(sys.argv[1], Path(sys.argv[2]), wanted_set)
