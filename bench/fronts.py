"Each tool through each front, on a small input and on one ten times the size; and `trace_execution` beside codecalc."
import asyncio
import contextlib
import io
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from codecalc.tracing import execute_trace
from IPython.core.interactiveshell import InteractiveShell
from mcp import ClientSession, StdioServerParameters, stdio_client
from timing import best, heading, module_from, ms, row

import tracetools as tt

SHOP = '''def revenue(rows):
    total = 0
    for r in rows:
        if r['qty'] > 0: total += r['price'] * r['qty']
    return total
def run(n): return revenue([{'qty': i % 3, 'price': 2.5} for i in range(n)])
'''
SIZES = 1000, 10_000
PROGRAMS = {'a tiny program': 'print(1)', '2,000 events': 't = 0\nfor i in range(1000):\n    t += i',
            'a list that grows to 900 items': 'xs = []\nfor i in range(900):\n    xs.append(i * 2)',
            'a loop beside a 100,000-item list': 'xs = list(range(100_000))\nt = 0\nfor i in range(500):\n    t += xs[i]',
            '3 million iterations': 't = 0\nfor i in range(3_000_000):\n    t += i\nprint(t)',
            '3 million iterations with an `if`': 't = 0\nfor i in range(3_000_000):\n    if i % 2:\n        t += i\nprint(t)',
            '1.3 million calls': 'def fib(n):\n    if n < 2:\n        return n\n    return fib(n - 1) + fib(n - 2)\nfib(29)'}


def python(*args, cwd=None): return subprocess.run([sys.executable, *args], cwd=cwd, capture_output=True, text=True).stdout


def seconds(setup, statement, cwd=None):
    "The best time of `statement` in five fresh processes."
    script = f'import time\n{setup}\nstart = time.perf_counter()\n{statement}\nprint(time.perf_counter() - start)'
    return min(float(python('-c', script, cwd=cwd)) for _ in range(5))


def versus_peers():
    heading('Beside peers', 'Case', 'Ours', 'Peer', 'Ratio')
    peer = seconds('', 'import tracefunc')
    for statement in ('import tracetools', 'from tracetools import tracetool, fmt_trace'):
        row(f'`{statement}` ÷ `import tracefunc`', ms(ours := seconds('', statement)), ms(peer), ours / peer)
    # codecalc starts whichever `python3` it finds first, and that must be the one that we start.
    os.environ['CODECALC_RUNTIME_PATH'] = os.pathsep.join([os.path.dirname(sys.executable), os.environ['PATH']])
    assert execute_trace('python3', 'import sys; print(sys.prefix)')['stdout'].strip() == sys.prefix
    for name, code in PROGRAMS.items():
        # A new text each time, so that our plan of it is not reused.
        ours, peer = best(lambda c=code: tt.trace_execution(f'{c}  # {time.time()}'), lambda c=code: execute_trace('python3', c),
                          rounds=2 if '100,000' in name else 15)
        row(f'`trace_execution`, {name} ÷ codecalc', ms(ours), ms(peer), ours / peer)


async def over_mcp(folder):
    server = StdioServerParameters(command=sys.executable, args=['-m', 'tracetools', 'mcp'], cwd=folder)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        async def timed(tool, **arguments):
            start = time.perf_counter()
            assert not (await session.call_tool(tool, arguments)).is_error
            return ms(time.perf_counter() - start)
        for tool in ('trace_code', 'trace_why'): row(f'MCP `{tool}`', *[await timed(tool, code=f'import shop; shop.run({n})') for n in SIZES])


def fronts(folder):
    heading('Fronts', 'Front', *(f'{n:,} rows' for n in SIZES))
    shell, shop = InteractiveShell.instance(), module_from(folder/'shop.py', SHOP)
    shell.user_ns['shop'] = shop
    shell.run_line_magic('load_ext', 'tracetools')
    traces = {n: tt.tracetool(shop.run, [n], target_func=shop.revenue) for n in SIZES}
    def magic(n):
        with contextlib.redirect_stdout(io.StringIO()): shell.run_cell_magic('trace', '', f'shop.run({n})')
    def pytest(n, *flags):
        (folder/'test_shop.py').write_text(f'import shop\ndef test(): assert shop.run({n}) == 0')
        python('-m', 'pytest', *flags, cwd=folder)
    first = 'tracetool("shop.run", [%d], target_func="shop.revenue")'
    row('first `tracetool` call', *(ms(seconds('import shop; from tracetools import tracetool', first % n, folder)) for n in SIZES))
    jobs = {'untraced': shop.run, 'warm `tracetool`': lambda n: tt.tracetool(shop.run, [n], target_func=shop.revenue),
            'text report': lambda n: str(traces[n]), '`fmt_trace`': lambda n: tt.fmt_trace(traces[n]),
            '`trace_code`': lambda n: tt.trace_code(f'shop.run({n})'), '`%%trace`': magic, '`trace_why`': lambda n: tt.trace_why(f'shop.run({n})'),
            '`trace_diff`': lambda n: tt.trace_diff(f'shop.run({n})', f'shop.run({n + 1})'),
            '`trace_execution`': lambda n: tt.trace_execution(f'{SHOP}run({n})'), '`run_snippet`': lambda n: asyncio.run(tt.run_snippet(f'{SHOP}run({n})')),
            '`inspect_function`, a line a row': lambda n: tt.inspect_function('x = 1\n' * n + SHOP, 'run'),
            '`diff_iterations`, a line a row': lambda n: tt.diff_iterations(*(''.join(f'x{i} = {i % 99 or k}\n' for i in range(n)) for k in (0, 1))),
            '`python -c`': lambda n: python('-c', f'import shop; shop.run({n})', cwd=folder),
            '`tracetools run -c`': lambda n: python('-m', 'tracetools', 'run', '-c', f'import shop; shop.run({n})', cwd=folder),
            '`pytest`, one failure': pytest, '`pytest --tracetools`': lambda n: pytest(n, '--tracetools')}
    for name, job in jobs.items(): row(name, *map(ms, best(*(lambda n=n, job=job: job(n) for n in SIZES))))
    asyncio.run(over_mcp(folder))


if __name__ == '__main__':
    print(f'# Python {platform.python_version()} on {platform.machine()}')
    versus_peers()
    with tempfile.TemporaryDirectory() as name: fronts(Path(name))
