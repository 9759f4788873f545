"""Keep BLAS to one thread for a fit that is made of many short products."""

from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

SHORT = range(10**6, 2 * 10**8)  # multiplications that a second thread does not speed
_SETTING = Lock()  # the setting is global, so one fit at a time may change it


@cache
def _libraries() -> list[ThreadpoolController]:
    """A controller for each BLAS that can be limited. Apple's Accelerate cannot."""
    blas = ThreadpoolController().select(user_api="blas")
    return [blas.select(filepath=found.filepath) for found in blas.lib_controllers]


def threads_for(shape: tuple[int, ...]) -> AbstractContextManager[object]:
    """Use one thread on a table of middling size, until the `with` block ends.

    Waking a second thread costs more than it saves on such a table, above all while
    another library's threads are spinning. A library that is at one thread already
    is left alone, since whoever set that may restore its own value meanwhile.
    """
    N, d = shape
    if N * d * min(N, d) not in SHORT or not _SETTING.acquire(blocking=False):
        return nullcontext()
    undo = ExitStack()
    undo.callback(_SETTING.release)
    for library in _libraries():
        if library.lib_controllers[0].num_threads != 1:
            undo.enter_context(library.limit(limits=1))
    return undo
