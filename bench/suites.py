"""What `pytest --tracetools` costs on a suite that passes: `suites.py FOLDER...`

Each folder is an unpacked source distribution, such as Jinja's or toolz's. A time is the CPU time of the whole
process, and the least of several runs, taken in turn. pytest's cache is on, so the cost of keeping coverage counts.
"""
import argparse, os, resource, subprocess, sys
from pathlib import Path


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(folder, *options):
    "The CPU seconds of one run, and pytest's count of its tests."
    source = folder/'src' if (folder/'src').is_dir() else folder
    paths = os.pathsep.join(filter(None, [str(source), os.environ.get('PYTHONPATH')]))
    env = os.environ | {'PYTHONPATH': paths, 'PYTEST_DISABLE_PLUGIN_AUTOLOAD': '1'}
    command = [sys.executable, '-m', 'pytest', '-q', '-p', 'tracetools.fronts.pytest_plugin', '--continue-on-collection-errors']
    before = cpu_seconds()
    done = subprocess.run([*command, *options], cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode > 1: sys.exit(f'pytest could not run in {folder}:\n{done.stdout[-1000:]}{done.stderr}')
    return cpu_seconds() - before, done.stdout.splitlines()[-1].rpartition(' in ')[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('folders', nargs='+', type=Path)
    parser.add_argument('--runs', type=int, default=5)
    args = parser.parse_args()
    print('| Suite | Tests | pytest | `--tracetools` | Ratio |\n|---|---|--:|--:|--:|')
    for folder in map(Path.resolve, args.folders):
        run(folder, '--tracetools')  # compiles the sources
        pairs = [(run(folder), run(folder, '--tracetools')) for _ in range(args.runs)]
        (plain, counts), (traced, traced_counts) = map(min, zip(*pairs))
        if counts != traced_counts: sys.exit(f'{folder.name}: {counts} without the flag, but {traced_counts} with it')
        print(f'| {folder.name} | {counts} | {plain:.2f} s | {traced:.2f} s | {traced / plain:.2f} |')


if __name__ == '__main__': main()
