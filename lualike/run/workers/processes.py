"""lualike's own processes, which last for one run."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from loky import ProcessPoolExecutor, cpu_count

from ..limits import CtrlC
from .objective import Objective
from .pool import Pool, Task
from .remote import Call, Reply, settle

# The libraries that start a thread for each core unless they are told otherwise. The list is joblib's.
THREADED = "OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR"
THREAD_LIMITS = [f"{name}_NUM_THREADS" for name in THREADED] + ["VECLIB_MAXIMUM_THREADS"]


class Process:
    """A pool of one, because killing a process breaks the whole pool that it is in."""

    def __init__(self, f: Any, threads: int) -> None:
        env = {name: os.environ.get(name, str(threads)) for name in THREAD_LIMITS}
        self.executor = ProcessPoolExecutor(1, initializer=settle, initargs=(f, os.getpid()), env=env)
        self.ready: Future[int] = self.executor.submit(int)  # its start does not count to a timeout
        self.task: Future[Reply] | None = None


class Processes(Pool):
    """Each is given a task only when it is free."""

    def __init__(self, objective: Objective, ctrl_c: CtrlC, size: int, timeout: float | None) -> None:
        size = cpu_count() if size == -1 else size
        super().__init__(objective, ctrl_c, size, timeout)
        self.window, self.threads = size, max(1, cpu_count() // size)
        self.processes: list[Process] = []

    def start(self, task: Task) -> Future[Reply]:
        process = next((each for each in self.processes if each.task not in self.flying), None)
        if process is None:
            self.processes.append(process := Process(self.objective.f, self.threads))
        call = Call(None, *self.arguments(task))
        future: Future[Reply] = process.executor.submit(call)
        process.task = future
        return future

    def holder(self, future: Future[Reply]) -> Process:
        return next(process for process in self.processes if process.task is future)

    def has_begun(self, future: Future[Reply]) -> bool:
        return self.holder(future).ready.done()

    def stop(self, future: Future[Reply]) -> None:
        self.processes.remove(process := self.holder(future))
        process.executor.shutdown(kill_workers=True)

    def recall(self) -> bool:
        self.queued.clear()
        return bool(self.flying)

    def close(self) -> None:
        def end(process: Process) -> None:  # an idle one gets to flush what f printed
            process.executor.shutdown(kill_workers=process.task in self.flying)

        with ThreadPoolExecutor(max(1, len(self.processes))) as together:
            list(together.map(end, self.processes))
