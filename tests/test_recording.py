"One recording holds the whole run, and can be saved."
import gzip
import json
import math
import multiprocessing
import pickle
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from compare import all_hits, hits, load
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import tracetools
from tracetools import fmt_trace, trace_code, trace_diff, trace_why, tracetool, tracing
from tracetools.recording.files import dumps, loads
from tracetools.values.snapshots import Value

STORED = Path(__file__).parent/'stored'


def revenue(rows):
    total = 0
    for qty, price in rows:
        if price > 99: continue
        total += qty * price
    return total


def fit(n, unstable_from):
    w = 0.0
    for step in range(n):
        rate = 0.1 if step < unstable_from else 30.
        w -= rate * (w - 0.4) + 0.001
    return 0


def column(traces, text, name):
    statement, = (s for s in traces.recording.statements if s.text.startswith(text))
    return statement, statement.variable(name)


@pytest.mark.parametrize('size, at', [(5000, 3000), (80_000, 79_000)])
def test_a_bad_row_anywhere_in_the_first_steps(size, at):
    rows = [(2, -2500.0 if i == at else 2.5) for i in range(size)]
    assert f'price: 2.5 ({at} times), -2500.0, 2.5 ({size - at - 1} times)' in str(tracetool(revenue, [rows]))


def test_every_one_of_the_first_steps_has_its_scalars():
    traces = tracetool(revenue, [[(i, 1.5) for i in range(200_000)]], timeout=0)
    recording, (statement, qty) = traces.recording, column(traces, 'total +=', 'qty')
    steps = sorted(number for statement in recording.statements for number in statement.steps)
    assert recording.n_whole >= 250_000 and steps == list(range(1, recording.n_steps + 1))
    assert qty.values[:83_000] == list(range(83_000))
    assert [statement.hit_number(at) - 1 for at in range(len(qty.values))] == qty.values  # samples know their place


def test_a_fit_that_diverges_late_names_the_step_and_the_one_before():
    w, values = 0.0, []
    for step in range(5000): values.append(w := w - ((0.1 if step < 3000 else 30.) * (w - 0.4) + 0.001))
    first = next(n for n, w in enumerate(values) if math.isinf(w))
    text = str(tracetool(fit, [5000, 3000]))
    assert f'First inf at step {3 * first + 4}' in text and f'at hit {first + 1}; the hit before, {values[first - 1]}' in text
    assert f'First NaN at step {3 * first + 7}' in text


def test_a_nan_between_samples_is_placed_between_two_hits():
    text = str(tracetool(fit, [4_000_000, 1_000_000], timeout=0))
    before, after = map(int, re.search(r'First NaN.*\n.*between hits (\d+), when it was .*, and (\d+)', text).groups())
    assert before < 1_000_300 and after > 1_000_000


def test_samples_reach_the_end_and_the_last_value_is_shown():
    def count(n):
        total, seen = 0, []
        for i in range(n):
            total += i
            seen.append(i)
        total = seen = None
    traces = tracetool(count, [3_000_000], timeout=0)
    statement, _ = column(traces, 'total +=', 'total')
    assert statement.hit_number(len(statement.steps) - 1) > 1_500_000 and len(statement.steps) < 500_000
    assert str(sum(range(3_000_000))) in str(traces) and '2999999] (len 3000000)' in str(traces)


def test_a_recursion_with_no_loop_is_sampled_too():
    def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
    recording = tracetool(fib, [30], timeout=0).recording
    assert recording.functions[0].n_calls == 2_692_537 and recording.n_steps > recording.n_whole + 1000


def test_a_short_loop_has_its_values_at_every_hit():
    def fill(state):
        for i in range(150):
            state['history'] = [i] * 100
    _, state = column(tracetool(fill, [{}]), "state['history'] =", 'state')
    assert [value.items[0].items[0] for value in state.values] == list(range(150))


def test_globals_and_cells_that_change_elsewhere_are_not_promised():
    space = load('level = 0\ndef bump():\n    global level\n    level += 1\ndef f():\n    cell = 0\n    def add():\n        nonlocal cell\n'
                 '        cell += 1\n    for i in range(3):\n        seen = level + cell\n        if i == 1: bump(), add()')
    found = tracetool(space['f'])[0][1]['seen = level + cell'][1]
    assert found['level'] == found['cell'] == [('int', '0'), ('int', '0'), ('int', '1')]


def test_objects_between_two_nones_are_no_run_of_nones():
    def walk(items):
        for item in items: pass  # noqa: B007
    _, item = column(traces := tracetool(walk, [[None if n % 1000 == 0 else [n] * 500 for n in range(20_001)]]), 'for item', 'item')
    assert not re.search(r'None [×~]\d', str(traces)) and item.values.count(None) == 22


def test_text_that_looks_like_a_report_is_only_text():
    def label(n): return ('BAD' if n == 20 else 'ok') + '(x) → y'
    assert "call 21 (n=20) → 'BAD(x) → y'" in str(tracetool(lambda: list(map(label, range(30))), target_func=label))


def reachable(root):
    seen, todo = {}, [root]
    for thing in todo:
        if id(thing) in seen: continue
        seen[id(thing)] = thing
        if isinstance(thing, dict): todo += [*thing, *thing.values()]
        elif isinstance(thing, list | tuple): todo += thing
        else: todo += [getattr(thing, name) for name in getattr(type(thing), '__slots__', None) or getattr(thing, '__dict__', ())]
    return seen.values()


def test_a_recording_holds_nothing_live():
    class Cart:
        def total(self, lock):
            with lock: return 1 / 0
    recording = tracetool(Cart().total, [threading.Lock()]).recording
    modules = {type(thing).__module__ for thing in reachable(recording)}
    assert modules <= {'builtins', 'tracetools.recording.types', 'tracetools.values.snapshots', 'tracetools.values.objects'}
    assert any(type(thing) is Value for thing in reachable(recording))


@pytest.mark.parametrize('source', ['while n: n = 1', 'while True: n = 1', 'while spin(): pass'])
def test_a_stopped_loop_never_ended(source):
    traces = tracetool(load(f'def spin():\n    while 1: pass\ndef f(n):\n    {source}')['f'], [1], timeout=.1)
    assert traces.timed_out and traces.recording.statements[0].ways['false'] == 0 and 'false 0' in str(traces)


def test_a_stopped_for_had_more_items():
    assert 'no more items' not in trace_why('import itertools\nfor n in itertools.count(): last = n', timeout=.2)


def test_a_timeout_that_tracing_used_up_says_so():
    def wait(): time.sleep(5)
    slow_test = tracetool(revenue, [[(1, 2.)] * 10**6], when='sum(range(2000)) < 0', timeout=.3)
    assert 'Tracing took much of that time' in str(slow_test) and 'Tracing took' not in str(tracetool(wait, timeout=.2))


def square(n):
    result = n * n
    return result


def test_a_pool_that_was_already_there():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        found = [tracetool(lambda: list(pool.map(square, range(5))), target_func=square) for _ in range(2)]
    assert [traces.n_calls for traces in found] == [5, 5] and 'never ran' not in str(found[1])


def test_work_in_other_processes_is_not_said_never_to_have_run():
    def run():
        def in_child():
            square(3)
        process = multiprocessing.get_context('fork').Process(target=in_child)
        process.start(), process.join()
    traces = tracetool(run, timeout=0)
    for text in (str(traces), fmt_trace(traces)): assert 'Other processes ran' in text and 'not seen to run' in text and 'never ran' not in text


@pytest.mark.parametrize('patch', ['', 'from gevent import monkey; monkey.patch_all()'])
def test_greenlets_keep_their_own_calls(python, patch):
    pytest.importorskip('gevent')
    done = python(script=f'''
        {patch}
        import gevent, tracetools
        def work(n):
            total = 0
            for i in range(n):
                gevent.sleep(0)
                total += n
            return total
        def run(): return [job.get() for job in [gevent.spawn(work, n) for n in range(1, 16)]]
        traces = tracetools.tracetool(run, target_func=work)
        calls = [(call.arguments['n'] ** 2, call.result) for call in traces.summary.functions[0].calls]
        print(all(a == b for a, b in calls), len(calls), [trace['total += n'][0] for _, trace in traces][-1], traces.recording.statements[3].hits)
        import greenlet; print(greenlet.gettrace())''')
    assert done.stdout == 'True 15 10 120\nNone\n', done.stderr


def test_a_property_is_traced_with_its_setter():
    class Box:
        @property
        def size(self): return self._size
        @size.setter
        def size(self, value): self._size = value
    assert hits(tracetool(lambda: setattr(Box(), 'size', 3), target_func=Box.size)) == {'self._size = value': 1}


SHOP = 'def rate(n):\n    return n // 10\nclass Cart:\n    def total(self, n):\n        return n - rate(n)\ndef run(): return Cart().total(50)\n'


@pytest.mark.parametrize('target, names', [
    ('{0}.rate', ['rate']), ('total', ['Cart.total']), ('Cart.total', ['Cart.total']), ('{0}', ['run', 'Cart.total', 'rate']),
    ('{0}.py', ['run', 'Cart.total', 'rate']), ('{0}.py:5', ['Cart.total']), ('{1}:2', ['rate']), ('{0}.rate, total', ['Cart.total', 'rate'])])
def test_one_grammar_for_targets(module, target, names):
    shop = module(SHOP)
    target = target.format(shop.__name__, shop.__file__)
    with tracing(target) as block: shop.run()
    found = [block, tracetool(shop.run, target_func=target.split(', ')), trace_code('shop.run()', target).traces]
    assert [[function.name for function in traces.recording.functions] for traces in found] == [names] * 3
    everything = trace_code('shop.run()').traces
    assert re.findall(r'(?m)^(\S+)  sample', everything.show(target_func=target.replace(shop.__file__, f'{shop.__name__}.py'))) == names


def test_tracing_needs_no_target(module):
    shop = module(SHOP)
    with tracing() as traces: shop.run(), json.dumps([1])
    assert [function.name for function in traces.recording.functions] == ['run', 'Cart.total', 'rate']


def test_fmt_trace_takes_every_result():
    assert '| Source | Hits | Variables |' in fmt_trace(trace_code('a = 2\na * 3'))
    assert 'a = 2' in fmt_trace(trace_why('a = 2\na * 3')) and 'B → 2' in fmt_trace(trace_diff('1', '2'))


VIEWS = ['statements', 'steps', 'calls', 'value', 'why']


def test_a_saved_recording_opens_without_its_source(module, tmp_path, python):
    shop = module(SHOP + 'def pay(password):\n    total = run()\n    return {"due": [total, 1e999, b"\\xff", "\\ud800"]}[password]')
    traces = tracetool(shop.pay, ['correct horse'], target_func=shop)
    traces.save(path := tmp_path/'run.trace')
    Path(shop.__file__).unlink()
    loaded = tracetools.load(path)
    assert (list(loaded), loaded.n_calls, type(loaded.exc)) == (list(traces), 4, RuntimeError)
    assert [loaded.show(view) for view in VIEWS] == [traces.show(view) for view in VIEWS] and fmt_trace(loaded) == fmt_trace(traces)
    assert b'horse' not in gzip.decompress(path.read_bytes())
    assert 'return n // 10' in python('-c', 'import tracetools; print(tracetools.trace_show("why", name="total", run="run.trace"))').stdout


def test_the_first_format_still_opens():
    traces = tracetools.load(STORED/'format-1.trace')
    assert (traces.n_calls, hits(traces)['each = total // n']) == (1, 3) and 'n: 2, 5, 0' in str(traces)
    assert 'for n in people:' in traces.show('why') and traces.steps()[1]['each'] == 5


def test_a_pickle_names_nothing_internal():
    names = set(re.findall(rb'tracetools[.\w]*', pickle.dumps(tracetool(square, [3]), 0)))
    assert names == {b'tracetools.traces'}


@pytest.mark.parametrize('damage, words', [
    (lambda data: data[:len(data) // 2], 'damaged'), (lambda data: b'', 'not a saved'), (lambda data: pickle.dumps([1]), 'not a saved'),
    (lambda data: gzip.compress(b'[]'), 'damaged'), (lambda data: gzip.compress(gzip.decompress(data).replace(b'"version":2', b'"version":3')), 'newer')])
def test_a_damaged_or_newer_file_is_refused(tmp_path, damage, words):
    (path := tmp_path/'run.trace').write_bytes(damage(dumps(tracetool(square, [3]).recording)))
    with pytest.raises(ValueError, match=f'run.trace .*{words}'): tracetools.load(path)


def places_in(data, path=()):
    yield path
    for key, item in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from places_in(item, (*path, key))


@seed(1)
@settings(max_examples=400, deadline=None, database=None)
@given(st.data())
def test_any_damage_is_a_value_error_or_none(data):
    document = part = json.loads(gzip.decompress((STORED/'format-1.trace').read_bytes()))
    *way, key = data.draw(st.sampled_from(list(places_in(document))[1:]))
    for step in way: part = part[step]
    part[key] = data.draw(st.sampled_from([None, -1, 99, 'x', [], {}, [[]], True]))
    try: recording = loads(gzip.compress(json.dumps(document).encode()))
    except ValueError: return
    traces = tracetools.Traces().fill(recording)
    assert str(traces) and fmt_trace(traces) and all_hits(traces) is not None


def test_only_what_recorded_code_called_is_named():
    def target(): return json.dumps(1)
    text = str(tracetool(lambda: (re.escape('a'), target()), target_func=[target, 'other.py']))
    assert text.endswith('can be a target: json.dumps')
