"""The caller's own executor: threads, processes or a Dask cluster. It is never shut down."""

from concurrent.futures import Executor, Future

from ..limits import CtrlC
from .objective import Objective
from .pool import Pool, Task
from .remote import Call, Parcel, Reply

UNKNOWN_SIZE = 8  # for an executor that does not say how many tasks it can run, in a search with no batch


class OnExecutor(Pool):
    def __init__(
        self,
        executor: Executor,
        objective: Objective,
        ctrl_c: CtrlC,
        timeout: float | None,
        batch: int | None,
    ) -> None:
        if not isinstance(executor, Executor):
            raise TypeError(
                "workers must be a number of processes or a concurrent.futures.Executor "
                f"(for Dask, client.get_executor()), got {executor!r}"
            )
        super().__init__(objective, ctrl_c, size_of(executor) or batch or UNKNOWN_SIZE, timeout)
        self.executor, self.parcel = executor, Parcel(objective.f)

    def start(self, task: Task) -> Future[Reply]:
        return self.executor.submit(Call(self.parcel, *self.arguments(task)))

    def has_begun(self, future: Future[Reply]) -> bool:
        return future.running() or hasattr(self.executor, "_client")  # Dask does not say


def size_of(executor: Executor) -> int | None:
    """No public call gives it. These attributes serve Dask, the standard library and loky."""
    if client := getattr(executor, "_client", None):
        return sum(client.nthreads().values())
    return getattr(executor, "_max_workers", None)
