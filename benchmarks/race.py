"""Time our code and its peers in turn, counting only peers that are as accurate."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from time import perf_counter, process_time, sleep
from typing import Any

Call = Callable[..., Any]
Arguments = tuple[Any, ...]
Row = dict[str, Any]

OURS, EARLIER = "mlbook", "mlbook 0.1.0"
TURNS, TURN_SECONDS = 3, 0.03
SLOW = 0.5  # seconds: a longer call is steady enough to be timed once
HOPELESS = 20  # times our own time: a slow peer this far behind gets no tighter try


_WARM: set[str] = set()  # the libraries that have been called


@dataclass(frozen=True)
class Race:
    """One job on one table.

    `inputs` holds the arguments for each interface. A peer is named
    "library/solver", and is a call or a list of calls from the loosest tolerance
    to the tightest. `loss` scores a result, lower being better; a peer counts once
    its loss is within `tolerance` of ours, relative to our loss or to `floor`.
    """

    work: str
    step: str
    data: str
    shape: tuple[int, ...]
    inputs: Mapping[str, Arguments]
    ours: Call
    peers: Mapping[str, Call | Sequence[Call]]
    loss: Callable[[Any], float] | None = None
    tolerance: float = 1e-8
    floor: float = 1e-6


def _timed(call: Call, arguments: Arguments) -> tuple[float, Any]:
    start = perf_counter()
    result = call(*arguments)
    return perf_counter() - start, result


def _qualify(
    race: Race, arguments: Arguments
) -> tuple[dict[str, tuple[Call, float]], dict[str, float]]:
    """Return each library's contenders and their times, and each peer's excess loss."""
    loss = race.loss or (lambda result: 0.0)
    ours = loss(race.ours(*arguments))
    hopeless = max(HOPELESS * _timed(race.ours, arguments)[0], SLOW)
    excess: dict[str, float] = {}
    best: dict[str, float] = {}
    accurate = []
    for name, calls in race.peers.items():
        library = name.split("/")[0]
        for call in calls if isinstance(calls, Sequence) else [calls]:
            seconds, result = _timed(call, arguments)
            if seconds > SLOW and library not in _WARM:  # it may have been compiling
                seconds, result = _timed(call, arguments)
            _WARM.add(library)
            excess[name] = float((loss(result) - ours) / max(abs(ours), race.floor))
            if excess[name] <= race.tolerance:
                accurate.append((name, library, call, seconds))
                best[library] = min(seconds, best.get(library, seconds))
                break
            if seconds > min(best.get(library, seconds) + 0.05, hopeless):
                break  # slower than an accurate solver, or than is worth knowing
    return {
        name: (call, seconds)
        for name, library, call, seconds in accurate
        if seconds < 2 * best[library] + 0.05
    }, excess


def _wait_for_quiet() -> None:
    """A library's threads spin for a while after a call, and would slow the next."""
    for _ in range(100):
        before = process_time()
        sleep(0.005)
        if process_time() - before < 0.001:
            return


def _turn(call: Call, arguments: Arguments) -> float:
    """Return the median time of as many calls as fit in a turn."""
    _wait_for_quiet()
    times = [_timed(call, arguments)[0]]
    while sum(times) < TURN_SECONDS:
        times.append(_timed(call, arguments)[0])
    return median(times)


def _take_turns(calls: Mapping[str, Call], arguments: Arguments) -> dict[str, float]:
    """Return each call's median over its turns. A slow one has one turn."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for turn in range(TURNS):
        for name, call in calls.items():
            if not turn or times[name][0] < SLOW:
                times[name].append(_turn(call, arguments))
    return {name: median(seconds) for name, seconds in times.items()}


def run(race: Race) -> Iterator[Row]:
    """Yield a row of results for each interface. A slow peer runs in the first only."""
    peers, excess = _qualify(race, next(iter(race.inputs.values())))
    slow = {name: seconds for name, (_, seconds) in peers.items() if seconds > SLOW}
    quick = {name: call for name, (call, _) in peers.items() if name not in slow}
    for interface, arguments in race.inputs.items():
        yield {
            "work": race.work,
            "step": race.step,
            "data": race.data,
            "shape": list(race.shape),
            "interface": interface,
            "seconds": _take_turns({OURS: race.ours, **quick}, arguments) | slow,
            "excess_loss": excess,
            "tolerance": race.tolerance,
        }
        slow = {}
