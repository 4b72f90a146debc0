"Work that a run gives to other threads and processes, and coroutines on a loop that is already running."
import asyncio
import contextvars
import multiprocessing.pool
import os
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from compare import hits

from tracetools import tracetool, tracing
from tracetools.recording.calls import Calls
from tracetools.run.running import Run
from tracetools.tracer.ownership import Owner

pytestmark = pytest.mark.filterwarnings('ignore:.*fork:DeprecationWarning')


def square(n): return n * n


def test_a_warm_pool_is_traced():
    with ThreadPoolExecutor(2) as pool:
        def main(): return sum(pool.map(square, range(5)))
        assert [tracetool(main, target_func=square).n_calls for _ in range(2)] == [5, 5]


RACED = '''
def work(n):
    def half(m): return m // 2
    if n % 2: return -n
    return half(n) * 2
def serve(start, n):
    start.wait()
    work(n)
'''


@pytest.mark.parametrize('is_named', [False, True])
def test_threads_that_make_the_first_call_together(module, is_named):
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        for attempt in range(10):
            raced, start = module(f'{RACED}# {attempt}'), threading.Barrier(16)
            threads = [threading.Thread(target=raced.serve, args=[start, n]) for n in range(16)]
            with tracing(raced.work if is_named else None) as traces:
                for thread in threads: thread.start()
                for thread in threads: thread.join()
            work, = (function for function in traces.recording.functions if function.name == 'work')
            calls = Calls(traces.recording.bodies[work.body])
            assert [statement.hits for statement in work.statements] == [16, 8, 16, 8, 8] and len(work.listed) == 10
            assert sorted(call.number for call in calls) == list(range(1, 17))
            assert {call.arguments['n']: call.result for call in calls} == {n: -n if n % 2 else n for n in range(16)}
    finally: sys.setswitchinterval(before)


def test_the_handlers_behind_a_test_client_are_traced():
    from starlette.applications import Starlette
    from starlette.responses import PlainTextResponse
    from starlette.routing import Route
    from starlette.testclient import TestClient
    def plain(request): return PlainTextResponse('a')
    async def waiting(request): return PlainTextResponse('b')
    with TestClient(Starlette(routes=[Route('/a', plain), Route('/b', waiting)])) as client:
        client.get('/a')
        assert [tracetool(client.get, [path], target_func=handler).n_calls for path, handler in [('/a', plain), ('/b', waiting)]] == [1, 1]


def test_traces_that_share_a_pool_see_their_own_jobs():
    both = threading.Barrier(2, timeout=30)
    def trace(n):
        with tracing(square) as traces:
            both.wait()
            for k in range(n): pool.submit(square, k).result()
            both.wait()
        return traces.n_calls
    with ThreadPoolExecutor(1) as pool, ThreadPoolExecutor(2) as hosts:
        pool.submit(int).result()
        assert list(hosts.map(trace, [30, 50])) == [30, 50]


def uses_processes(work):
    run = Run(Owner(), 60)(work)
    assert run.ending is None
    return run.other_processes


@pytest.mark.parametrize('make', [multiprocessing.Pool, ProcessPoolExecutor])
def test_a_process_pool_is_noticed_only_when_it_is_used(make):
    def fresh():
        with make(1) as pool: list(pool.map(abs, [1]))
    assert uses_processes(fresh)
    with make(1) as pool:
        list(pool.map(abs, [1]))
        assert uses_processes(lambda: list(pool.map(abs, [1])))
        assert not uses_processes(lambda: square(2))


def test_what_counts_as_another_process():
    def forks():
        if not (pid := os.fork()): os._exit('tracetools' in map(sys.monitoring.get_tool, range(6)))
        assert os.waitpid(pid, 0)[1] == 0
    def threads():
        with multiprocessing.pool.ThreadPool(1) as pool: pool.map(square, [1])
    assert uses_processes(forks) and uses_processes(lambda: subprocess.run([sys.executable, '-c', '']))
    assert not uses_processes(threads) and not uses_processes(lambda: subprocess.run(['true']))


@pytest.mark.parametrize('work', ['import subprocess; subprocess.run([sys.executable, "-V"], capture_output=True)',
                                  'import multiprocessing; multiprocessing.get_context("spawn").Process(target=int).start()'])
def test_a_module_that_is_first_imported_during_the_run(python, work):
    done = python('-c', 'import sys; from tracetools.run.running import Run, Owner; assert "subprocess" not in sys.modules\n'
                        f'print(Run(Owner())(lambda: exec({work!r})).other_processes)')
    assert done.stdout == 'True\n', done.stderr


def test_python_without_the_gil_is_refused(monkeypatch):
    monkeypatch.setattr(sys, '_is_gil_enabled', lambda: False, raising=False)
    with pytest.raises(RuntimeError, match='without the GIL.*PYTHON_GIL=1'): tracetool(square, [2])


def test_a_coroutine_runs_as_if_its_caller_awaited_it():
    user, ran = contextvars.ContextVar('user'), []
    async def fetch(future):
        user.set(user.get() + ' and bob')
        return await future, asyncio.get_running_loop(), threading.get_ident()
    async def host():
        loop = asyncio.get_running_loop()
        for n in range(3): loop.call_soon(ran.append, n)
        loop.call_later(.01, (future := loop.create_future()).set_result, 1)
        user.set('ann')
        assert tracetool(fetch, [future]).result == (1, loop, threading.get_ident()) and user.get() == 'ann and bob'
    async def others():
        await asyncio.gather(host(), *[asyncio.sleep(0) for _ in range(3)])  # these are queued behind it in the same turn
    asyncio.run(others())
    assert ran == [0, 1, 2]


def test_an_exit_in_a_coroutine_does_not_end_the_hosts_loop():
    async def leaves(): sys.exit(3)
    async def host(): return tracetool(leaves).exc.code, await asyncio.sleep(0, 'on')
    assert asyncio.run(host()) == (3, 'on')


def test_under_uvloop():
    uvloop = pytest.importorskip('uvloop')
    async def nap(seconds): return await asyncio.sleep(seconds, 'awake')
    async def host(): return tracetool(nap, [0]), tracetool(nap, [1000], timeout=.1)
    short, long = uvloop.run(host())
    assert short.result == 'awake' and len(hits(short)) == 1 and long.timed_out
