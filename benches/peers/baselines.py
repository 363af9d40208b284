"""Plain scikit-learn models of the jobs, in floating point and without limits on their size."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal, stats
from scipy.io import wavfile
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Array = NDArray[Any]
# Gives the features and the labels of the inputs in one file, which lies below a folder.
Reader = Callable[[Path, Path], tuple[Array, list[str]]]

WINDOW = 2048
FRAME = 256


def vibration(file: Path, folder: Path) -> tuple[Array, list[str]]:
    """For each window: 32 log band powers, kurtosis, crest factor and the envelope's band peaks."""
    samples = np.loadtxt(file, delimiter=",", skiprows=1, usecols=1)
    windows = np.lib.stride_tricks.sliding_window_view(samples, WINDOW)[:: WINDOW // 2]
    windows = windows - windows.mean(axis=1, keepdims=True)
    powers = np.abs(fft.rfft(windows)[:, 1:]) ** 2
    bands = np.log(powers.reshape(len(windows), 32, -1).sum(axis=2))
    envelope = np.abs(fft.rfft(np.abs(signal.hilbert(windows))))
    peaks = envelope[:, 1:65].reshape(len(windows), 16, -1).max(axis=2) / envelope[:, :1]
    crest = np.abs(windows).max(axis=1) / windows.std(axis=1)
    features = np.column_stack([bands, stats.kurtosis(windows, axis=1), crest, peaks])
    return features, [file.relative_to(folder).parts[0]] * len(windows)


def cepstra(file: Path, folder: Path) -> tuple[Array, list[str]]:
    """13 MFCCs of a clip's loud part, stretched to ten frames, less their mean."""
    rate, samples = wavfile.read(file)
    hertz, _, frames = signal.stft(samples.astype(float), rate, nperseg=FRAME)
    mels = np.log1p(hertz / 700)
    corners = np.linspace(0, mels[-1], 28)
    triangles = np.array([np.interp(mels, corners[at : at + 3], [0, 1, 0]) for at in range(26)])
    powers = triangles @ np.abs(frames) ** 2 + 1e-3
    loud = np.flatnonzero(powers.sum(axis=0) > 1e-3 * powers.sum(axis=0).max())
    coefficients = fft.dct(np.log(powers), axis=0)[:13]
    times = np.linspace(loud[0], loud[-1], 10)
    stretched = np.array([np.interp(times, np.arange(len(row)), row) for row in coefficients])
    stretched -= stretched.mean(axis=1, keepdims=True)
    return stretched.reshape(1, -1), [file.relative_to(folder).parts[0]]


def table(file: Path, _folder: Path) -> tuple[Array, list[str]]:
    """The rows of a table whose last column is the label."""
    cells = np.loadtxt(file, delimiter=",", skiprows=1, dtype=str)
    return cells[:, :-1].astype(float), list(cells[:, -1])


def read(reader: Reader, folder: Path) -> tuple[Array, Array]:
    parts = [reader(file, folder) for file in sorted(folder.rglob("*")) if file.is_file()]
    return np.vstack([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


@dataclass
class Guesses:
    """Each input's top probability, and whether its class is wrong."""

    probabilities: Array
    are_wrong: Array

    def threshold(self, coverage: float) -> float:
        return float(np.quantile(self.probabilities, 1 - coverage))

    def above(self, threshold: float) -> float:
        return float(np.mean(self.probabilities >= threshold))

    def wrong(self, coverage: float) -> float:
        return float(np.mean(self.are_wrong[self.probabilities >= self.threshold(coverage)]))


class Baseline:
    """A classifier that has learnt from a folder."""

    def __init__(self, classifier: Any, reader: Reader, folder: Path) -> None:  # noqa: ANN401
        self.reader = reader
        self.classifier = classifier.fit(*read(reader, folder))

    def guess(self, folder: Path) -> Guesses:
        features, labels = read(self.reader, folder)
        top = self.classifier.predict_proba(features).max(axis=1)
        return Guesses(top, self.classifier.predict(features) != labels)


def forest() -> object:
    return RandomForestClassifier(200, random_state=0)


def logistic() -> object:
    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=5000))


def isolation_forest(folder: Path) -> Callable[[Path], float]:
    """Learns normal vibration from `folder`. The result gives the share of another that is flagged."""
    model = IsolationForest(contamination=0.01, random_state=0).fit(read(vibration, folder)[0])
    return lambda other: float(np.mean(model.predict(read(vibration, other)[0]) < 0))
