"""Tracks each process's memory, file descriptors and threads over a long run."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from matplotlib.figure import Figure

from common.runtime.process_record import ProcessRecord
from common.storage.home import Home


@dataclass(frozen=True)
class Gauge:
    """One quantity to sample, and how far it may rise without counting as a leak."""

    name: str
    read: Callable[[psutil.Process], float]
    allowed_rise: Callable[[float], float]  # from a level, and still flat


GAUGES = (
    Gauge("resident MB", lambda process: process.memory_info().rss / 1e6, lambda mb: 3 + mb / 50),
    Gauge("file descriptors", psutil.Process.num_fds, lambda _: 2),
    Gauge("threads", psutil.Process.num_threads, lambda _: 1),
)


class ResourceUsage:
    """The samples of every gauge, for every process."""

    def __init__(self) -> None:
        self.series: dict[tuple[str, Gauge], list[float]] = defaultdict(list)

    def sample(self, home: Home, names: list[str]) -> None:
        for name in names:
            if process := ProcessRecord.read(home, name).process():
                with suppress(psutil.NoSuchProcess):
                    for gauge in GAUGES:
                        self.series[name, gauge].append(gauge.read(process))

    def compare(self) -> Iterator[dict[str, object]]:
        """The medians of the run's second quarter and its last. The first is for warming up."""
        for (name, gauge), values in self.series.items():
            quarter = len(values) // 4
            early = statistics.median(values[quarter : 2 * quarter])
            late = statistics.median(values[-quarter:])
            yield {
                "process": name,
                "gauge": gauge.name,
                "early": round(early),
                "late": round(late),
                "level": late - early <= gauge.allowed_rise(early),
            }

    def plot(self, file: Path) -> None:
        figure = Figure(figsize=(9, 8), layout="constrained")
        panels = dict(zip(GAUGES, figure.subplots(len(GAUGES), sharex=True), strict=True))
        for (name, gauge), values in self.series.items():
            panels[gauge].plot(values, label=name, linewidth=1)
        for gauge, panel in panels.items():
            panel.set(ylabel=gauge.name, ylim=(0, None))
            panel.grid(alpha=0.3)
        panels[GAUGES[-1]].set_xlabel("turns")
        figure.legend(*panels[GAUGES[0]].get_legend_handles_labels(), loc="outside right upper")
        file.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(file, dpi=90)
