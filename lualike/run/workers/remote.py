"""What runs on a worker, and how f gets there and its exceptions get back."""

import copy
import os
import pickle
import signal
import threading
import time
import traceback
import uuid
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

import cloudpickle

from .objective import noted

Reply = tuple[Any, float]  # what f returned, or a `Raised`, and the seconds that it took
OBJECTIVE: list[Callable[..., Any]] = []  # in one of our own processes: f, which is sent only once
PARCELS: dict[str, "Parcel"] = {}  # on an executor's worker: the f of each recent run
RECENT_RUNS = 8
CALLS = count()


class Parcel:
    """f, as an executor sends it with every task. A worker keeps the first copy that reaches it.

    Fresh copies would each hold a fresh copy of f's random generator, and give every task the same draw.
    """

    def __init__(self, f: Callable[..., Any], key: str | None = None) -> None:
        self.f, self.key = f, key or uuid.uuid4().hex

    def __reduce__(self) -> Any:
        return unwrapped, (self.f, self.key)


def unwrapped(f: Callable[..., Any], key: str) -> Parcel:
    parcel = PARCELS.setdefault(key, Parcel(f, key))
    for old in list(PARCELS)[:-RECENT_RUNS]:
        PARCELS.pop(old, None)
    return parcel


class Call:
    """One evaluation. Dask merges equal calls and looks inside arguments, so this is unique and opaque."""

    __name__ = "lualike"  # as Dask's dashboard and errors call the task

    def __init__(self, parcel: Parcel | None, argument: Any, keywords: dict[str, Any]) -> None:
        self.parcel, self.argument, self.keywords = parcel, argument, keywords
        self.unique = next(CALLS)  # and its parcel has the run's own key

    def __call__(self) -> Reply:
        """f's exception is returned, so that one from the future is always the executor's own."""
        f, began = OBJECTIVE[0] if self.parcel is None else self.parcel.f, time.perf_counter()
        try:
            value = f(self.argument, **self.keywords)
        except BaseException as error:
            value = Raised(error)
        return value, time.perf_counter() - began


class Raised:
    """Many exceptions do not survive a pickle, and a failed unpickling breaks a whole pool."""

    def __init__(self, error: BaseException) -> None:
        self.error = error

    def __reduce__(self) -> Any:
        return arrived, (Portable(self.error), "".join(traceback.format_exception(self.error)).rstrip())


class Portable:
    """Pickles as the thing itself where that works, and otherwise as its repr.

    An exception goes in parts. Its type is left to the executor's own pickler, so that `catch` knows it.
    """

    def __init__(self, thing: Any) -> None:
        self.thing = thing

    def __reduce__(self) -> Any:
        thing = self.thing
        if isinstance(thing, BaseException):
            constructed = constructible(thing)
            recipe: Any = thing.__reduce__() if constructed else (type(thing), thing.args)
            state = {name: Portable(value) for name, value in vars(thing).items()}
            return rebuilt, (recipe[0], list(map(Portable, recipe[1])), state, constructed)
        if type(thing) in (list, tuple) and any(isinstance(item, BaseException) for item in thing):
            return type(thing), (list(map(Portable, thing)),)
        try:
            pickle.loads(data := cloudpickle.dumps(thing))
        except Exception:
            return str, (repr(thing),)
        return pickle.loads, (data,)


def constructible(error: BaseException) -> bool:
    """Whether calling its type with its arguments gives the same exception."""
    try:
        return str(copy.copy(error)) == str(error)
    except Exception:
        return False


def rebuilt(make: Any, args: list[Any], state: dict[str, Any], constructed: bool) -> BaseException:
    error: BaseException = make(*args) if constructed else make.__new__(make, *args)
    if not constructed:
        BaseException.__init__(error, *args)
    vars(error).update(state)
    return error


def arrived(error: BaseException, trace: str) -> Raised:
    return Raised(noted(error, f"on the worker: {trace}"))


def settle(f: Callable[..., Any], parent: int) -> None:
    """Set up one of our own processes. It leaves Ctrl-C to the parent, and does not outlive it."""

    def watch() -> None:
        import psutil  # on Windows, os.getppid() goes on naming a parent that has died

        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    OBJECTIVE.append(f)
    signal.signal(signal.SIGINT, lambda number, frame: None)  # SIG_IGN would pass on to f's children
    threading.Thread(target=watch, daemon=True).start()
