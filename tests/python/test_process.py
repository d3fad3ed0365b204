"""Forks in every order with imports, threads and locks; and signals during a search."""

import ctypes.util
import itertools
import signal
import subprocess
import sys

import numpy as np
import pytest
from support import cloud

import nbor

# A process that hangs is ended by its alarm.
STEPS = f"""
import ctypes, os, signal, sys, threading
import numpy as np
signal.alarm(100)
grid = np.indices((40, 25, 20)).reshape(3, -1).T

def load():
    import nbor

def search():
    import nbor
    assert len(nbor.neighbor_list("i", grid, 1.1, threads=2)) == 115400

def openmp():
    region = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)
    ctypes.CDLL({ctypes.util.find_library("gomp")!r}).GOMP_parallel(region, None, 2, 0)

def fork():
    if child := os.fork():
        os._exit(os.waitpid(child, 0)[1] != 0)
    signal.alarm(50)
"""


def run(script):
    done = subprocess.run([sys.executable, "-c", STEPS + script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "steps",
    [
        "openmp fork search",
        "openmp fork fork search",
        "openmp load fork search",
        "load openmp fork search fork search",
        "search fork search",
        "search fork openmp",
        "fork search fork openmp search",
    ],
)
def test_orders_of_forks_and_threads(steps):
    run("\n".join(f"{step}()" for step in steps.split()))


def test_a_child_that_cannot_have_lost_threads_uses_its_own():
    run("""
fork()
threads = len(os.listdir("/proc/self/task"))
search()
assert len(os.listdir("/proc/self/task")) > threads
""")


def test_a_fork_and_an_exit_while_other_threads_are_in_calls():
    run("""
import nbor
inside = threading.Event()

class Stalling:
    def __array__(self, *_, **__):
        inside.set()
        threading.Event().wait()

neighbors, index = nbor.NeighborList("i", 1.1, skin=0.1), nbor.Index(grid)
neighbors.update(grid)
threading.Thread(target=lambda: neighbors.update(grid, cell=Stalling()), daemon=True).start()
inside.wait()

def keep_searching():
    while True:
        index.count(grid, 3.0)

threading.Thread(target=keep_searching, daemon=True).start()
for _ in range(5):
    search()
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
    else:
        signal.alarm(50)
        search()
        assert len(neighbors.update(grid)) == 115400
        os._exit(int(index.count(grid, 1.1).sum() != 135400))
""")


@pytest.fixture
def soon():
    """Calls a handler after 50 ms of this process's work."""

    def start(handler):
        signal.signal(signal.SIGVTALRM, handler)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)

    yield start
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)


DENSE = cloud(200_000)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_search_before_it_has_a_result(threads, soon):
    index = nbor.Index(DENSE, threads=threads)
    neighbors = nbor.NeighborList("j", [[12.0, 0], [0, 0.01]], threads=threads)
    nbor.empty_cache()
    for search in (
        lambda: nbor.histogram(DENSE, [0, 12], threads=threads),
        lambda: nbor.neighbor_list("j", DENSE[:30000], nearest=4096, threads=threads),
        lambda: index.count(DENSE, 12.0),
        lambda: neighbors.update(DENSE[:30000], types=np.zeros(30000, int)),
    ):
        soon(signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            search()
        # A search that ran to its end would have left its storage in the cache.
        assert nbor.empty_cache() == 0
    assert index.count(DENSE[:2], 12.0).tolist() == [200_000] * 2
    assert neighbors.builds == 0
    assert neighbors.update(DENSE[:2], types=[0, 0]).tolist() == [1, 0]


def test_a_handler_runs_during_a_search_and_cannot_reenter_its_object(soon):
    index = nbor.Index(DENSE)
    soon(lambda *_: index.count(DENSE[:1], 1.0))
    with pytest.raises(RuntimeError, match="signal handler"):
        index.count(DENSE, 12.0)


def test_a_handler_that_returns_lets_the_search_go_on(soon):
    calls = itertools.count()
    soon(lambda *_: next(calls) + len(nbor.neighbor_list("i", DENSE[:9], 1.0)))
    assert nbor.histogram(DENSE[:20000], [0, 12]).tolist() == [20000 * 19999]
    assert next(calls) == 1
