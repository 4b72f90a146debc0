"The layers hold, and what users stored still opens."
import json
import pickle
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

from tracetools import fmt_trace, load

ROOT = Path(__file__).parents[1]
LAYERS = ['code', 'values', 'recording', 'tracer', 'run', 'explain', 'search', 'views', 'process', '', 'fronts']
ORDER = [f'{layer}.{path.stem[3:]}'.lstrip('.') for layer in LAYERS for path in sorted((ROOT/'nbs'/layer).glob('[0-9]*.ipynb'))]


def source(name): return (ROOT/'tracetools'/f"{name.replace('.', '/')}.py").read_text(encoding='utf-8')


def imports_of(name):
    package = f'tracetools.{name}'.rpartition('.')[0]
    found = re.findall(r'(?m)^ *from (\.[\w.]+|tracetools\.[\w.]+) import', source(name))
    return [resolve_name(imported, package).removeprefix('tracetools.') for imported in found]


def test_imports_point_upward():
    imports = [(name, imported) for name in ORDER for imported in imports_of(name)]
    assert len(imports) > 100 and [pair for pair in imports if ORDER.index(pair[1]) >= ORDER.index(pair[0])] == []


def test_only_the_monitor_calls_sys_monitoring():
    assert [name for name in ORDER if re.search(r'(?<!`)sys\.monitoring\b(?! tool)', source(name))] == ['tracer.monitor']


def test_the_child_loads_only_the_quick_parts_of_the_standard_library(python):
    done = python('-S', '-c', f'import sys; sys.path[0] = {str(ROOT)!r}; import tracetools.process.child, tracetools.process.census\n'
                  'loaded = {name.partition(".")[0] for name in sys.modules}\n'
                  'print(sorted(loaded - sys.stdlib_module_names | loaded & {"typing", "re", "ast", "json", "inspect", "threading"}))')
    assert done.stdout == "['__main__', 'tracetools']\n"


def test_traces_that_were_pickled_by_0_1_0_still_open():
    traces = pickle.loads((ROOT/'tests/stored/traces-0.1.0.pickle').read_bytes())
    assert (traces.n_calls, type(traces.exc), traces[0][1]['total += 6 // x'][0]) == (2, ZeroDivisionError, 2)
    assert 'total: 6, 9' in str(traces) and '`total: 6 → 9`' in fmt_trace(traces)


@pytest.mark.parametrize('name, n_calls, facts', [
    ('failure', 1, ['raised ZeroDivisionError', 'n=0', 'each: 5']), ('timeout', 1, ['timed out', 'n: 2']),
    ('calls', 465, ['465 calls', '(n=12) → 144']), ('when', 1, ['n: 9232', 'n % 10: 2', 'done', 'held at'])])
def test_what_was_stored_before_the_recording_opens_whole(name, n_calls, facts):
    traces = pickle.loads((ROOT/f'tests/stored/{name}-f0442df.pickle').read_bytes())
    plain = json.loads((ROOT/f'tests/stored/{name}-f0442df.json').read_text())
    assert json.loads(json.dumps(traces)) == plain and '| Source | Hits | Variables |' in fmt_trace(plain)
    assert (traces.n_calls, traces.timed_out, traces.exc is not None) == (n_calls, name == 'timeout', name == 'failure')
    for copy in (traces, pickle.loads(pickle.dumps(traces))):
        assert [fact for fact in facts if fact not in str(copy) or fact not in fmt_trace(copy)] == []


@pytest.mark.parametrize('name, facts', [
    ('frames', ['amount: int64 → float64', '-10 rows (40 → 30)', 'array((30,) float64, -0.6931 to 2.996']),
    ('failure', ['raised TypeError', "row={'qty': None, 'price': 7}", 'never ran']),
    ('threads', ['6 calls', 'call 6 (n=5) → 25']), ('unread', ['-2498, -2499', 'ends as [-2000, -2001'])])
def test_what_was_stored_by_0_2_0_opens_whole(name, facts):
    stem = ROOT/f'tests/stored/{name}-3e3df8b'
    pickled, saved = pickle.loads(stem.with_suffix('.pickle').read_bytes()), load(stem.with_suffix('.trace'))
    for traces in (pickled, saved, pickle.loads(pickle.dumps(saved))):
        # It marked a column as cut though all its values were shown.
        assert json.loads(json.dumps(traces)) == json.loads(stem.with_suffix('.json').read_text().replace(r"'shop' | \u2026", "'shop'"))
        assert [fact for fact in facts if fact not in str(traces)] == []
        assert all(traces.show(view) for view in ('steps', 'calls', 'why')) and traces._repr_html_()
