"Timeouts, interruptions, other tools and long use."
import asyncio
import json
import os
import threading

import pytest
from compare import all_hits, hits, load
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import tracetools.code.plan
import tracetools.code.source
from tracetools import trace_code, tracetool, tracing
from tracetools.process.events import read_events
from tracetools.tracer.ownership import Owner


def stubborn():
    while True:
        try:
            while True: pass
        except BaseException: pass


def tree(n): return 1 if n < 2 else tree(n - 1) + tree(n - 2)
def outside(): return tree(100)
async def sleeper(): await asyncio.sleep(1000)
def joins():
    (thread := threading.Thread(target=stubborn)).start()
    thread.join()


@pytest.mark.parametrize('function, options', [(stubborn, {}), (outside, {}), (sleeper, {}), (joins, {}),
                                               (outside, {'when': 'any(False for _ in iter(int, 1))'})])
def test_timeout_stops_everything(function, options):
    before = threading.active_count()
    traces = tracetool(function, timeout=.1, **options)
    assert traces.timed_out and traces.exc is None and '<stopped>' in traces[-1][1] and threading.active_count() == before
    assert tracetool(tree, [5]).n_calls == 15


def test_plans_are_not_kept_without_limit(monkeypatch):
    monkeypatch.setattr(tracetools.code.plan, 'MAX_PLANS', 5)
    space = load(''.join(f'def f{n}(): return sum(x for x in range({n}))\n' for n in range(20)) + 'def run(): return f3() + f19() + f3()')
    with tracing(space['f3']) as first:
        for n in range(1, 20): assert all_hits(tracetool(space[f'f{n}'])) == [(n + 1, 1), (n + 1, n)]
        space['run']()
    assert len(tracetools.code.plan._plans) <= 5 and all_hits(first) == [(4, 3), (4, 9)]


def test_timeout_lets_clean_up_run():
    lock = threading.Lock()
    def f():
        with lock:
            for _ in iter(int, 1): pass
    assert tracetool(f, timeout=.05).timed_out and not lock.locked()


def test_timeout_under_a_running_loop():
    async def host(): return tracetool(sleeper, timeout=.1), trace_code('await sleeper()', timeout=.1)
    traces, report = asyncio.run(host())
    assert traces.timed_out and 'await asyncio.sleep(1000)' in str(traces).split('\n')[1] and 'timed out' in report


SUBJECT = '''
from tracetools import tracetool
def count(n):
    t = 0
    for i in range(n):
        if i % 2: t += i
    return t
def check(): return [hits for hits, _ in tracetool(count, [5000])[0][1].values()]
'''
COUNTS = '[1, 5001, 5000, 2500, 1]'


@pytest.mark.parametrize('core', ['ctrace', 'pytrace', 'sysmon'])
def test_under_coverage(python, tmp_path, core):
    done = python('-m', 'coverage', 'run', '--include=main.py', 'main.py', script=SUBJECT + 'print(check())', env=os.environ | {'COVERAGE_CORE': core})
    assert done.stdout.strip() == COUNTS, done.stderr
    assert python('-m', 'coverage', 'report', '--format=total').stdout == '100\n'


@pytest.mark.parametrize('script, typed, shown', [
    ('breakpoint()\npass', 'p check()\nc\n', COUNTS),
    ('breakpoint()\nprint(check())', 'b count\nc\nn\nn\ncl 1\nc\n', COUNTS),
    ('def paused(n):\n    breakpoint()\n    for i in range(n):\n        i += 1\n'
     'print([(key, hits) for key, (hits, _) in tracetool(paused, [3], timeout=0)[0][1].items()])',
     'n\nn\nc\n', "[('breakpoint()', 1), ('for i in range(n):', 4), ('i += 1', 3)]")])
def test_under_pdb(python, script, typed, shown):
    done = python(script=SUBJECT + script, input=typed)
    assert shown in done.stdout and not done.stderr, done.stdout + done.stderr


def test_interrupts_at_random_moments(python):
    done = python(script=SUBJECT + '''
import random, signal, sys
def busy(n):
    signal.setitimer(signal.ITIMER_REAL, rng.uniform(.00001, .004), 3)  # again, if a finalizer swallows the first
    while True:
        try: x = [count(k) for k in range(n)] + list(i for i in range(n)); {}[0]
        except KeyError: pass
rng = random.Random(0)
signal.signal(signal.SIGALRM, signal.default_int_handler)
for n in range(300):
    traces = tracetool(busy, [n % 9], target_func=rng.choice([busy, count]))
    signal.setitimer(signal.ITIMER_REAL, 0)
    assert isinstance(traces.exc, KeyboardInterrupt) and '<stopped>' in traces[-1][1] and str(traces)
    assert 'tracetools' not in map(sys.monitoring.get_tool, range(6))
    if n % 30 == 0: print(check())''')
    assert done.stdout == f'{COUNTS}\n' * 10, done.stderr


def test_an_alarm_reaches_the_program_wherever_it_rings(python):
    done = python(script='''
import functools, random, signal
from tracetools import trace_why, tracetool
class Point:
    def __init__(self, x): self.x, self.near = x, [x, str(x) * 30]
class Tag:
    def __init__(self, n): self.n = n
    def __repr__(self): return f'<Tag {self.n}>'
class Bell:
    def __call__(self, kind, *_): raise kind
def patient(kind):
    signal.signal(signal.SIGALRM, functools.partial(rng.choice([Bell(), Bell().__call__]), kind))
    try:
        signal.setitimer(signal.ITIMER_REAL, rng.uniform(.001, .01))
        for n in range(10**9): point, tag = Point(n), Tag(n)
    except kind: return 'rang'
rng = random.Random(0)
for kind in [TimeoutError, RuntimeError] * 10:
    assert tracetool(patient, [kind]).result == tracetool(patient, [kind], when='len(point.near) > 2').result == 'rang'
    assert trace_why('patient(kind)').startswith("patient(kind) → 'rang'")
print('all rang')''')
    assert done.stdout == 'all rang\n', done.stderr


def test_ten_thousand_traces_leave_nothing(python):
    done = python(script=SUBJECT + '''
import gc, os, sys, time
from tracetools import trace_code
def footprint(rounds):
    for n in rounds:
        tracetool(count, [3])
        if n % 2 == 0: trace_code(f'count({n % 7}) + {n}')
    time.sleep(.2); gc.collect()
    return sys.getallocatedblocks(), len(sys._current_frames()), len(os.listdir('/dev/fd'))
before, after = footprint(range(3000)), footprint(range(3000, 7000))  # the first fills the caches
print(after[0] - before[0] < 5000, after[1:] == before[1:], before, after)''')
    assert done.stdout.startswith('True True'), done.stdout + done.stderr


def test_all_tool_ids_taken(python):
    done = python(script=SUBJECT + 'import sys\nfor n in range(6): sys.monitoring.use_tool_id(n, "x")\ncheck()')
    assert 'all six sys.monitoring tool ids are in use' in done.stderr


def test_the_program_sees_its_own_streams_and_threads():
    import sys
    def f(): return sys.stdout, threading.enumerate(), sys.getrecursionlimit(), sys.gettrace()
    assert tracetool(f).result == f() and hits(tracetool(f))


scalars = st.one_of(st.none(), st.booleans(), st.integers(-1, 4), st.text(max_size=3), st.sampled_from(['line', 'return', 'max_events']))
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2))
sound = st.sampled_from([[1, 1, 1, 'call', 'f', ['x'], [4]], [2, 1, 1, 'line', 'f', ['x'], ['a']]])
damaged = st.builds(lambda record, changes: list((dict(enumerate(record)) | changes).values()), sound, st.dictionaries(st.integers(0, 6), values, max_size=2))
records = damaged | values | st.dictionaries(st.sampled_from(['stopped', 'secrets', 'hidden', 'data']), values)


@seed(1)
@settings(max_examples=1000, deadline=None, database=None)
@given(st.lists(st.binary(max_size=20) | records.map(lambda record: json.dumps(record).encode()) | st.just(b'[' * 100_000), max_size=5))
def test_event_reader_accepts_only_sound_records(lines):
    found = read_events(lines, tracetools.code.source.Source('a\nb\nc'), [], max_events=2)
    events, discarded = found['events'], found['discarded_events']
    assert [event['step'] for event in events] == list(range(1, len(events) + 1)) and len(events) <= 2 and discarded <= len(lines) - len(events)
    assert all(1 <= e['line'] <= 3 and type(e['func']) is str and all(type(v) is str for v in e['locals'].values()) for e in events)


OVERFLOW = """
held = []
def sink(n):
    with memoryview(b''):
        try:
            held.append(n)
            sink(n + 1)
        finally:
            held.pop()
def main():
    try: sink(0)
    except RecursionError: return len(held)
"""


@pytest.mark.parametrize('call', ['tracetool(main).result', 'tracetool(main, target_func=sink).result', 'trace_code("main()")[9:10]',
                                  'trace_why("main()")[9:10]', 'trace_execution(source + "print(main())")["stdout"]'])
def test_every_finally_runs_when_the_stack_overflows(python, call):
    done = python(script=f'{OVERFLOW}from tracetools import *\nsource = {OVERFLOW!r}\nprint({call})')
    assert done.stdout.strip() == '0', done.stderr


def test_counts_are_exact_when_the_stack_overflows(module):
    program = module(OVERFLOW)
    lines = tracetool(program.main, target_func=program.sink).summary.functions[0].tallies
    assert len({line.hits for line in lines}) == 1 and lines[0].hits > 500


def test_a_finalizer_that_closes_a_session_while_it_is_closing():
    class Interrupted(Owner):
        def wants(self, code):
            if self.closed: self.close()
            return super().wants(code)
    with Interrupted() as session: assert session.watched
    assert not session.watched


def test_nested_code_that_was_planned_from_an_earlier_parse():
    outer = load('def outer():\n    def inner(): return 1\n    return inner()')['outer']
    first = hits(tracetool(outer))
    tracetools.code.plan.forget_plan(outer.__code__)
    tracetools.code.source.parsed.cache_clear()
    assert hits(tracetool(outer)) == first and first['return 1'] == 1
