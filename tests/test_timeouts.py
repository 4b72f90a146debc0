"A timeout ends every kind of wait, says where the run was, and harms nothing else."
import asyncio
import multiprocessing.pool
import queue
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tracetools import trace_code, tracetool
from tracetools.run.running import Run
from tracetools.tracer.deadline import Stopped
from tracetools.tracer.ownership import Owner

pytestmark = pytest.mark.filterwarnings('ignore::pytest.PytestUnhandledThreadExceptionWarning')


def joins_a_queue():
    jobs = queue.Queue()
    jobs.put(1)
    jobs.join()

def locks_twice():
    lock = threading.Lock()
    with lock: lock.acquire()

def receives():
    a, b = socket.socketpair()
    with a, b: a.recv(1)

def sleeps(): time.sleep(1000)
def idles(): asyncio.run(asyncio.Event().wait())
def backtracks(): re.match('(a+)+$', 'a' * 60 + 'b')
def waits_for_a_child(): subprocess.run([sys.executable, '-c', 'import time; time.sleep(1000)'])
async def blocks_its_loop(): time.sleep(1000)

def sleeps_again():
    while True:
        try: time.sleep(1000)
        except BaseException: time.sleep(1000)

async def ignores_cancellation():
    while True:
        try: await asyncio.sleep(1000)
        except BaseException: pass

def spin():
    while True:
        try: sum(range(10))
        except Exception: pass


@pytest.mark.parametrize('function', [joins_a_queue, locks_twice, receives, sleeps, idles, backtracks, waits_for_a_child,
                                      blocks_its_loop, sleeps_again, ignores_cancellation])
def test_a_wait_in_the_main_thread_ends(function):
    traces = tracetool(function, timeout=.2)
    assert traces.timed_out and traces.exc is None and function.__name__ in str(traces[-1][1]['<stopped>'])
    assert signal.getsignal(signal.SIGVTALRM) == signal.SIG_DFL and signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)


def test_the_programs_own_signals_are_left_alone():
    def handler(*_): pass
    def look(): return signal.getsignal(signal.SIGVTALRM), signal.getitimer(signal.ITIMER_VIRTUAL), signal.getsignal(signal.SIGALRM)
    signal.signal(signal.SIGVTALRM, handler)
    try: assert tracetool(look).result == look() and tracetool(spin, timeout=.05).timed_out and look()[0] is handler
    finally: signal.signal(signal.SIGVTALRM, signal.SIG_DFL)


def test_an_outer_timeout_outlasts_an_inner_trace():
    def outer():
        assert tracetool(sleeps, timeout=.05).timed_out
        backtracks()
    assert tracetool(outer, timeout=1).timed_out


def without_lines(waits): return [re.sub(r' \(\S+:\d+\)|(?<=Task)-\d+|\w+\.<locals>\.', '', wait) for wait in waits]


def test_a_deadlock_shows_where_each_thread_waits():
    a, b, both = threading.Lock(), threading.Lock(), threading.Barrier(2)
    def left():
        a.acquire(); both.wait()
        b.acquire()
    def right():
        b.acquire(); both.wait()
        a.acquire()
    threads = [threading.Thread(target=f, name=f.__name__, daemon=True) for f in (left, right)]
    def main():
        for thread in threads: thread.start()
        threads[0].join()
    run = Run(Owner(), .5)(main)
    a.release(); b.release()
    assert without_lines(run.waits) == ['thread MainThread in main: threads[0].join()', 'thread left in left: b.acquire()',
                                        'thread right in right: a.acquire()']


def test_a_report_names_the_users_statement_for_each_wait():
    jobs = queue.Queue()
    def worker(): jobs.get(); jobs.get()
    def main():
        threading.Thread(target=worker, name='w').start()
        jobs.put(1)
        jobs.join()
    report = trace_code('main()', timeout=.5)
    jobs.put(2)
    assert without_lines(re.findall('(?m)^ *(thread .*)', report)) == ['thread MainThread in main: jobs.join()', 'thread w in worker: jobs.get()']


async def consumer(jobs): await jobs.get()

async def starves():
    jobs = asyncio.Queue()
    await asyncio.gather(*[consumer(jobs) for _ in range(3)])

STARVED = ['task Task in starves: await asyncio.gather(*[consumer(jobs) for _ in range(3)])', 'task Task and 2 more in consumer: await jobs.get()']


def test_each_task_shows_where_it_waits():
    def main(): asyncio.run(starves())
    assert without_lines(Run(Owner(), .3)(starves).waits) == STARVED
    assert without_lines(Run(Owner(), .3)(main).waits) == ['thread MainThread in main: asyncio.run(starves())', *STARVED]


@pytest.mark.parametrize('warm', [True, False])
def test_an_executor_outlives_the_job_that_was_stopped(warm):
    with ThreadPoolExecutor(1) as pool:
        if warm: pool.submit(int).result()
        futures = []
        def main():
            futures.extend(pool.submit(spin) for _ in range(30))
            futures[0].result()
        assert tracetool(main, timeout=.2).timed_out
        assert pool.submit(int, '7').result(30) == 7 and all(isinstance(future.exception(), Stopped) for future in futures)


def test_a_thread_pool_that_the_run_made_goes_on_working():
    pools = []
    def main():
        pools.append(multiprocessing.pool.ThreadPool(1))
        pools[0].apply(spin)
    assert tracetool(main, timeout=.3).timed_out
    with pools[0] as pool: assert pool.apply_async(int, ['7']).get(30) == 7


@pytest.mark.parametrize('path', ['/plain', '/waiting'])
def test_a_handler_behind_a_test_client_is_stopped_and_the_client_goes_on(path):
    from starlette.applications import Starlette
    from starlette.responses import PlainTextResponse
    from starlette.routing import Route
    from starlette.testclient import TestClient
    def plain(request):
        while request.url.query: pass
        return PlainTextResponse('ok')
    async def waiting(request): return plain(request)
    with TestClient(Starlette(routes=[Route('/plain', plain), Route('/waiting', waiting)])) as client:
        client.get(path)
        traces = tracetool(client.get, [f'{path}?forever'], target_func=plain, timeout=.5)
        assert traces.timed_out and 'while request.url.query:' in str(traces[-1][1]['<stopped>'])
        assert client.get(path).text == 'ok'


def test_a_bystander_goes_on_even_in_the_target():
    done, ended = threading.Event(), []
    def poll():
        while not done.is_set(): time.sleep(.001)
        return 'in peace'
    thread = threading.Thread(target=lambda: ended.append(poll()))
    thread.start()
    try: assert tracetool(poll, timeout=.1).timed_out
    finally: done.set()
    thread.join()
    assert ended == ['in peace']


def test_a_thread_of_the_run_stops_when_its_wait_is_over():
    gate, went_on = threading.Lock(), []
    def late():
        gate.acquire()
        for _ in range(3): pass
        went_on.append(True)
    thread = threading.Thread(target=late)
    def main(): thread.start(); sleeps()
    with gate: assert tracetool(main, timeout=.2).timed_out
    thread.join()
    assert not went_on


@pytest.mark.parametrize('function', [starves, blocks_its_loop, ignores_cancellation])
def test_the_hosts_tasks_go_on(function):
    async def heartbeat():
        while True: await asyncio.sleep(.001)
    async def host():
        beating = asyncio.create_task(heartbeat())
        run = Run(Owner(), .2)(function)
        await asyncio.sleep(.05)
        assert run.stop is not None and asyncio.all_tasks() == {beating, asyncio.current_task()}
        assert without_lines(run.waits) == (STARVED if function is starves else [])
    asyncio.run(host())


def test_a_cancelled_coroutine_can_clean_up():
    closed = []
    async def close():
        await asyncio.sleep(0)
        closed.append(True)
    async def main():
        try: await asyncio.sleep(1000)
        finally: await close()
    assert tracetool(main, timeout=.1).timed_out and closed


def test_a_coroutine_that_waits_for_a_blocked_thread():
    gate = threading.Event()
    async def main(): await asyncio.to_thread(gate.wait)
    try: assert tracetool(main, timeout=.2).timed_out
    finally: gate.set()
