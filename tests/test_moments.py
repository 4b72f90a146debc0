"The same run gives the same recording, and it holds the moment that matters."
import re
import time

import numpy as np
import pytest

from tracetools import trace_why, tracetool
from tracetools.values.snapshots import Unread


def column(traces, start, name):
    statement = next(statement for statement in traces.recording.statements if statement.text.startswith(start))
    return next(variable.values for variable in statement.variables if variable.name == name)


PROGRAM = '''
    import gc, sys, threading
    from tracetools import fmt_trace, trace_why, tracetool

    def count_words(words):
        counts = {}
        for word in words:
            counts[word] = counts.get(word, 0) + 1
        return counts

    def windows(n):
        rows = []
        for i in range(n):
            row = {'at': i, 'near': [i - 1, i + 1], 'label': None if i == 70_000 else str(i)}
            rows.append(row)
        return len(rows)

    def spin():
        while True: [[] for _ in range(1000)]

    load = sys.argv[1]
    if load == 'no collector': gc.disable()
    if load == 'slow': threading.Thread(target=spin, daemon=True).start()
    sys.setswitchinterval(.0005)
    words = [f'w{n * n % 61}' for n in range(200)]
    for traces in tracetool(count_words, [words], timeout=0), tracetool(windows, [100_000], timeout=0):
        print(traces, fmt_trace(traces), traces.show('steps'), traces.show('why'), list(traces), sep='\\n')
    print(trace_why('n = len(count_words(words))', target_func=count_words, timeout=0))
'''


def test_reports_repeat_across_processes_and_under_load(python, monkeypatch):
    reports = []
    for seed, load in enumerate(['quiet', 'slow', 'no collector']):
        monkeypatch.setenv('PYTHONHASHSEED', str(seed))
        done = python('main.py', load, script=PROGRAM)
        assert done.returncode == 0, done.stderr
        reports.append(done.stdout)
    assert reports[0] == reports[1] == reports[2]
    assert 'not read' in reports[0]  # so the budget was reached


def test_a_short_run_keeps_every_small_value():
    def count_words(words):
        counts = {}
        for word in words:
            counts[word] = counts.get(word, 0) + 1
    traces = tracetool(count_words, [[f'w{n * n % 211}' for n in range(200)]])
    assert [sum(counts.items) for counts in column(traces, 'counts[word] =', 'counts')] == list(range(1, 201))


def test_the_one_row_with_a_none():
    def total(rows):
        amount = 0
        for row in rows:
            amount += (row['qty'] or 0) * row['price']
    traces = tracetool(total, [[{'qty': None if n == 700 else n % 5 + 1, 'price': 2} for n in range(1000)]])
    assert "{'qty': None, 'price': 2}" in str(traces)


class Images:
    def __init__(self, n, odd): self.samples = [np.full((3, 65 if i == odd else 64, 64), i, np.float32) for i in range(n)]

    def __getitem__(self, i):
        image = self.samples[i]
        return image


@pytest.mark.parametrize('n, odd', [(144, 100), (3000, 2500)])
def test_the_one_sample_of_another_shape(n, odd):
    def load(images):
        for i in range(n): images[i]
    assert f'array((3, 65, 64) float32, all {odd})' in str(tracetool(load, [Images(n, odd)], target_func=Images.__getitem__))


def flat(batches):
    for xb in batches:
        loss = np.log(xb).mean()
    return loss


def nested(batches):
    for epoch in range(70):
        for xb in batches[50 * epoch:50 * epoch + 50]:
            loss = np.log(xb).mean()
    return loss


@pytest.mark.filterwarnings('ignore:invalid value')
@pytest.mark.parametrize('train', [flat, nested])
def test_the_first_nan_is_shown_with_the_batch_that_made_it(train):
    batches = np.random.default_rng(0).uniform(1, 2, (3500, 32))
    batches[3000, 5] = -1
    traces = tracetool(train, [batches])
    assert re.search(r'loss: nan at hit 3001;.*\n +from xb: array\(\(32,\) float64, -1 to ', str(traces))
    marked = [row for row in re.findall(r'<tr.*?</tr>', traces._repr_html_()) if '<mark>' in row]
    assert marked and all('float64, -1 to ' in row for row in marked)


def test_type_and_size_are_known_at_every_step():
    def grow(n):
        rows = []
        for i in range(n):
            rows.append([i])
            block = np.zeros((i % 2 + 1, 300), 'int8')
        return block
    traces = tracetool(grow, [30_000], timeout=0)
    rows, blocks = column(traces, 'rows.append', 'rows'), column(traces, 'block =', 'block')
    assert Unread in map(type, rows) and Unread in map(type, blocks)
    assert [value.size for value in rows] == list(range(1, 30_001))
    assert {value.layout for value in blocks if type(value) is Unread} == {((1, 300), 'int8'), ((2, 300), 'int8')}


def test_a_call_that_when_picks_brings_the_calls_that_it_makes():
    def tax(amount): return amount // 10
    def price(order):
        net = order * 100
        return net + tax(net)
    def run(): return [price(order) for order in range(5000)]
    traces = tracetool(run, target_func=[price, tax], when='order == 4321')
    assert column(traces, 'return amount', 'amount') == [432100]
    assert [function.n_calls for function in traces.recording.functions] == [5000, 5000]
    assert '(amount=432100) → 43210' in traces.show('calls')


def test_the_timeout_covers_the_search_for_causes(monkeypatch):
    def count(n):
        total = 0
        for i in range(n):
            total += i
        return total
    assert 'At least' not in trace_why('count(50)', target_func=count)
    monkeypatch.setattr('tracetools.explain.search.now', lambda: time.perf_counter() + 100)  # as if the search had been slow
    answer = trace_why('count(50)', target_func=count)
    assert 'At least' in answer and 'timeout' in answer
    assert 'At least' not in trace_why('count(50)', target_func=count, timeout=0)


def test_a_wide_run_keeps_every_count_and_step(module):
    functions = ''.join(f'def f{i}(x):\n    return x + {i}\n' for i in range(250))
    wide = module(functions + "def main():\n    for i in range(250):\n        for x in range(3): globals()[f'f{i}'](x)\n")
    traces = tracetool(wide.main, target_func=wide)
    first, last = traces.recording.functions[1], traces.recording.functions[-1]
    assert (first.n_calls, len(first.listed), last.n_calls, len(last.listed)) == (3, 3, 3, 1)
    assert last.statements[0].hits == 3 and column(traces, 'return x + 249', 'x') == [0, 1, 2]
    assert '(x=2) → 251' in traces.show(target_func='f249')
