"Timing and tables, shared by the benchmarks."
import gc
import importlib.util
import time


def best(*jobs, rounds=3):
    "The shortest time of each job, in seconds. The jobs take turns, so that noise falls on all alike."
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, found in zip(jobs, times):
            start = time.perf_counter()
            job()
            found.append(time.perf_counter() - start)
            if found[-1] > .1: gc.collect()  # so that no job pays for the garbage of a long one before it
    return [min(found) for found in times]


def heading(title, *columns):
    print(f'\n## {title}\n\n| ' + ' | '.join(columns) + ' |\n|:--' + '|--:' * (len(columns) - 1) + '|')


def row(*cells): print('| ' + ' | '.join(f'{cell:.2f}' if isinstance(cell, float) else str(cell) for cell in cells) + ' |', flush=True)


def ms(seconds): return f'{seconds * 1000:,.{2 if seconds < .01 else 0}f} ms'


def module_from(path, source):
    path.write_text(source)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module
