"The tracer beside line_profiler, an empty LINE callback, PySnooper, snoop and tracefunc: tracer.py [SCALE [GROUP...]]"
import io
import platform
import random
import sys
import tempfile
import tracemalloc
from pathlib import Path
from statistics import geometric_mean

import idioms
import library
import pysnooper
import snoop
import workloads
from line_profiler import LineProfiler
from timing import best, heading, module_from, ms, row
from tracefunc import tracefunc

from tracetools import trace_diff, trace_why, tracetool


def profiled(target, job):
    code = target.__code__
    with LineProfiler(target): job()
    target.__code__ = code  # the profiler may have put in a copy of its own


def with_empty_callback(target, job):
    monitoring = sys.monitoring
    monitoring.use_tool_id(3, 'bench')
    monitoring.register_callback(3, monitoring.events.LINE, lambda code, line: None)
    monitoring.set_local_events(3, target.__code__, monitoring.events.LINE)
    job()
    monitoring.set_local_events(3, target.__code__, 0)
    monitoring.free_tool_id(3)


def compare(run, target, scale, rounds):
    def job(): run(scale)
    hits = []
    def traced():
        traces = tracetool(run, [scale], target_func=target, timeout=0)
        hits.append(sum(statement.hits or 0 for statement in traces.recording.statements))
        return str(traces)
    plain, ours, after, profiler, empty = best(job, traced, job, lambda: profiled(target, job), lambda: with_empty_callback(target, job), rounds=rounds)
    row(run.__name__, f'{hits[0]:,}', ms(plain), ours / plain, ours / profiler, ours / empty, after / plain)
    return ours / profiler, ours / empty


def long_runs(scale, names):
    rounds = 3 if scale <= 1 else 1
    groups = {'idioms': idioms.IDIOMS, 'library': library.LIBRARY, 'long': workloads.LONG}
    for name, group in groups.items():
        if names and name not in names: continue
        heading(f'{name.title()} at scale {scale}', 'Workload', 'Hits', 'Untraced', '÷ untraced', '÷ line_profiler', '÷ empty LINE', 'Afterwards')
        ratios = [compare(run, target, scale, rounds) for run, target in group]
        row('geometric mean', '', '', '', *map(geometric_mean, zip(*ratios)), '')
    if names: return
    # These two stay out of the mean: the first is not a long run, and line events are so slow on the second that it would flatter us.
    compare(workloads.numpy_and_pandas, workloads.numpy_and_pandas, scale, rounds)
    with tempfile.TemporaryDirectory() as folder:
        long_function = module_from(Path(folder)/'long.py', workloads.long_function_source()).long_function
        if scale <= 1: compare(long_function, long_function, scale, 1)


def demo(n, m='x'):
    total = 0
    for i in range(n): total += i
    return m*total


def count(n):
    total = 0
    for i in range(n):
        total += i
    return total


def count_down(n):
    total = 0
    while n > 0:
        total += n
        n -= 1
    return total


def calls(n): return [count(0) for _ in range(n)]


def peek(xs):
    total = 0
    for i in range(2000): total += xs[i]
    return total


def move(bodies):
    for _ in range(3000):
        for body in bodies: body.x += body.speed


def outside(job): return job(1)


def guarded(job):
    try: return job(1)
    except OSError: return None


def peak_memory(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def small_runs():
    heading('Other costs', 'Case', 'Ours', 'Other', 'Ratio')
    def versus(name, ours, other, rounds=5):
        a, b = best(ours, other, rounds=rounds)
        row(name, ms(a), ms(b), a / b)
    versus('warm `demo(5)` ÷ tracefunc', lambda: tracetool(demo, [5]), lambda: tracefunc(demo, 5), 100)
    def thousand(): return str(tracetool(count, [1000]))
    versus('1,000 iterations ÷ PySnooper', thousand, lambda: pysnooper.snoop(io.StringIO())(count)(1000))
    versus('1,000 rounds of `while` ÷ PySnooper', lambda: str(tracetool(count_down, [1000])),
           lambda: pysnooper.snoop(io.StringIO())(count_down)(1000))
    versus('1,000 iterations ÷ snoop', thousand, lambda: snoop.Config(out=io.StringIO()).snoop(count)(1000))
    versus('1,000 iterations ÷ tracefunc', thousand, lambda: tracefunc(count, 1000), 1)
    for job in (workloads.loop, workloads.recursion, workloads.exceptions):
        versus(f'outside the target, {job.__name__} ÷ untraced', lambda j=job: tracetool(outside, [j]), lambda j=job: outside(j), 9)
    versus('outside a target that has a `try`, exceptions ÷ untraced', lambda: tracetool(guarded, [workloads.exceptions]),
           lambda: guarded(workloads.exceptions), 9)
    bodies, others = ([workloads.Body(random.Random(0)) for _ in range(100)] for _ in range(2))
    tracetool(move, [bodies])
    versus('after a trace, on the objects that it read ÷ on others', lambda: move(bodies), lambda: move(others), 9)
    huge, small = list(range(10_000_000)), list(range(2000))
    versus('10 million items in scope ÷ 2,000', lambda: tracetool(peek, [huge]), lambda: tracetool(peek, [small]), 15)
    versus('`when` on a million hits ÷ untraced', lambda: tracetool(count, [500_000], when='i == 400_000'), lambda: count(500_000), 2)
    versus('`when` on 200,000 calls ÷ untraced', lambda: tracetool(calls, [200_000], target_func=count, when='n > 1'), lambda: calls(200_000), 2)
    for n in (20_000, 500_000):
        versus(f'`trace_why`, {2 * n:,} hits ÷ untraced', lambda n=n: trace_why(f'count({n})', timeout=0), lambda n=n: count(n), 2)
    versus('`trace_diff`, 40,000 hits each ÷ untraced', lambda: trace_diff('count(20_000)', 'count(20_001)'), lambda: count(40_001), 2)
    few, many = (peak_memory(lambda n=n: tracetool(count, [n], timeout=0)) for n in (10_000, 1_000_000))
    row('peak memory, 2 million hits ÷ 20,000', f'{many // 1024} KB', f'{few // 1024} KB', many / few)
    row('peak memory, an endless loop for 10 s', f'{peak_memory(lambda: tracetool(count, [10**15])) // 1024} KB', '', '')


if __name__ == '__main__':
    print(f'# Python {platform.python_version()} on {platform.machine()}')
    scale, *names = sys.argv[1:] or ['']
    if not scale or 'small' in names: small_runs()
    long_runs(float(scale or 1), names)
