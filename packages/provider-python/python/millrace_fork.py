"""Runs each try in a fork of a process that has done the imports, as if it had a process of its own."""

from __future__ import annotations

import atexit
import gc
import io
import os
import random
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Callable, NamedTuple, NoReturn

from millrace_packages import stamp

_PR_SET_CHILD_SUBREAPER = 36
# Importing pyarrow or polars starts these. They only tidy up, and a fork works without them.
_HARMLESS_THREADS = ("jemalloc_bg_thd", "polars-ooc-clea")

_is_random_seeded = False


class Ended(NamedTuple):
    #: The exit code, or the negative number of the signal.
    code: int
    #: A process that the fork started is still running.
    has_leftovers: bool


def adopt_orphans() -> bool:
    """Makes this process the parent of whatever its forks leave behind. Only Linux can."""
    if sys.platform != "linux":
        return False
    try:
        import ctypes
    except ImportError:
        return False
    return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)


def fork(work: Callable[[], object]) -> int:
    """Runs `work` in a new process, which exits after it. Returns that process's id."""
    _flush([sys.stdout, sys.stderr])
    # Python reseeds in every fork, which would undo a seed that the top level set.
    state = random.getstate() if _is_random_seeded else None
    # The collector would otherwise touch, and so copy, every page of the imports.
    gc.freeze()
    pid = os.fork()
    if pid:
        return pid
    if state:
        random.setstate(state)
    run_to_exit(work, prepare=_reseed_numpy)


def run_to_exit(work: Callable[[], object], prepare: Callable[[], None] | None = None) -> NoReturn:
    """Ends the process after `work`, without waiting for the threads or processes that it left."""
    code = 1
    try:
        if prepare:
            prepare()
        work()
        code = 0
        if "multiprocessing" in sys.modules:
            for child in sys.modules["multiprocessing"].active_children():
                child.kill()
        atexit._run_exitfuncs()
        unclosed = [one for one in gc.get_objects() if type(one) in _BUFFERED]
        _flush([*unclosed, sys.stdout, sys.stderr])
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


_BUFFERED = {io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom}


def wait(pid: int) -> Ended:
    """Waits for a fork. Its leftovers are seen only after `adopt_orphans`."""
    while True:
        found, status = os.wait()
        if found == pid:
            return Ended(os.waitstatus_to_exitcode(status), _has_children())


def _has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _flush(files: Iterable[Any]) -> None:
    for file in files:
        with suppress(Exception):
            file.flush()


def _reseed_numpy() -> None:
    numpy_random = sys.modules.get("numpy.random")
    # A call of `seed` removes the seed sequence.
    if numpy_random and _seed_sequence(numpy_random.mtrand._rand) is not None:
        numpy_random.seed()


def _seed_sequence(generator: Any) -> Any:
    return generator._bit_generator._seed_seq


class LoadWatch:
    """Watches the user's top-level code, to tell whether forks of this process may share its work."""

    def __init__(self) -> None:
        self._descriptors = _descriptors()
        self._is_on = False
        self._made_folder = False
        # Installing or removing a package changes its folder.
        self._stamps = {path: stamp(path) for path in sys.path if path.endswith("-packages")}
        sys.addaudithook(self._note)

    @contextmanager
    def loading(self) -> Iterator[None]:
        seed = random.seed

        def noting_seed(a: Any = None, version: int = 2) -> None:
            global _is_random_seeded
            _is_random_seeded = a is not None
            seed(a, version)

        random.seed = noting_seed
        self._is_on = True
        try:
            yield
        finally:
            self._is_on = False
            random.seed = seed

    def _note(self, event: str, args: tuple[Any, ...]) -> None:
        if not self._is_on:
            return
        if event == "tempfile.mkdtemp":
            self._made_folder = True
        elif event in ("open", "os.listdir", "os.scandir") and isinstance(
            args[0], (str, os.PathLike)
        ):
            path = os.path.abspath(args[0])
            is_read = event != "open" or not args[2] & (os.O_WRONLY | os.O_RDWR)
            if is_read and not path.startswith(_NOT_DATA) and not _is_import():
                self._stamps.setdefault(path, stamp(path))

    def is_stale(self) -> bool:
        """Tells whether a file that the top level read, or the installed packages, have changed."""
        return any(stamp(path) != known for path, known in self._stamps.items())

    def obstacle(self, modules: Iterable[Any]) -> str | None:
        """Says what forks would wrongly share or lack. `modules` are the user's own."""
        if threading.active_count() > 1:
            return "starts a thread"
        if _has_children():
            return "starts a process"
        if self._made_folder:
            return "makes a temporary folder"
        for number, target in _descriptors().items():
            if self._descriptors.get(number) != target and not _is_shareable(number, target):
                return f"keeps {target if target.startswith('/') else 'a connection or pipe'} open"
        if any(_is_unseeded(value) for module in modules for value in vars(module).values()):
            return "makes a random generator"
        # Libraries that can be forked, such as OpenBLAS, stop their threads at the first fork.
        wait(fork(lambda: os._exit(0)))
        if any(not name.startswith(_HARMLESS_THREADS) for name in _other_threads()):
            return "makes a library start threads"
        return None


_NOT_DATA = (sys.prefix + "/lib", sys.base_prefix + "/lib", "/proc/", "/sys/", "/dev/")


def _is_import() -> bool:
    """Tells whether the audited call comes from Python's own import system."""
    return sys._getframe(2).f_code.co_filename.startswith("<frozen importlib")


def _descriptors() -> dict[str, str]:
    found = {}
    with suppress(OSError):
        for number in os.listdir("/proc/self/fd"):
            with suppress(OSError):
                found[number] = os.readlink(f"/proc/self/fd/{number}")
    return found


def _is_shareable(number: str, target: str) -> bool:
    """A device has no position to share, and a log file is only ever added to."""
    import fcntl

    return target in ("/dev/null", "/dev/urandom") or bool(
        fcntl.fcntl(int(number), fcntl.F_GETFL) & os.O_APPEND
    )


def _is_unseeded(value: Any) -> bool:
    kind = type(value)
    if kind.__module__.startswith("numpy.random") and hasattr(value, "_bit_generator"):
        # NumPy takes 128 bits from the system where it is given no seed.
        entropy = getattr(_seed_sequence(value), "entropy", 0)
        return isinstance(entropy, int) and entropy.bit_length() > 64
    return kind is random.Random


def _other_threads() -> Iterator[str]:
    for thread in os.listdir("/proc/self/task"):
        if int(thread) != os.getpid():
            with suppress(OSError), open(f"/proc/self/task/{thread}/comm") as name:
                yield name.read()


def resident_bytes() -> int:
    with open("/proc/self/statm") as sizes:
        return int(sizes.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
