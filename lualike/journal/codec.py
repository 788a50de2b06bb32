"""Version 1 of the journal format: columns, points and values as JSON, and back."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..columns import INT, REAL, Bounded
from ..data import NUM, SYM, TRI
from ..draws import Array
from ..space import Space
from .file import is_header, not_a_journal

VERSION = 1
dumps = json.JSONEncoder(allow_nan=False, check_circular=False).encode


def label(thing: Any) -> str:
    """A description that is the same in every process: no addresses, and no hash order."""
    if isinstance(thing, frozenset):
        return f"frozenset({sorted(map(label, thing))})"
    if type(thing) is tuple:
        return f"({', '.join(map(label, thing))}{',' * (len(thing) == 1)})"
    return str(getattr(thing, "__qualname__", None) or re.sub(r" at 0x[0-9a-fA-F]+", "", repr(thing)))


def symbol(value: Any, index: int) -> Any:
    """The value itself if JSON holds it exactly, or else its position and a label."""
    if isinstance(value, np.str_ | np.number | np.bool):
        value = value.item()
    if value is None or type(value) in (str, int, bool) or (type(value) is float and math.isfinite(value)):
        return value
    return {"index": index, "label": label(value)}


def describe(col: Any) -> dict[str, Any]:
    if isinstance(col, SYM):
        values = [symbol(value, k) for k, value in enumerate(col.has)]
        return {"type": "SYM", "values": values, "counts": [float(count) for count in col.has.values()]}
    if isinstance(col, Bounded):
        learnt = {"mu": float(col.mu), "sd": float(col.sd)} if col.n else {}
        kind = "INT" if isinstance(col, INT) else "REAL"
        return {"type": kind, "lo": col.lo, "hi": col.hi, "log": bool(col.log), **learnt}
    if isinstance(col, TRI):
        return {"type": "TRI", "lo": float(col.lo), "mid": float(col.mid), "hi": float(col.hi)}
    return {"type": "NUM", "mu": float(col.mu), "sd": float(col.sd)}


class Opaque(NamedTuple):
    """Stands in for a symbol that JSON could not hold, when a journal is read without its space."""

    position: int
    label: str

    def __repr__(self) -> str:
        return self.label


def revived(value: Any) -> Any:
    return Opaque(value["index"], value["label"]) if isinstance(value, dict) else value


def rebuild(columns: list[dict[str, Any]]) -> Any:
    """The space that a header describes."""
    built: list[Any] = []
    for col in columns:
        if col["type"] == "SYM":
            built.append(SYM(dict(zip(map(revived, col["values"]), col["counts"], strict=True))))
        elif col["type"] == "NUM":
            built.append(NUM(col["mu"], col["sd"]))
        elif col["type"] == "TRI":
            built.append(TRI(col["lo"], col["mid"], col["hi"]))
        else:
            built.append(bounded := {"REAL": REAL, "INT": INT}[col["type"]](col["lo"], col["hi"], col["log"]))
            if "mu" in col:
                bounded.n, bounded.mu, bounded.sd = 1, col["mu"], col["sd"]
    if "name" not in columns[0]:
        return built
    return {revived(col["name"]): column for col, column in zip(columns, built, strict=True)}


def header_of(path: str, lines: list[tuple[int, Any]]) -> dict[str, Any]:
    header = lines[0][1] if lines else None
    if not is_header(header):
        raise not_a_journal(path)
    if (version := lines[0][1]["lualike_journal"]) > VERSION:
        raise ValueError(
            f"the journal {path} has format {version}, but this release reads {VERSION}: upgrade lualike"
        )
    shape = {"space": list, "direction": str, "seed": int, "batch": int | None}
    if not all(isinstance(lines[0][1].get(key), kind) for key, kind in shape.items()):
        raise ValueError(f"the header of the journal {path} is damaged: it needs {', '.join(shape)}")
    return dict(lines[0][1])


class Entries(NamedTuple):
    """A journal's evaluations in the order asked."""

    positions: list[int]
    told: list[bool]  # given to `tell` unasked
    rows: Array
    values: Array
    restart: int  # the position at which the method last started
    settings: dict[str, Any]  # the latest


class Codec:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.columns = [describe(col) for col in space.layout.columns]
        self.keys = None
        if space.names is not None:
            names = [symbol(name, j) for j, name in enumerate(space.names)]
            self.columns = [{"name": name, **col} for name, col in zip(names, self.columns, strict=True)]
            self.keys = space.names if all(isinstance(name, str) for name in space.names) else None
        symbols = [value for col in self.columns for value in col.get("values", ())]
        self.symbols = np.fromiter(symbols, object, len(symbols))
        self.positions = {
            j: {revived(value): k for k, value in enumerate(self.columns[j]["values"])} for j in space.values
        }

    def points(self, rows: Array) -> list[Any]:
        cells = self.space.cells(rows, self.symbols)
        return cells if self.keys is None else self.space.named(cells)

    def lines(
        self, positions: Sequence[int], rows: Array, values: Sequence[float], notes: dict[str, Any]
    ) -> str:
        """JSON has no NaN or infinity, so those values are the strings "nan", "inf" and "-inf"."""
        return "".join(
            dumps({"i": i, "x": x, "fun": value if math.isfinite(value) else str(float(value)), **notes})
            + "\n"
            for i, x, value in zip(positions, self.points(rows), values, strict=True)
        )

    def row(self, x: Any) -> list[float]:
        row = list(x) if self.keys is None else [x[key] for key in self.keys]
        if len(row) != len(self.columns):
            raise ValueError(x)
        for j, positions in self.positions.items():
            row[j] = positions[revived(row[j])]
        return row

    def entries(self, path: str, lines: list[tuple[int, Any]]) -> Entries:
        settings, restart, layout = header_of(path, lines), 0, self.space.layout
        rows, values = np.empty((len(lines) - 1, layout.d)), np.empty(len(lines) - 1)
        positions: list[int] = []
        for k, (number, line) in enumerate(lines[1:]):
            try:
                rows[k], values[k] = self.row(line["x"]), float(line["fun"])
                positions.append(line["i"].__index__())
                settings.update(line.get("search", ()))
                restart = line.get("restart", restart)
            except (AttributeError, LookupError, TypeError, ValueError):
                raise not_an_evaluation(path, number) from None
        outside = (~np.isfinite(rows) | (layout.repair(rows.copy()) != rows)).any(axis=1)
        if outside.any():
            raise not_an_evaluation(path, lines[outside.argmax() + 1][0])
        order = np.argsort(positions, kind="stable").tolist()
        told = [bool(lines[k + 1][1].get("told")) for k in order]
        return Entries(sorted(positions), told, rows[order], values[order], restart, settings)


def not_an_evaluation(path: str, number: int) -> ValueError:
    return ValueError(
        f"line {number} of the journal {path} is not an evaluation in its space: mend or delete that line"
    )
