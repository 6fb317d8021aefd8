"""What a run measured, as JSON and as Markdown tables."""

import json
import os
import platform
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

# It holds the last run with each instruction set.
FOLDER = Path(__file__).parents[1] / "build/bench"
TARGETS = "Speed against a target"
THREADS = "Two threads against one"
OTHER = "Other analyses"
INTERFACES = "The cost of each interface"


@dataclass
class Comparison:
    section: str
    row: int | None
    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    objective: float | None = None
    peer_objective: float | None = None
    # The same work in a run with AVX2, which publish.py sets beside this one.
    with_avx2: "Comparison | None" = None

    @property
    def ratio(self):
        return None if self.peer_seconds is None else self.peer_seconds / self.seconds

    @property
    def falls_short(self):
        return None not in (self.ratio, self.target) and self.ratio < self.target

    def cells(self):
        return {
            "id": _shown(self.row, str),
            "work": self.work,
            "efakit": _duration(self.seconds),
            "peer": self.peer,
            "peer's time": _shown(self.peer_seconds, _duration) or ("skipped" if self.peer else ""),
            "ratio": _shown(self.ratio, _times),
            "target": _shown(self.target, "{:g}x".format) + (" (short)" if self.falls_short else ""),
            "AVX2's ratio and target": _shown(
                self.with_avx2, lambda c: "{ratio}, {target}".format(**c.cells())
            ),
            "objective": _shown(self.objective, "{:.9g}".format),
            "peer's objective": _shown(self.peer_objective, "{:.9g}".format),
        }


@dataclass
class Measurement:
    what: str
    value: float
    unit: str
    limit: float | None = None

    def cells(self):
        over = self.limit is not None and self.value > self.limit
        limit = _shown(self.limit, f"{{:g}} {self.unit}".format) + (" (over)" if over else "")
        return {"what": self.what, "measured": f"{self.value:.1f} {self.unit}", "limit": limit}


@dataclass
class Results:
    machine: str = ""
    comparisons: list[Comparison] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)

    @classmethod
    def load(cls, level):
        stored = json.loads((FOLDER / f"{level}.json").read_text())
        comparisons = [Comparison(**fields) for fields in stored["comparisons"]]
        return cls(
            stored["machine"], comparisons, [Measurement(**fields) for fields in stored["measurements"]]
        )

    def save(self, level):
        FOLDER.mkdir(parents=True, exist_ok=True)
        path = FOLDER / f"{level}.json"
        path.write_text(json.dumps(asdict(self), indent=1))
        path.with_suffix(".md").write_text(self.to_markdown())

    def section(self, title):
        return sorted((each for each in self.comparisons if each.section == title), key=lambda c: c.row or 0)

    def to_markdown(self):
        sections = {title: self.section(title) for title in (TARGETS, THREADS, OTHER, INTERFACES)}
        sections["Memory, scaling and import time"] = self.measurements
        tables = [f"### {title}\n\n{_table(rows)}" for title, rows in sections.items() if rows]
        return "\n\n".join([self.machine, *tables]) + "\n"


def scaled_target(target):
    """Targets are for AVX-512. With narrower vectors they are two thirds of that."""
    from efakit import _core

    return target if target is None or _core.instruction_set() == "avx512" else float(f"{target * 2 / 3:.3g}")


def describe_machine():
    from cpuinfo import get_cpu_info
    from peers import r_session

    from efakit import _core

    versions = {"Python": platform.python_version()}
    for package in ("numpy", "scikit-learn", "statsmodels", "pandas", "polars"):
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    if r_session.cache_info().currsize and r_session():
        versions |= r_session().versions
    processor = f"{get_cpu_info().get('brand_raw', platform.machine())}, {os.cpu_count()} cores"
    listed = ", ".join(f"{name} {number}" for name, number in versions.items())
    return f"{processor}, {platform.system()}, efakit with {_core.instruction_set()}. {listed}."


def _shown(value, show):
    return "" if value is None else show(value)


def _times(ratio):
    return f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.3g}x"


def _duration(seconds):
    for unit, length in (("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * length:
            return f"{seconds / length:.3g} {unit}"
    return f"{seconds:.3g} s"


def _table(rows):
    """Padded so that it reads in a terminal too. Empty columns are left out."""
    cells = [row.cells() for row in rows]
    columns = [[name, *(row[name] for row in cells)] for name in cells[0] if any(row[name] for row in cells)]
    widths = [max(map(len, column)) for column in columns]
    header, *body = ([*map(str.ljust, line, widths)] for line in zip(*columns, strict=True))
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["-" * width for width in widths], *body])
