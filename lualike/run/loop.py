"""A run: claim trials, have the workers evaluate them, file the outcomes, until a limit is met."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ..model.kernels.draws import Array
from .limits import CtrlC, Limits
from .outcomes import Outcomes
from .result import Result
from .storage import Storage
from .workers.inline import Inline

if TYPE_CHECKING:
    from .workers.pool import Pool

Callback = Callable[[Result], Any]
POLL = 0.05  # seconds between looks at the clock and at other processes' work
CONFIRMATIONS = 40  # at most, of a target


class Loop:
    def __init__(self, storage: Storage, limits: Limits, ctrl_c: CtrlC, callback: Callback | None) -> None:
        self.storage, self.driver, self.limits = storage, storage.driver, limits
        self.ctrl_c, self.callback = ctrl_c, callback
        self.called_off: str | None = None

    def reason(self) -> str | None:
        if self.ctrl_c.pressed:
            raise KeyboardInterrupt
        return self.limits.reason() or self.called_off

    def report(self) -> None:
        if self.callback is not None and not self.called_off:
            self.called_off = "callback" if self.callback(Result(self.storage)) else None

    def run(self, inline: Inline, pool: "Pool | None", batch: int | None) -> str | None:
        """Evaluate until a limit is met, and return the reason for stopping."""
        while True:
            reason = self.parallel(pool, batch or pool.size) if pool else self.serial(inline)
            if reason != "target":
                return reason
            if self.confirmed(pool or inline):
                return self.called_off if self.called_off and self.driver.best.doubted() else reason

    def idle(self, pool: "Pool | None") -> float:
        """The share of the workers' time that lockstep wasted, if the method could have done without it."""
        plan = self.driver.plan
        avoidable = plan.lockstep and plan.method is None and not plan.vectorized
        return pool.idle() if pool and pool.size > 1 and avoidable else 0

    def serial(self, inline: Inline) -> str | None:
        """Evaluate batch after batch in this process."""
        storage, limits, plan = self.storage, self.limits, self.driver.plan
        file = storage.file if storage.durable else self.driver.tell  # one call fewer for each batch
        # A journal takes each evaluation as it finishes, and a dict is read at once, to check the target.
        singly = not plan.vectorized and (storage.durable or bool(plan.goal.names))
        unbatched = storage.durable and not plan.lockstep and plan.method is not None  # random search
        while not (reason := limits.reason() or self.called_off):
            n = 1 if singly and (storage.shared or unbatched) else None
            trials, rows = storage.claim(n, limits.budget)
            if not trials:
                if not storage.shared:
                    return self.reason() or self.driver.ended or "budget"
                self.ctrl_c.sleep(POLL)
                continue
            if plan.vectorized or len(trials) == 1:
                file(inline.call(trials, rows))
            elif singly:
                self.one_by_one(inline, trials, rows)
            else:
                inline.call_each(trials, rows, file)
            if self.callback is not None:
                self.report()
        return reason

    def once(self, workers: "Inline | Pool", old: Outcomes) -> Outcomes:
        """Evaluate one row again, off the record."""
        if isinstance(workers, Inline):
            return workers.call(old.trials, old.rows)
        workers.submit(old.trials, old.rows)
        while not (found := list(workers.wait(POLL))):
            if workers.error is not None:
                raise workers.error
        return found[0]

    def confirmed(self, workers: "Inline | Pool") -> bool:
        """Whether the target is still met, once the point that met it has been measured again."""
        for _ in range(CONFIRMATIONS):
            stopped = self.limits.spent() or self.called_off or self.reason() != "target"
            if stopped or not (old := self.driver.best.doubted()):
                break
            new = self.once(workers, old._replace(trials=[self.driver.asked]))
            with self.storage:  # to the method, it is a measurement made elsewhere
                self.storage.file(new._replace(trials=[self.driver.asked]), told=True, prior=True)
            self.report()
        return self.limits.reason() == "target"

    def one_by_one(self, inline: Inline, trials: Sequence[int], rows: Array) -> None:
        for k in range(len(trials)):
            if k and self.reason():
                return
            self.storage.file(inline.call(trials[k : k + 1], rows[k : k + 1]))

    def parallel(self, pool: "Pool", most: int) -> str | None:
        """Keep up to `most` trials in flight, or in lockstep a batch. Those that have begun are awaited."""
        try:
            while not (reason := self.reason()) and pool.error is None:
                if not self.supply(pool, most) and not pool.busy and not self.storage.shared:
                    return self.reason() or self.driver.ended or "budget"
                if self.collect(pool) and not (self.in_lockstep() and pool.busy):
                    self.report()
            while pool.recall():
                self.collect(pool)
                self.reason()
        except KeyboardInterrupt as interrupt:
            for outcomes in pool.abandon(interrupt):
                self.storage.file(outcomes)
            raise
        if pool.error is not None:
            raise pool.error
        return self.limits.reason() or reason

    def in_lockstep(self) -> bool:
        return self.driver.plan.lockstep and not self.storage.shared

    def supply(self, pool: "Pool", most: int) -> bool:
        """Give the pool what it has room for. In lockstep, more workers than `batch` widen a batch."""
        plan = self.driver.plan
        if self.in_lockstep():
            widened = most > (plan.batch or 1) and plan.method is None
            n = 0 if pool.busy else most if widened else None
        else:
            n = pool.room(most)
        if n == 0:
            return bool(pool.busy) or pool.stuck
        trials, rows = self.storage.claim(n, self.limits.budget, pool.busy)
        pool.submit(trials, rows)
        return bool(trials)

    def collect(self, pool: "Pool") -> bool:
        finished = False
        for outcomes in pool.wait(POLL):
            self.storage.file(outcomes)
            finished = True
        return finished
