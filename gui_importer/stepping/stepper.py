"""The loop that makes the tries: `Stepper` streams what they settle, and `process` collects it."""

import copy
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Generic, Literal

from gui_importer.stepping.adaptive import Adaptive
from gui_importer.stepping.back_off import BackOff
from gui_importer.stepping.steps import Blame, Diagnosis, Failed, Processed, Settled, Step, T
from gui_importer.stepping.strategy import SizeStrategy, rung_at_least

_ROWS_FAULT = Diagnosis(Blame.ROW)


class _Unsettled(Generic[T]):
    """The items from the anchor on. Reads no further ahead than asked, at a cost that follows the count asked for."""

    def __init__(self, items: Iterable[T]) -> None:
        self._unread = iter(items)
        self._read: list[T] = []
        self._start = 0

    def peek(self, count: int) -> list[T]:
        if self._start + count > len(self._read):
            del self._read[: self._start]
            self._start = 0
            self._read.extend(islice(self._unread, count - len(self._read)))
        return self._read[self._start : self._start + count]

    def take(self, count: int) -> list[T]:
        self._start += count
        return self._read[self._start - count : self._start]


class Stepper(Generic[T]):
    """The algorithm as a stream: it settles items strictly in order, and keeps no list of results.

    `batch(items)` is all or nothing, and raises on failure. `repair(item, error)` gets an item that failed alone;
    it returns if it has dealt with the item, else raises. `explain(error)` says whose fault an error of either is;
    without it, every error is the items' fault. A transient error is retried `retries` times in a row.

    `anchor` and `tries` only number the steps, so the caller may set them.
    """

    def __init__(
        self,
        batch: Callable[[list[T]], object],
        repair: Callable[[T, Exception], object] | None = None,
        strategy: SizeStrategy | None = None,
        on_step: Callable[[Step], object] | None = None,
        explain: Callable[[Exception], Diagnosis] | None = None,
        retries: int = 6,
    ) -> None:
        self.anchor = 0
        self.tries = 0
        self._batch = batch
        self._repair = repair
        # A copy, so that one strategy object starts every stepper alike.
        self._strategy = copy.deepcopy(strategy) if strategy else Adaptive()
        self._on_step = on_step
        self._explain = explain
        self._retries = retries
        self._retried = 0  # transient errors in a row
        self._waits = BackOff()

    def run(self, items: Iterable[T]) -> Iterator[Settled[T]]:
        """Yield after each try, so that the caller can commit or stop before the next.

        A try that ends the run raises instead, since a commit would then be unsafe. Only if it kept some items,
        which nothing can roll back, are those yielded first.

        Call it again for the next chunk, or after an error: the numbering and what the strategy has learnt carry on.
        """
        strategy = self._strategy
        strategy.forget()
        self._retried = 0
        unsettled = _Unsettled(items)
        while sent := unsettled.peek(wanted := min(strategy.wanted(), strategy.top)):
            step = self._try("batch", rung_at_least(wanted), len(sent), self._batch, sent)
            if step.error is None:
                self._retried = 0
                strategy.succeeded(step.count)
                yield Settled(step, succeeded=self._take(unsettled, step.count))
            else:
                yield from self._after_failure(step, step.error, unsettled)

    def _after_failure(self, step: Step, error: Exception, unsettled: _Unsettled[T]) -> Iterator[Settled[T]]:
        strategy = self._strategy
        diagnosis = self._diagnose(error)
        kept = diagnosis.kept
        if not 0 <= kept <= step.count:
            raise ValueError(f"a batch of {step.count} cannot have kept {kept} items") from error
        if diagnosis.blame is Blame.ROW and not kept and strategy.isolates(step.size, step.count):
            yield from self._settle_bad_item(step, error, unsettled)
            return

        if kept:
            strategy.advance(kept)
        settled = Settled(step, succeeded=self._take(unsettled, kept))
        if self._ends_run(diagnosis, step):
            if kept:
                yield settled
            raise error
        if diagnosis.blame is Blame.TOO_LARGE:
            strategy.too_large(step.count)
        elif diagnosis.blame is Blame.ROW and kept < step.count:
            strategy.failed(step.count - kept, _named(diagnosis, step.count))
        yield settled
        self._back_off()

    def _settle_bad_item(self, step: Step, error: Exception, unsettled: _Unsettled[T]) -> Iterator[Settled[T]]:
        if self._repair:
            yield Settled(step)
            (item,) = unsettled.peek(1)
            while (step := self._try("repair", step.size, 1, self._repair, item, error)).error is not None:
                diagnosis = self._diagnose(step.error)
                if diagnosis.blame is Blame.ROW:
                    break
                if self._ends_run(diagnosis, step):
                    raise step.error
                yield Settled(step)
                self._back_off()
        self._retried = 0
        self._strategy.passed_bad_item()
        (item,) = self._take(unsettled, 1)
        yield (
            Settled(step, corrected=[item]) if step.error is None else Settled(step, failed=[Failed(item, step.error)])
        )

    def _try(
        self, kind: Literal["batch", "repair"], size: int, count: int, call: Callable[..., object], *arguments: object
    ) -> Step:
        error = None
        try:
            call(*arguments)
        except Exception as raised:
            error = raised
        self.tries += 1
        level, in_error = self._strategy.level(size), self._strategy.in_error
        step = Step(self.tries, kind, level, size, count, self.anchor, in_error, error is None, error)
        if self._on_step:
            self._on_step(step)
        return step

    def _take(self, unsettled: _Unsettled[T], count: int) -> list[T]:
        self.anchor += count
        return unsettled.take(count)

    def _diagnose(self, error: Exception) -> Diagnosis:
        diagnosis = self._explain(error) if self._explain else _ROWS_FAULT
        self._retried = self._retried + 1 if diagnosis.blame is Blame.TRANSIENT else 0
        return diagnosis

    def _ends_run(self, diagnosis: Diagnosis, step: Step) -> bool:
        if diagnosis.blame is Blame.TOO_LARGE:
            return step.count == 1
        return diagnosis.blame is Blame.FATAL or self._retried > self._retries

    def _back_off(self) -> None:
        if self._retried == 1:
            self._waits.reset()
        if self._retried:
            self._waits.wait()


def _named(diagnosis: Diagnosis, count: int) -> int | None:
    """Where the error points, counted from the first item that was not kept."""
    if diagnosis.index is not None and diagnosis.kept <= diagnosis.index < count:
        return diagnosis.index - diagnosis.kept
    return 0 if diagnosis.kept else None  # a batch that kept its front stopped at the bad item


def process(
    items: Iterable[T],
    batch: Callable[[list[T]], object],
    repair: Callable[[T, Exception], object] | None = None,
    strategy: SizeStrategy | None = None,
    on_step: Callable[[Step], object] | None = None,
    max_failures: int | None = None,
    explain: Callable[[Exception], Diagnosis] | None = None,
) -> Processed[T]:
    """Settle every item, or stop once more than `max_failures` have failed. The other arguments are `Stepper`'s."""
    outcome: Processed[T] = Processed()
    for settled in Stepper(batch, repair, strategy, on_step, explain).run(items):
        outcome.succeeded += settled.succeeded
        outcome.corrected += settled.corrected
        outcome.failed += settled.failed
        outcome.tries = settled.step.number
        if max_failures is not None and len(outcome.failed) > max_failures:
            outcome.stopped = True
            break
    return outcome
