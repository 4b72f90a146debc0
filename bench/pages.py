"The size of the HTML view and the CPU time to make it, for a small run and for large ones."
import argparse
import gc
import tempfile
import time
from pathlib import Path
from runpy import run_path

from tracetools import tracetool
from tracetools.views.show import show_html
from tracetools.views.summary import Summary


def loop(n):
    total = 0
    for i in range(n):
        x = i * 0.37 % 11
        if x > 5: total += x
        else: total -= 1
    return total


def fib(n):
    if n < 2: return n
    return fib(n - 1) + fib(n - 2)


def usage():
    parser = argparse.ArgumentParser()
    for n in range(20): parser.add_argument(f'--option{n}', type=int, help='some words ' * 10)
    return parser.parse_args(['--option3', '4']), parser.format_help()


def many_functions(folder, n=400):
    path = Path(folder)/'many.py'
    body = '(rows):\n    kept = []\n    for row in rows:\n        if row["id"] % 2: kept.append(row)\n    return len(kept)\n'
    calls = ''.join(f'    f{i}(rows)\n' for i in range(n))
    path.write_text(''.join(f'def f{i}{body}' for i in range(n)) + f'def main(rows):\n{calls}')
    return tracetool(run_path(str(path))['main'], [[{'id': i, 'name': 'x' * 50} for i in range(30)]], target_func=str(path), timeout=0)


def seconds(summary):
    gc.collect()
    start = time.process_time()
    show_html(summary)
    return time.process_time() - start


def main():
    with tempfile.TemporaryDirectory() as folder:
        runs = {'fib(6)': lambda: tracetool(fib, [6]), 'a long loop': lambda: tracetool(loop, [100_000], timeout=0),
                'fib(25)': lambda: tracetool(fib, [25], timeout=0), '400 functions': lambda: many_functions(folder),
                'argparse': lambda: tracetool(usage, target_func=['argparse', 'textwrap'], timeout=0)}
        print('Best of 3. A notebook makes the text form first, whose summary the HTML shares.')
        print(f"{'run':14}{'steps':>8}{'functions':>11}{'KB':>6}{'alone, s':>10}{'after text, s':>15}")
        for name, run in runs.items():
            traces = run()
            recording = traces.recording
            alone = min(seconds(Summary(recording)) for _ in range(3))
            repr(traces)
            shared = min(seconds(traces.summary) for _ in range(3))
            size = len(show_html(traces.summary).encode()) / 1000
            print(f'{name:14}{recording.n_steps:8}{len(recording.functions):11}{size:6.0f}{alone:10.3f}{shared:15.3f}')


if __name__ == '__main__': main()
