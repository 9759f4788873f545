"""Check one submitted file in a process of its own, so that it can only fail alone.

This guards against accidents, not malice: the file runs with the caller's rights.
"""

import multiprocessing
import os
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from mlbook.exercises import scripts
from mlbook.exercises.answers import script_for
from mlbook.exercises.catalogue import catalogue, check
from mlbook.exercises.statements import names_in
from mlbook.exercises.trial import BORROWED, UNWRITTEN

STARTUP_SECONDS = 120  # for Python and NumPy to load; the time limit starts after
NOT_ATTEMPTED = "not attempted"


class Mark(NamedTuple):
    """The share of an exercise's parts that passed, and a few words on the rest."""

    score: float
    remark: str


def _stopped(error: BaseException) -> str:
    return f"stopped with {type(error).__name__}: {error}"


def _load(path: Path, name: str, whole: bool) -> tuple[Any, list[BaseException]]:
    """Run what the answer needs, or the whole file if asked to or in doubt."""
    script = script_for(path, name)
    if not whole and any(name in names_in(line).binds for line in script):
        script = scripts.needed(script, [name, "sys"])  # sys.path decides the imports
    scope = vars(sys.modules.setdefault("submission", ModuleType("submission")))
    scope |= {"__file__": str(path), "np": np}
    errors = scripts.run(script, scope, path.name)
    return scope.get(name), errors


def _remark(part: str, fault: str) -> str:
    if fault == BORROWED:
        return f"{part} takes its result from the mlbook package"
    slips = fault.split("\nLikely slip: ")[1:]
    return f"{part} failed" + "".join(f" ({slip.rstrip('.')})" for slip in slips)


def _judge(path: Path, name: str, whole: bool) -> Mark:
    try:
        answer, errors = _load(path, name, whole)
        notes = [_stopped(error) for error in errors[:1]]
        if not callable(answer):
            return Mark(0, "".join(notes) or f"the file does not define {name}")
        faults = check(name, answer).faults
    except BaseException as error:
        return Mark(0, _stopped(error))
    if set(faults.values()) == {UNWRITTEN}:
        return Mark(0, NOT_ATTEMPTED)
    failed = [_remark(part, fault) for part, fault in faults.items() if fault]
    score = (len(faults) - len(failed)) / len(faults)
    return Mark(score, ", ".join(failed + notes) if failed else "passed")


def _child(path: Path, name: str, whole: bool, pipe: Connection) -> None:
    silence = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(silence, stream)
    catalogue()
    with suppress(OSError):  # the student's code may have removed it in an earlier run
        os.chdir(path.parent)
    os.environ["MPLBACKEND"] = "Agg"  # a window would wait to be closed
    sys.dont_write_bytecode = True
    sys.path.append(str(path.parent))
    pipe.send("ready")
    pipe.send(_judge(path, name, whole))


def _receive(pipe: Connection, seconds: float) -> Any:
    """The child's next message, or else a mark that says why there is none."""
    try:
        if pipe.poll(seconds):
            return pipe.recv()
        return Mark(0, f"still running after {seconds:g} s")
    except (EOFError, OSError):  # Windows reports a closed pipe already in poll
        return Mark(0, "crashed or exited")


def _run(path: Path, name: str, seconds: float, whole: bool) -> Mark:
    forks = "forkserver" in multiprocessing.get_all_start_methods()
    context: Any = multiprocessing.get_context("forkserver" if forks else "spawn")
    context.set_forkserver_preload([__name__])  # or each file would import NumPy anew
    ours, theirs = context.Pipe(duplex=False)
    with ours:
        child = context.Process(
            target=_child, args=(path.resolve(), name, whole, theirs)
        )
        child.start()
        theirs.close()
        try:
            if _receive(ours, STARTUP_SECONDS) != "ready":
                raise ChildProcessError(
                    "The grader could not start a process to mark a file in. This is "
                    "no student's fault, and no marks were saved."
                )
            return _receive(ours, seconds)
        finally:
            child.kill()
            child.join()


def mark(path: Path, name: str, seconds: float) -> Mark:
    """Return the mark for the answer called `name` in a file, within a time limit.

    The file runs in its own folder, so pass a copy. A script whose answer fails is
    tried again whole, in case it was set up in a way that its names do not show.

    Raises
    ------
    ChildProcessError
        If the process fails before it reaches the student's code.
    """
    first = _run(path, name, seconds, whole=False)
    if " failed" not in first.remark or path.suffix.lower() == ".ipynb":
        return first
    second = _run(path, name, seconds, whole=True)
    return second if second.score > first.score else first
