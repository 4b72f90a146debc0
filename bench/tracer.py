"The tracer beside line_profiler, an empty LINE callback, PySnooper, snoop and tracefunc: tracer.py [SCALE]"
import io
import platform
import sys
import tempfile
import tracemalloc
from pathlib import Path
from statistics import geometric_mean

import pysnooper
import snoop
import workloads
from line_profiler import LineProfiler
from timing import best, heading, module_from, ms, row
from tracefunc import tracefunc

from tracetools import trace_diff, trace_why, tracetool


def profiled(target, job):
    profiler = LineProfiler(target)
    with profiler: job()


def with_empty_callback(target, job):
    monitoring = sys.monitoring
    monitoring.use_tool_id(3, 'bench')
    monitoring.register_callback(3, monitoring.events.LINE, lambda code, line: None)
    monitoring.set_local_events(3, target.__code__, monitoring.events.LINE)
    job()
    monitoring.set_local_events(3, target.__code__, 0)
    monitoring.free_tool_id(3)


def compare(run, target, scale):
    def job(): run(scale)
    plain, ours, empty, after = best(job, lambda: str(tracetool(run, [scale], target_func=target, timeout=0)),
                                     lambda: with_empty_callback(target, job), job)
    profiler, = best(lambda: profiled(target, job))  # last, since it changes the function's code
    hits = sum(line.hits or 0 for line in tracetool(run, [scale], target_func=target, timeout=0).summary.functions[0].lines)
    row(run.__name__, f'{hits:,}', ms(plain), ours / plain, ours / profiler, ours / empty, after / plain)
    return ours / profiler, ours / empty


def long_runs(scale):
    heading(f'Long runs at scale {scale}', 'Workload', 'Hits', 'Untraced', '÷ untraced', '÷ line_profiler', '÷ empty LINE', 'Afterwards')
    with tempfile.TemporaryDirectory() as folder:
        long_function = module_from(Path(folder)/'long.py', workloads.long_function_source()).long_function
        ratios = [compare(run, target, scale) for run, target in [*workloads.LONG, (long_function, long_function)]]
    row('geometric mean', '', '', '', *map(geometric_mean, zip(*ratios)), '')
    compare(workloads.numpy_and_pandas, workloads.numpy_and_pandas, scale)


def demo(n, m='x'):
    total = 0
    for i in range(n): total += i
    return m*total


def count(n):
    total = 0
    for i in range(n):
        total += i
    return total


def peek(xs):
    total = 0
    for i in range(2000): total += xs[i]
    return total


def outside(job): return job(.3)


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
    versus('1,000 iterations ÷ snoop', thousand, lambda: snoop.Config(out=io.StringIO()).snoop(count)(1000))
    versus('1,000 iterations ÷ tracefunc', thousand, lambda: tracefunc(count, 1000), 1)
    for job in (workloads.loop, workloads.recursion, workloads.exceptions):
        versus(f'outside the target, {job.__name__} ÷ untraced', lambda j=job: tracetool(outside, [j]), lambda j=job: outside(j), 15)
    huge, small = list(range(10_000_000)), list(range(2000))
    versus('10 million items in scope ÷ 2,000', lambda: tracetool(peek, [huge]), lambda: tracetool(peek, [small]), 15)
    versus('`when` on a million hits ÷ untraced', lambda: tracetool(count, [500_000], when='i == 400_000'), lambda: count(500_000), 2)
    for n in (20_000, 500_000):
        versus(f'`trace_why`, {2 * n:,} hits ÷ untraced', lambda n=n: trace_why(f'count({n})', timeout=0), lambda n=n: count(n), 2)
    versus('`trace_diff`, 40,000 hits each ÷ untraced', lambda: trace_diff('count(20_000)', 'count(20_001)'), lambda: count(40_001), 2)
    few, many = (peak_memory(lambda n=n: tracetool(count, [n], timeout=0)) for n in (10_000, 1_000_000))
    row('peak memory, 2 million hits ÷ 20,000', f'{many // 1024} KB', f'{few // 1024} KB', many / few)


if __name__ == '__main__':
    print(f'# Python {platform.python_version()} on {platform.machine()}')
    if len(sys.argv) < 2: small_runs()
    long_runs(float(sys.argv[1]) if len(sys.argv) > 1 else 1)
