"Asking the recording: steps, calls, values, and the inside of an expression."
import re
import shlex
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from compare import load
from facts import page
from IPython.lib.pretty import pretty

from tracetools import trace_code, trace_show, tracetool
from tracetools.views.document import Row
from tracetools.views.sampling import RARE, pick, within


class Splitter:
    def __init__(self): self.level = 0
    def change(self, word):
        unified = word.upper()
        self.level += {'CASE': 1, 'END': -1}.get(unified, 0)
    def run(self, words):
        for word in words: self.change(word)


def split(text='case when case x end end'): return tracetool(Splitter().run, [text.split()], target_func=[Splitter.run, Splitter.change])


def rows(traces, view='steps', **options): return [list(cells.values()) for cells in page(traces, view, **options).cells]


def fib(n):
    if n < 2: return n
    return fib(n - 1) + fib(n - 2)


def test_steps_line_variables_up():
    assert split().show('steps', name='unified, self.level').split()[:5] == ['step', 'call', 'line', 'unified', 'self.level']
    assert rows(split(), name='unified, self.level') == [["'CASE'", '1'], ["'WHEN'", '1'], ["'CASE'", '2'], ["'X'", '2'], ["'END'", '1'], ["'END'", '0']]


def test_steps_are_in_order_of_time_across_functions():
    assert [row.labels[1] for row in page(split('a b'), 'steps').all(Row)] == ['run', 'change', 'run', 'change']


def test_many_steps_keep_the_ends_the_rare_row_and_a_way_to_the_rest():
    def total(prices):
        t = 0
        for price in prices: t += price
    traces = tracetool(total, [[-77 if n == 3000 else 2 for n in range(5000)]])
    shown = page(traces, 'steps', max_chars=600)
    assert '-77' in [cells.get('price') for cells in shown.cells] and len(shown.cells) + shown.gaps('row') == 5001
    step = re.search(r"trace_show\('steps', step=(\d+)\)", shown.text)[1]
    steps = [{row.labels[0] for row in each.all(Row)} for each in (shown, page(traces, 'steps', step=int(step), max_chars=600))]
    assert step in steps[1] - steps[0]


def test_the_values_of_a_row_held_at_one_moment():
    def merge(left, right):
        i = j = 0
        while i < len(left) and j < len(right):
            if left[i] <= right[j]: i += 1
            else: j += 1
    sides = {'left': [1, 4, 6, 9], 'right': [2, 3, 7]}
    traces = tracetool(merge, kwargs=sides)
    for name in None, 'i, j, left[i], right[j]':
        found = [cells for cells in page(traces, 'steps', name=name).cells if 'left[i]' in cells]
        assert [(int(cells['left[i]']), int(cells['right[j]'])) for cells in found] == [(1, 2), (4, 2), (4, 3), (4, 7), (6, 7), (9, 7)]
        assert all(sides[side][int(cells[index])] == int(cells[f'{side}[{index}]']) for cells in found for side, index in zip(sides, 'ij'))


def test_an_attribute_is_not_shown_beside_the_next_object():
    def walk(node):
        while node:
            if node.label: node = node.next
    chain = SimpleNamespace(label='a', next=SimpleNamespace(label='b', next=None))
    found = page(tracetool(walk, [chain]), 'steps', name='node, node.label').cells
    assert [cells['node'].partition(',')[0] for cells in found if cells.get('node.label') == "'b'"] == ["SimpleNamespace(label='b'"]


def test_a_row_of_a_sampled_run_has_one_round():
    def doubles(n):
        for i in range(n):
            twice = 2 * i
            if i % 40_001 == 7: twice = float(twice)
    found = page(tracetool(doubles, [200_000], timeout=0), 'steps', step=250_001, max_chars=200_000).cells
    pairs = [(int(cells['i']), float(cells['twice'].rpartition(' ')[2])) for cells in found if len(cells) == 2]
    assert pairs[-1][0] > 100_000 and all(twice == 2 * i for i, twice in pairs)


def test_steps_as_a_frame():
    def halve(x):
        for step in range(3): x = np.float64(x) / 2 + 0 * step
    frame = pd.DataFrame(tracetool(halve, [8]).steps()).dropna(subset='x')
    assert (frame.x.tolist(), frame.step.tolist(), frame.step_.tolist()) == ([4, 2, 1], [2, 4, 6], [0, 1, 2])


def test_when_after_the_run_counts_what_it_cannot_tell():
    traces = split()
    text = traces.show('steps', target_func='change', when='self.level == 2')
    assert text.startswith("when='self.level == 2' holds at 2 steps, and cannot be told at 6.")
    assert [step['call'] for step in traces.steps('change', when="word == 'end'")] == [5, 5, 6, 6]
    with pytest.raises(ValueError, match='self.level'): traces.show('steps', when='self.levl + levl > 1')


def test_a_few_hits_of_when_are_rows_in_the_report():
    def total(n):
        t = 0
        for i in range(n): t += i
    assert rows(tracetool(total, [9000], when='5000 <= i < 5002'), 'statements') == [['5000', '12502500'], ['5001', '12507501']]


def test_when_sees_a_change_that_is_no_assignment():
    def fill(n):
        xs, limit = 0, [*range(n - 1)]  # noqa: F841
        for _ in range(n): xs = 0
        xs = []
        for i in range(n): xs.append(i)
    assert 'held at 2 hits' in str(tracetool(fill, [500], when='xs == limit'))


def test_the_call_tree_folds_repeats():
    items = page(tracetool(fib, [9]), 'calls').items
    assert len(items) == 17 and items[0] == 'fib(n=9) → 34  # step 218' and items[-1] == 'fib(n=7) → 13  # step 217, a repeat of step 84'


def test_a_large_tree_counts_what_it_leaves_out_and_opens_at_a_step():
    def leaf(n): return 1 // (n - 700)
    def branch(n): return leaf(n)
    def root():
        for n in range(1000): branch(n)
    traces = tracetool(root, target_func=[root, branch, leaf])
    shown = page(traces, 'calls', max_chars=700)
    assert any(item.startswith('leaf(n=700) raised ZeroDivisionError') for item in shown.items)
    root = shown.tree.children[0].children[0].children[0]
    assert sum(node.size for node in root.children) == 701 and len(root.children) < 20
    assert re.search(r'Called from \S*branch < \S*root\nleaf\(n=5\)', traces.show('calls', step=22))


def test_the_middle_of_a_long_string():
    def build(n):
        sql = 'SELECT ' + ', '.join([f'column_{i}' for i in range(n)])
        return len(sql)
    assert 'column_13, column_14' in str(tracetool(build, [25]))  # there is room to spare
    traces = tracetool(build, [5000])
    call = re.search(r"trace_show\('value', name='sql', step=\d+\)", str(traces))[0]
    assert 'column_2500, ' in eval(call.replace(')', ', max_chars=100_000)')) and len(eval(call)) <= 4000


def test_a_value_at_a_step():
    traces = split()
    assert traces.show('value', name='unified').endswith("str: 'END'") and traces.show('value', name='unified', step=7).endswith("str: 'WHEN'")
    with pytest.raises(ValueError, match='no step 999'): traces.show('value', name='unified', step=999)
    with pytest.raises(ValueError, match='The views are'): traces.show('tree')


def test_views_run_nothing_and_know_the_last_five_runs():
    ran = []
    def note(n): ran.append(n); return n
    for n in range(7): tracetool(note, [n])
    assert [trace_show(view) for view in ('statements', 'steps', 'calls', 'value', 'why')] and ran == list(range(7))
    with pytest.raises(ValueError, match='last runs are') as refusal: trace_show(run=10**6)
    first, last = map(int, re.findall(r'(\d+) to (\d+)', str(refusal.value))[0])
    assert last - first == 4 and trace_show(run=first).startswith('note(2)') and trace_show().startswith('note(6)')


def test_each_link_of_a_chain():
    df = pd.DataFrame({'a': range(1000), 'k': [1, 2] * 500})  # noqa: F841
    text = trace_code("df.query('a > 36').query('a < 0').groupby('k').agg('sum')")
    assert '1000 → 963' in text and '963 → 0' in text
    assert len(text.rpartition('\n')[2]) <= 300 and 'DataFrame.query' in text.rpartition('Also called')[2] and 'pandas.core.computation' not in text
    text = str(tracetool(lambda s: s.strip().lower().split()[1], [' A B ']))
    assert "s.strip(): 'A B'; .lower(): 'a b'; .split(): ['a', 'b']" in text


def test_a_computed_argument_and_a_result_that_is_not_stored():
    def fee(n): return n // 10
    def error(p, y, df):
        df.dropna()
        return np.abs(p - y).sum() + fee(70)
    text = str(tracetool(error, [np.array([1., 5.]), np.array([2., 2.]), pd.DataFrame({'a': [1, None]})]))
    assert re.search(r'p - y: array.*\[-1, 3\]', text) and 'fee(70): 7' in text and re.search(r'df.dropna\(\): DataFrame\(\(1, 1\)', text)


def test_links_up_to_a_failure_are_kept():
    def port(line): return int(line.strip().partition(':')[2].upper())
    assert ".upper(): 'X'" in str(tracetool(port, [' host:x']))


@pytest.mark.parametrize('body, note', [
    ('if a > 0 and b > 0: pass', ['false by a > 0 (2 times), by b > 0 (once)']),
    ('if a > 0 or b > 0: pass', ['true by a > 0 (2 times), by b > 0 (once)']),
    ("c = a or b or 'none'", ["decided by a (2 times), by b (once), by 'none' (once)"]),
    ('while not (a or b): break', ['false by a (2 times), by b (once)', 'true by b (once)'])])
def test_which_operand_decided(body, note):
    traces = tracetool(load(f'def f():\n    for a, b in (0, 0), (0, 1), (1, 0), (1, 1):\n        {body}')['f'])
    assert page(traces).notes(body.partition(':')[0]) == note


def test_computed_subscripts():
    def knapsack(weights, capacity):
        dp = np.zeros((len(weights) + 1, capacity + 1), int)
        for i, weight in enumerate(weights, 1):
            for j in range(capacity + 1):
                if weight < j: dp[i, j] = dp[i-1, j-weight] + weights[len(weights) // 2]
    text = str(tracetool(knapsack, [list(np.array([3, 4, 2])), 7]))
    assert 'dp[i - 1, j - weight]: 0' in text and 'weights[len(weights) // 2]: 4' in text


def test_a_crowded_report_shows_few_functions_whole_and_names_the_rest():
    plain = ''.join(f'class Node{n}:\n    def __init__(self, a, b):\n        self.a = a\n        self.b = b\n' for n in range(60))
    space = load(plain + 'def clamp(x):\n    if x > 10: return x - 1\n    return x\n'
                         f"def run(): return [kind(1, 2) for kind in ({', '.join(f'Node{n}' for n in range(60))})], clamp(3), clamp(30)")
    assert space['run']()[1:] == (3, 29)
    shown = page(trace_code('space["run"]()'), max_chars=1500)
    assert 'clamp' in shown.functions and len(shown.functions) + int(re.search(r'(\d+) functions, among them Node', shown.text)[1]) == 62
    assert shown.text.count('self.a = a') == shown.text.count('self.b = b')


def test_what_is_named_is_shown_however_long_the_others_are(module):
    long = ''.join(f'def long{n}(x):\n' + '    if x > 1: x = x * 3 + 1\n' * 60 + '    return x\n' for n in range(3))
    sample = module(f'{long}def dull(x): return x\ndef run(): return [dull(f(k)) for f in (long0, long1, long2) for k in (0, 2)]')
    for targets in [sample.__name__, 'dull'], ['long0', 'long1', 'long2', 'dull']:
        shown = page(tracetool(sample.run, target_func=targets), max_chars=2000)
        assert 'dull' in shown.functions and shown.text.count('return x') >= len(targets) - 1
    assert page(tracetool(sample.run, target_func=sample.__name__), target_func='long2, dull').functions == ['dull', 'long2']


def test_a_watch_is_whole_in_a_crowded_report(module):
    sample = module('def f(x):\n    seen = {f"key{n}": n for n in range(8)}\n' + '    x = x * 3 + 1\n' * 200 + '    return x')
    shown = page(tracetool(sample.f, [0], watch='seen'), max_chars=1000)
    assert shown.text.count(str({f'key{n}': n for n in range(8)})) == 1


def test_a_condition_is_never_cut():
    test = ' and '.join(f'option_number_{n} > 0' for n in range(9))
    f = load(f"def f({', '.join(f'option_number_{n}=1' for n in range(9))}):\n    if {test}: return 1")['f']
    assert test in str(tracetool(f, max_chars=700))


def test_a_report_is_text_as_the_last_line_of_a_cell():
    for report in (trace_code('a = 1\na + 1'), trace_show('steps')): assert pretty(report) == str(report)


def test_a_variable_that_is_written_twice_stays_in_its_round():
    def total(prices):
        for price in prices:
            if price > 100: price *= 0.5
            due = price  # noqa: F841
    assert rows(tracetool(total, [[50, 200]])) == [['50', '50'], ['200 → 100.0', '100.0']]


def test_named_variables_line_up_across_calls_and_equal_rows_fold():
    found = page(split('case x x x end'), 'steps', name='self.level, word').all(Row)
    assert [(row.cells['self.level'], row.cells['word'], row.size) for row in found] == [('1', "'case'", 1), ('1', "'x'", 3), ('0', "'end'", 1)]


def test_rows_that_only_compare_equal_do_not_fold():
    def each(xs):
        for _x in xs: pass
    assert rows(tracetool(each, [[1, 1.0, True]])) == [['1'], ['1.0'], ['True']]


def test_a_sparse_table_names_its_values():
    f = load('def f():\n' + ''.join(f'    for v{n} in ["{"x" * 20}"]: pass\n' for n in range(6)))['f']
    assert tracetool(f).show('steps').endswith(f"  v5='{'x' * 20}'")


@pytest.mark.parametrize('view, options', [('steps', {'name': 'word', 'when': '_call > 0'}), ('calls', {}), ('statements', {})])
def test_a_hint_keeps_the_question(view, options):
    traces = split(' '.join(f'word{n}' for n in range(300)))
    target = 'run' if view == 'steps' else 'change'
    hint = re.search(r'trace_show\(.*?\)', traces.show(view, target_func=target, max_chars=380, **options))[0]
    assert all(f'{option}={value!r}' in hint for option, value in (options | {'target_func': target}).items())
    assert len(eval(hint)) > 380


def test_the_whole_result_of_an_inner_call():
    def build(n): return ', '.join(map(str, range(n)))
    traces = tracetool(lambda: len(build(3) + build(300)), target_func=build)
    assert '149, 150' in eval(re.search(r"trace_show\('value', name='return'.*?\)", str(traces))[0])
    assert traces.show('value', name='return', step=1).endswith("'0, 1, 2'")


def test_why_in_a_function_asks_about_its_last_value():
    assert 'Why self.level is 0' in split().show('why', target_func='change', name='self.level')


def test_a_comment_does_not_hide_the_rest_of_a_condition():
    f = load('def f(a, b):\n    if (\n        a != "#"  # first\n        and b\n    ): pass')['f']
    assert page(tracetool(f, [1, 0])).notes('if (a != "#" and b):') == ['false by b']


def test_a_long_function_keeps_the_statements_that_made_its_result():
    checks = ''.join(f'    if x == {n}: raise ValueError\n    else: unused{n} = x + {n}\n' for n in range(100))
    f = load(f'def f(x):\n    limit = x * 2\n{checks}    kept = [v for v in (1, 2) if v < limit]\n{checks}    return kept')['f']
    text = str(tracetool(f, [-4], max_chars=2000))
    assert 'limit: -8' in text and 'kept 0 of 2' in text
    lines = text.split('\n')
    assert all('if x' in before or 'never ran' in before for before, line in zip(lines, lines[1:]) if line.strip() == 'else:')


def test_a_part_that_was_not_reached_is_not_counted_as_more_values():
    f = load('def size(x): return x\ndef f(xs):\n    for x in xs: y = 0 if x < 0 else size(x) + 1')['f']
    assert re.search(r'(?m)size\(x\): 4, 5(;|$)', str(tracetool(f, [[-1, -2, 4, 5]])))


def test_a_table_is_not_said_to_end_as_it_was_at_a_chosen_step():
    def fill(cells):
        for i in range(5): cells[i] = i + 1
    assert 'ends as' not in str(tracetool(fill, [[0] * 5], when='i < 2'))


def test_a_local_function_is_no_value_and_has_a_short_name():
    def outer():
        def inner(k): return k
        return inner(1)
    traces = tracetool(outer)
    assert not any('<locals>' in traces.show(view) or '<function' in traces.show(view) for view in ('statements', 'steps', 'calls'))


def test_a_function_can_be_asked_for_as_the_report_names_it():
    def double(k): return 2 * k
    traces = tracetool(lambda: double(1), target_func=double)
    name = str(traces).split('\n')[1].split()[0]
    assert name.endswith('_names_it.double') and traces.show(target_func=name) == str(traces)


def test_a_value_that_is_only_stored_is_shown_once():
    f = load('def f(rows):\n    kept = rows')['f']
    assert page(tracetool(f, [[1, 2]])).values('kept = rows') == {'kept': '[1, 2]'}


def test_the_hints_of_the_shell_work_as_typed(tmp_path):
    def shell(command):
        return subprocess.run([sys.executable, '-m', *shlex.split(command)], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    (tmp_path/'sums.py').write_text('def add(t, n): return t + [n]\nt = []\nfor n in range(200): t = add(t, n)\n' + 't = t + [0]\n' * 30)
    lead, _, hints = shell('tracetools run --max-chars 1500 sums.py').strip().split('\n')[-1].partition(': ')
    assert lead == 'More, after a run with --save FILE'
    shell('tracetools run --save FILE sums.py')
    assert all(shell(hint) for hint in hints.split('; '))
    assert 'More: tracetools why --step ' in shell('tracetools why --name t --max-chars 600 sums.py')


@pytest.mark.parametrize('view', ['steps', 'value'])
def test_an_unknown_name_offers_only_variables(view):
    traces = tracetool(load('def f():\n    for i in range(2): pass')['f'])
    with pytest.raises(ValueError, match='It has i$'): traces.show(view, name='zz')


def test_a_counter_outlasts_a_list_when_room_is_short():
    appends = ''.join(f'        self.items{n}.append(str(word) * 9)\n' for n in range(12))
    space = load(f'def f(self):\n    for word in range(9):\n        self.level += word\n{appends}')
    state = SimpleNamespace(level=0, **{f'items{n}': [] for n in range(12)})
    assert 'self.level: 0' in str(tracetool(space['f'], [state], max_chars=700))


def test_one_short_value_between_two_is_shown_rather_than_counted():
    sources = ['the default', 'an environment variable, FLAG', 'the default']
    assert [p.value for p in within(pick(sources), RARE)] == sources


def test_a_function_that_only_formats_does_not_fill_a_crowded_report(module):
    bodies = ''.join(f'def f{n}(x):\n' + '    if x > 1: x = x * 3 + 1\n' * 9 + '    return x\n' for n in range(9))
    calls = ' + '.join(f'f{n}(k)' for n in range(9))
    sample = module(f'{bodies}def label(x): return f"<{{x}}>"\ndef run(): return [label({calls}) for k in range(4)]')
    traces = tracetool(sample.run, target_func=sample.__name__)
    assert 'label' not in page(traces).functions and re.search('Left out: .*label', str(traces))


def test_a_context_manager_made_from_a_generator_is_not_spelt_out():
    f = load('import contextlib\n@contextlib.contextmanager\ndef held(n): yield\ndef f():\n    with held(1): pass')['f']
    assert 'ContextManager' not in str(tracetool(f))
