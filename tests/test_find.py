"`trace_find` answers each of its questions with the right statement, and leaves the program alone."
import gzip
import os
import pickle
import random
import sys
import textwrap
import tracemalloc

import pytest
from compare import load as namespace_of
from compare import without_collection
from programs import PRELUDE, Writer

from tracetools import fmt_trace, load, trace_code, trace_find, trace_show
from tracetools.values.text import text

QUESTIONS = [{'value': '2'}, {'value': 'KeyError'}, {'changes': 'state'}, {'changes': 'a'}, {'raises': '*'}, {'calls': 'roll'}, {'calls': '*'}]


@pytest.fixture
def find(dialog): return lambda code, **options: dialog(trace_find, code, **options)


@pytest.fixture
def sh_find(python, tmp_path):
    def run(*options, **files):
        for name, source in files.items(): (tmp_path/f'{name}.py').write_text(source)
        return python('-m', 'tracetools', 'find', *options, 'main.py').stdout
    return run


def search(answer): return answer.traces.recording.search
def statement(finding): return next(excerpt.text for excerpt in finding.stack[0].excerpts if excerpt.role == 'current')
def statements(answer): return list(map(statement, search(answer).findings))
def said(case): return [(variable.name, *map(text, variable.values)) for variable in case.variables]
def changes(answer): return [change for finding in search(answer).findings for case in finding.cases for change in said(case) if change[0] != 'of']
def fates(finding): return [(sequel.kind, sequel.frame.function, sequel.count) for sequel in finding.sequels]


# value

@pytest.mark.parametrize('code, value, made_by', [
    ("def f(a): return a.upper()\ndef g(a): return f(a) + '!'\ng('tea')", 'TEA', 'return a.upper()'),
    ('def f(n):\n    x = n / 7\n    y = 1\n    return y\nf(1)', '0.143', 'x = n / 7'),
    ('def f(n):\n    yield n * 1e-18\nlist(f(6.9389))', '6.94e-18', 'yield n * 1e-18'),
    ("def f(rows, n): rows.append(n * 512)\nf([], 2)", '1,024', 'rows.append(n * 512)'),
    ("class A: pass\na = A()\na.size = 2 ** 10\nb = a.size", 1024, 'a.size = 2 ** 10'),
    ("d = {}\nfor k in 'ab': d[k] = k * 3", 'bbb', 'd[k] = k * 3'),
    ("def show(text): pass\ndef f(n): show(f'{n} left')\nf(3)", '3 left', "show(f'{n} left')"),
    ("n = 10\nprint(f'{n / 3:.2f} each')", '3.33 each', "print(f'{n / 3:.2f} each')"),
    ("import json\nx = json.loads('{\"a\": [[1, 25e-1]]}')", '2.50', "x = json.loads('{\"a\": [[1, 25e-1]]}')"),
    ("from decimal import Decimal\nx = Decimal(1) / 8", '0.125', 'x = Decimal(1) / 8'),
    ("x = 1e308\ny = x * 10\nz = y - y", 'inf', 'y = x * 10'), ("x = 1e308\ny = x * 10\nz = y - y", 'nan', 'z = y - y'),
    ("import numpy as np\na = np.ones(300_000)\nb = a * 2\nb[200_001] = np.inf * a[0]\nc = b - b", 'nan', 'c = b - b'),
    ("import numpy as np\na = np.arange(5.0)\nb = a / 3", '1.333', 'b = a / 3'),
    ("import pandas as pd\ns = pd.Series([1.0, 2.0])\nt = s.shift()", 'nan', None),
    ("x = 'né'.upper().encode()", 'NÉ', "x = 'né'.upper().encode()")])
def test_the_statement_that_made_a_value(find, code, value, made_by):
    first = search(find(code, value=value)).findings[0]
    assert statement(first) == made_by if made_by else first.stack[-1].excerpts[-1].text == 't = s.shift()'


def test_a_value_from_a_library_has_the_users_record(find):
    answer = find('''
        import html
        rows = [{'id': 1, 'name': 'Tea'}, {'id': 2, 'name': 'M&S'}]
        for row in rows:
            cell = html.escape(row['name'])
    ''', value='&amp;')
    finding, = search(answer).findings
    assert finding.stack[0].function == 'escape' and 'row is rows[1]' in answer and "row: {'id': 2, 'name': 'M&S'}" in answer
    assert 's = s.replace("&", "&amp;")' in answer and len(answer) < 1000


def test_a_nan_from_a_join_is_not_lost_among_a_librarys_constants(find):
    answer = find('''
        import pandas as pd
        orders, prices = pd.DataFrame({'sku': ['A', 'c']}), pd.DataFrame({'sku': ['A', 'C'], 'price': [2.5, 1.0]})
        joined = orders.merge(prices, on='sku', how='left')
    ''', value='nan')
    assert search(answer).findings[0].stack[-1].excerpts[-1].text.startswith('joined = ')
    assert statements(find('import math\nx = math.nan', value='nan')) == ['x = math.nan']


def test_a_number_met_by_chance_does_not_hide_the_real_one(find):
    answer = find('size = 1024\ndef weight(a, b): return a / b\nw = weight(7.105427357601002e-15, 6.938893903907228e-18)\nv = w', value='1024')
    assert statements(answer) == ['size = 1024', 'return a / b'] and 'b: 6.938893903907228e-18' in answer


def test_a_value_late_in_a_long_loop_has_its_statement_and_its_round(find):
    answer = find('def f():\n    for i in range(5000):\n        share = 1 / (i + 1)\n    return 0\nf()', value='2.50e-4')
    assert statements(answer)[0] == 'share = 1 / (i + 1)' and 'i: 3992' in answer


def test_a_value_that_is_not_found_says_what_was_not_searched(find):
    answer = find("x = ['81024', 1024.6, True, 'finance']", value='1024')
    assert 'was not found' in answer and 'C code' in answer


# changes

BOX = 'import heapq\nfrom collections import defaultdict, deque\nfrom dataclasses import dataclass\nclass Box: pass\nbox = Box()\n'

@pytest.mark.parametrize('setup, watched, change, expected', [
    ('box.n = 1', 'box.n', 'alias = box; alias.n = 2', ('box.n', '1', '2')),
    ('box.n = 1', 'box.n', "setattr(box, 'n', 2)", ('box.n', '1', '2')),
    ('box.n = 1', 'box.n', "vars(box)['n'] = 2", ('box.n', '1', '2')),
    ('box.n = 1', 'box.n', 'box.__dict__.update(n=2)', ('box.n', '1', '2')),
    ('box.n = 1', 'box.n', 'del box.n', ('box.n', '1', '')),
    ('box.n = 1; get = lambda: box', 'box.n', 'get().n += 1', ('box.n', '1', '2')),
    ('box.inner = Box(); box.inner.n = 1; new = Box(); new.n = 2', 'box.inner.n', 'box.inner = new', ('box.inner.n', '1', '2')),
    ("d = {'a': {'b': [1]}}; xs = d['a']['b']", 'd', 'xs.append(2)', ("d['a']['b'][1]", '', '2')),
    ("d = {'a': {'b': [1]}}; xs = d['a']['b']", 'd', 'xs += [2]', ("d['a']['b'][1]", '', '2')),
    ("d = {'a': 1, 'b': 2}", "d['b']", "d['a'] = 5; d['b'] = 3", ("d['b']", '2', '3')),
    ("d = {'a': 1}; get = lambda: d", 'd', "get()['a'] = 5", ("d['a']", '1', '5')),
    ('xs = [3, 1]', 'xs', 'xs.sort()', ('xs', '[3, 1]', '[1, 3]')),
    ('xs = [3, 1]', 'xs[0]', 'xs.pop(0)', ('xs[0]', '3', '1')),
    ('xs = [3]', 'xs', 'heapq.heappush(xs, 1)', ('xs[0]', '', '1')),
    ('xs = [3]; add = xs.append', 'xs', 'add(1)', ('xs[1]', '', '1')),
    ('s = {1}', 's', 's.add(1); s.add(2)', ('s', '', '2')),
    ('g = defaultdict(list)', 'g', "g['k'].append(1)", ("g['k'][0]", '', '1')),
    ('d = dict.fromkeys(range(100_000), 0)', 'd', 'd[77_777] = 1', ('d[77777]', '0', '1')),
    ('d = dict.fromkeys(range(100_000), 0)', 'd', "d.setdefault(5, 1); d.setdefault('new', 1)", ("d['new']", '', '1')),
    ('q = deque(range(5000))', 'q', 'q.popleft()', ('q[0]', '0', '')),
    ("rows = [{'n': n} for n in range(20_000)]; row = rows[15_000]", 'rows', "row['n'] = -1", ("rows[15000]['n']", '15000', '-1')),
    ('import numpy as np; a = np.zeros(3)', 'a', 'a[1] = 2', ('a', 'array((3,) float64) [0, 0, 0]', 'array((3,) float64) [0, 2, 0]')),
    ('total = 0\ndef add():\n    global total\n    total += 5', 'total', 'add()', ('total', '0', '5')),
    ('other = Box(); other.n = 1', 'Box.n', 'other.n = 2', ('Box.n', '1', '2')),
    ('box.items = []', 'Box.items', 'box.items.append(1)', ('Box.items[0]', '', '1')),
    ('Box.rate = 1', 'Box.rate', 'Box.rate = 2', ('Box.rate', '1', '2')),
    ('@dataclass(slots=True)\nclass Cart: items: list\ncart = Cart([])', 'Cart.items', 'def put(c): c.items.append(1)\nput(cart)', ('Cart.items[0]', '', '1')),
    ("key = 'b'; d = {'b': 1}", 'd[key]', "d['b'] = 2", ("d['b']", '1', '2')),
    ('import decimal', 'decimal.getcontext().Emax', 'context = decimal.getcontext(); context.Emax += 0; context.Emax = 999_998; context.Emax += 1',
     ('decimal.getcontext().Emax', '999999', '999998'))])
def test_each_way_to_change_a_value(dialog, find, setup, watched, change, expected):
    exec(BOX + setup, dialog.space)
    found = changes(find(change, changes=watched))
    if watched == 'Cart.items': found = changes(find('cart = Cart([]); put(cart)', changes=watched))[1:]
    assert found[:1] == [expected] and len(found) == 1 + ('decimal' in watched or 'popleft' in change or 'setdefault' in change)


@pytest.mark.parametrize('change, told', [("df['b'] = df.a * 2", '+b'), ("df.loc[1, 'a'] = 7", '2 → 7'), ("df.pop('z')", '-z')])
def test_a_change_to_a_frame_is_told_once_and_whole(dialog, find, change, told):
    exec("import pandas as pd; df = pd.DataFrame({'a': range(1, 40), 'z': 0})", dialog.space)
    answer = find(change, changes='df')
    assert 'df had 1 change' in answer and told in answer and '<DataFrame>' not in answer


def test_the_words_for_a_set_and_for_a_large_container(dialog, find):
    exec('s, xs = {1}, list(range(999))', dialog.space)
    assert 's gained 2' in (answer := find('s.add(2)\ns.discard(1)', changes='s')) and 's lost 1' in answer
    assert 'xs[0]: 0 → 998' in find('xs.reverse()', changes='xs')
    assert 'had 0 changes and 1 possible one' in find('xs[5:7] = 1, 2', changes='xs')


def test_a_store_is_blamed_and_not_the_call_before_it(find):
    answer = find('''
        d = {}
        def f(obj):
            return obj * 2
        for key in 'ab': d[key] = f(key)
    ''', changes='d')
    assert statements(answer) == ['d = {}', 'd[key] = f(key)'] and search(answer).findings[1].count == 2


def test_a_setter_is_blamed_once(find):
    answer = find('''
        class Row:
            def __setattr__(self, name, value): self.__dict__[name] = value
        row = Row()
        row.n = 1
        row.n = 1
        row.n = 2
    ''', changes='row.n')
    assert {*statements(answer)} == {'self.__dict__[name] = value'} and changes(answer) == [('row.n', '', '1'), ('row.n', '1', '2')]


def test_a_local_and_its_alias_in_a_library(find):
    answer = find('''
        import bisect, random
        def main():
            cards = [1, 2]
            random.Random(1).shuffle(cards)
            cards = None
        main()
    ''', changes='cards')
    assert [finding.stack[0].function for finding in search(answer).findings] == ['main', 'Random.shuffle', 'Random.shuffle', 'main']


def test_a_local_of_a_waiting_task(find):
    answer = find('''
        import asyncio
        async def spend(account): account['left'] -= 1
        async def main():
            wallet = {'left': 3}
            await asyncio.gather(spend(wallet), spend(wallet))
        main()
    ''', changes="wallet['left']")
    assert changes(answer) == [("wallet['left']", '3', '2'), ("wallet['left']", '2', '1')]


def test_a_thread_that_was_already_there(dialog, find):
    dialog.space.update(namespace_of('''
import queue, threading
jobs, totals = queue.Queue(), {'sum': 0}
def serve():
    while (n := jobs.get()) is not None:
        totals['sum'] += n
        jobs.task_done()
(worker := threading.Thread(target=serve)).start()
jobs.put(1); jobs.join()'''))
    assert changes(find('jobs.put(5); jobs.put(None); worker.join()', changes='totals')) == [("totals['sum']", '1', '6')]


def test_an_object_that_was_taken_out_is_no_longer_watched(find):
    answer = find('d = {"a": []}\nxs = d.pop("a")\nxs.append(1)\ndel xs\nys = []\nys.append(2)', changes='d')
    assert statements(answer) == ['d = {"a": []}', 'xs = d.pop("a")']


def test_a_logger_that_a_library_disables(python):
    done = python('-m', 'tracetools', 'find', '--changes', "logging.getLogger('billing').disabled", 'main.py', script='''
        import logging.config
        log = logging.getLogger('billing')
        def setup(): logging.config.dictConfig({'version': 1})
        setup()
    ''')
    assert [fact for fact in ('False → True', 'logger.disabled = disable_existing', 'under setup (main.py:4)') if fact not in done.stdout] == []


@pytest.mark.parametrize('watched, error', [('nothing.x', "NameError: name 'nothing'"), ('box.sise', "has no attribute 'sise'"),
                                            ("box.d['b']", "no item 'b'"), ('len(box.d)', 'cannot change'), ('lookup(1).x', "'lookup' is not defined"),
                                            ('Tiket.queue', 'no object of a class called Tiket')])
def test_an_expression_that_never_evaluates_says_so(find, watched, error):
    answer = find(BOX + "box.size, box.d = 1, {'a': 1}\nbox.size = 2", changes=watched)
    assert 'never evaluated' in answer and error in answer and 'No statement' not in answer


def test_a_change_that_was_not_seen_is_not_denied(dialog, find):
    exec('import numpy as np; a = np.zeros(2); view = a[:]; n = 5', dialog.space)
    assert 'Yet it ended as another value' in find('view[0] = 1', changes='a')
    assert 'No statement changed n.\nIt was 5' in find('m = n', changes='n')


def test_a_module_that_the_run_imports(sh_find):
    answer = sh_find('--changes', 'store.count', store='count = 0\ndef bump():\n    global count\n    count += 1\n',
                     main='import store\nstore.bump()\nstore.count = 5\n')
    assert 'store.count had 3 changes' in answer and 'importlib' not in answer and 'store.count: 0 → 1' in answer


def test_instances_that_nothing_changes_have_evaluated(dialog, find):
    exec('class Idle: pass\nidle = Idle(); idle.n = 1', dialog.space)
    assert 'No statement changed Idle.n' in find('idle.m = 2', changes='Idle.n')


def test_an_attribute_past_the_first_256_names(find):
    body = '; '.join(f'box.a{n} = {n}' for n in range(300))
    assert changes(find(f'{BOX}def fill(): {body}\nfill()', changes='box.a299')) == [('box.a299', '', '299')]


EDITS = ['{x}.append({new})', '{x}.insert(0, {new})', 'if {x}: {x}.pop()', 'if {x}: del {x}[0]', 'if {x}: {x}[-1] = {new}', '{x}.reverse()',
         '{x} += [{new}]', '{x}[:1] = [{new}, {new}]', '{x}.clear()', '{d}[{key}] = {new}', '{d}.pop({key}, None)', '{d}.update(z={new})',
         '{d}.setdefault({key}, {new})', '{o}.field = {new}', "setattr({o}, 'other', {new})", '{x} = pick(list)', '{d} = pick(dict)', '{o} = pick(Box)',
         '{x} = pick(list)', '{d} = pick(dict)', '{x} = []']
TREE = '''
import itertools, random
class Box: pass
tree, rng, counter = {'xs': [], 'box': Box()}, random.Random(0), itertools.count(1000)
x1, x2, d1, d2, o1, o2 = tree['xs'], [], tree, {}, tree['box'], Box()
def parts(v): return [*v] if type(v) is list else [*v.values()] if type(v) is dict else [*vars(v).values()] if type(v) is Box else []
def walk(v): return [v, *(inner for part in parts(v) for inner in walk(part))]
def pick(kind): return rng.choice([v for v in walk(tree) if type(v) is kind] or [kind()])
def shape(v): return v if type(v) is int else (type(v), sorted(getattr(v, '__dict__', v if type(v) is dict else ())), [*map(shape, parts(v))])
'''


@pytest.mark.parametrize('seed', range(40))
def test_random_edits_agree_with_a_copy_after_each_line(dialog, find, seed):
    rng = random.Random(seed)
    def edit():
        names = {kind: kind + rng.choice('12') for kind in 'xdo'}
        return rng.choice(EDITS).format(new=rng.choice(['next(counter)', '[next(counter)]', "{'k': next(counter)}"]), key=repr(rng.choice('ab')), **names)
    lines, space, expected = [edit() for _ in range(60)], namespace_of(TREE), []
    for number, line in enumerate(lines, 1):
        before = space['shape'](space['tree'])
        exec(line, space)
        if space['shape'](space['tree']) != before: expected.append(number)
    exec(TREE, dialog.space)
    assert [finding.stack[0].line for finding in search(find('\n'.join(lines), changes='tree')).findings] == expected


# raises

def test_the_root_cause_with_each_handler(find):
    answer = find('''
        class Unreadable(Exception): pass
        def parse(text): return int(text)
        def read(text):
            try: return parse(text)
            except Exception as error: raise Unreadable(text) from error
        def first(text):
            try: return read(text)
            except (KeyError, Unreadable): return 0
        def second(text):
            try: return read(text)
            except Unreadable: return -1
        table = {}
        for n in range(9):
            try: table[n]
            except KeyError: pass
        [first('1'), first('x'), first('y'), second('z')]
    ''', raises='*')
    odd, usual = search(answer).findings
    assert statement(odd) == 'return int(text)' and (odd.count, usual.count) == (3, 9)
    assert fates(odd) == [('wrapped', 'read', 3), ('swallowed', 'first', 2), ('swallowed', 'second', 1)]
    assert "ValueError: invalid literal for int() with base 10: 'x'" in answer and 'except (KeyError, Unreadable):' in answer


@pytest.mark.parametrize('code, expected', [
    ('class A:\n    @property\n    def size(self): return self.missing\ndef f(): return hasattr(A(), "size")', [('swallowed in C', 'f', 1)]),
    ('import contextlib\ndef f():\n    with contextlib.suppress(ZeroDivisionError): 1 / 0', [('swallowed', 'f', 1)]),
    ('def g():\n    try: 1 / 0\n    except ZeroDivisionError: raise\n    finally: pass\ndef f():\n    try: g()\n    except Exception: pass',
     [('swallowed', 'f', 1)]),
    ('def f():\n    try: 1 / 0\n    except ZeroDivisionError: raise ValueError', [('wrapped', 'f', 1), ('uncaught', None, 1)]),
    ('from concurrent.futures import ThreadPoolExecutor\ndef f():\n    with ThreadPoolExecutor() as pool: pool.submit(lambda: 1 / 0)',
     [('swallowed', '_WorkItem.run', 1)]),
    ('import asyncio\nasync def g(): 1 / 0\nasync def f():\n    try: await asyncio.create_task(g())\n    except ArithmeticError: pass',
     [('swallowed', 'f', 1)])])
def test_who_swallowed_it(find, code, expected):
    finding = search(find(f'{code}\nf()', raises='*')).findings[0]
    assert [(kind, None if kind == 'uncaught' else name, n) for kind, name, n in fates(finding)] == expected


def test_an_exception_that_no_one_took_from_its_task(find):
    code = 'import asyncio\nasync def bad(): 1 / 0\nasync def main(): await asyncio.gather(bad(), return_exceptions=True)\nmain()'
    assert 'left in its asyncio task' in find(code, raises='*')


def test_generated_code_gets_no_false_line_or_name(dialog, find):
    exec(compile('def render(n): return n * 111', 'page.html', 'exec'), dialog.space)
    assert 'in render (page.html)' in find('render(7)', value=777)
    assert 'Passed as total: 0.125' in find('import dataclasses\n@dataclasses.dataclass\nclass Row: total: float\nRow(1 / 8)', value='0.125')


def test_an_exception_inside_a_handler_wraps_nothing(find):
    answer = find('def g():\n    try: int("x")\n    except ValueError: pass\ntry: {}[1]\nexcept KeyError: g()', raises='*')
    assert sorted(map(fates, search(answer).findings)) == [[('swallowed', '<module>', 1)], [('swallowed', 'g', 1)]]


def test_imports_and_iteration_are_counted_and_a_name_or_message_narrows(python):
    script = '''
        import argparse, asyncio
        class Once:
            def __iter__(self): return self
            def __next__(self): raise StopIteration
        list(Once())
        for work in (lambda: {}['colour'], lambda: float('1,5')):
            try: work()
            except Exception: pass
    '''
    def asked(subject): return python('-m', 'tracetools', 'find', '--raises', subject, 'main.py', script=script).stdout
    assert 'Caught: 2 exceptions' in (every := asked('*')) and 'during imports' in every and 'to end an iteration' in every
    assert "KeyError('colour')" in (lookups := asked('LookupError')) and 'ValueError' not in lookups
    assert 'ValueError' in (message := asked('convert string')) and 'KeyError' not in message


def test_under_pytest_a_failure_is_not_swallowed_and_a_finding_names_its_test(python, tmp_path):
    (tmp_path/'test_rates.py').write_text(textwrap.dedent('''
        def rate(text):
            try: return float(text)
            except ValueError: return 0
        def test_comma(): assert rate('1,5') == 1.5
    '''))
    answer = python('-m', 'tracetools', 'find', '--raises', '*', '-m', 'pytest', '-q', env=os.environ | {'PYTEST_DISABLE_PLUGIN_AUTOLOAD': '1'}).stdout
    assert "Caught: 1 exception:\nValueError: could not convert string to float: '1,5', in test_rates.py::test_comma\n" in answer


def test_an_uncaught_exception_is_the_outcome_and_no_finding(find):
    answer = find('def f(): return 1 / 0\nf()', raises='*')
    assert answer.startswith('f() raised ZeroDivisionError') and 'No exception was caught' in answer


# calls

def test_a_query_in_a_loop(find):
    answer = find('''
        def execute(sql, key): return [key]
        def query(sql, key=None): return execute(sql, key)
        def page(n):
            query('SELECT * FROM author')
            for author in range(n):
                query('SELECT * FROM book WHERE author = ?', author)
        page(40)
    ''', calls='execute', watch='n')
    many, one = search(answer).findings
    assert (many.count, one.count, many.stack[2].line) == (40, 1, 7) and [v.name for v in many.cases[0].variables if v.steady] == ['sql']
    assert "sql='SELECT * FROM book WHERE author = ?' (the same in all), key=0, n: 40, → [0]" in answer


@pytest.mark.parametrize('loop', ['[check(row[0]) for row in rows]', 'sum(check(row[0]) for row in rows)', '{row: check(row[0]) for row in rows}'])
def test_the_item_of_a_comprehension_is_the_record(find, loop):
    answer = find(f"def check(n): return n\ndef f(rows): return {loop}\nf([(1, 'a'), (2, 'b')])", calls='check', when='n == 2')
    assert "row: (2, 'b')" in answer


def test_an_argument_that_changes_late_is_not_the_same_in_all(find):
    assert 'the same in all' not in find('def f(x): pass\nfor n in range(100): f(n // 99)', calls='f')


def test_a_function_is_not_counted_with_those_inside_it(find):
    code = 'def outer():\n    def inner(): pass\n    inner(); inner()\nouter()'
    assert 'outer had 1 call' in find(code, calls='outer') and 'inner had 2 calls' in find(code, calls='inner')


def test_a_function_that_never_ran_offers_those_that_did(find):
    answer = find("import textwrap\ntextwrap.wrap('a b')", calls='_wrap_chunk')
    assert 'never called' in answer and 'TextWrapper._wrap_chunks' in answer


def test_all_calls_are_counted_and_the_hottest_is_opened(find):
    answer = find('import time\ndef fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\ndef wait(s): time.sleep(s)\nwait(fib(10) / 100)', calls='*')
    assert {cost.frame.function: cost.n_calls for cost in search(answer).costs} == {'<module>': 1, 'fib': 177, 'wait': 1}
    assert 'in wait (<snippet>:3) with s=0.55' in answer


# when, watch, and the recording

def test_when_and_watch_see_callers_main_and_modules(python):
    done = python('-m', 'tracetools', 'find', '--calls', 'quote', '--when', 'row == WANTED', '-w', 'math.floor(len(s) / 2)', '-w', 'nope', 'main.py',
                  script='''
        import shlex
        __import__('math')
        WANTED = 2
        def main():
            for row in range(4): shlex.quote('ab' * row)
        main()
    ''')
    assert "Called 1 time with s='abab', math.floor(len(s) / 2): 2" in done.stdout and "watch='nope' never evaluated: NameError" in done.stdout
    assert '3 where the condition did not hold' in done.stdout


@pytest.mark.parametrize('question', QUESTIONS, ids=str)
def test_findings_are_saved_and_shown_in_every_form(find, tmp_path, question):
    answer = find(PRELUDE + 'def f(a, b):\n    a += risky()\n    return a, "`|<b>"\ndrive(9)', **question)
    answer.traces.save(tmp_path/'found')
    for traces in (load(tmp_path/'found'), pickle.loads(pickle.dumps(answer.traces))): assert str(traces) == answer == trace_show()
    assert search(answer).findings and trace_show(step=1).startswith('1. ') and '`' in fmt_trace(answer) and '|<b>' not in answer._repr_html_()
    assert all(len(answer.traces.show(max_chars=n)) <= n for n in (1, 80, 300, 900))


@pytest.mark.parametrize('options, error', [({}, 'not none'), ({'value': 'x', 'calls': 'f'}, 'not value and calls'), ({'changes': 'a +'}, 'not a Python'),
                                            ({'changes': 'a + b'}, 'a variable, an attribute or an item'), ({'calls': 'f', 'when': '('}, 'not a Python')])
def test_a_wrong_question_is_refused_before_the_run(dialog, find, options, error):
    with pytest.raises(ValueError, match=error): find('ran = True', **options)
    assert 'ran' not in dialog.space


@pytest.mark.parametrize('question', [{'value': 'wörld'}, {'changes': 'größe'}, {'raises': '*'}, {'calls': 'grüße'}], ids=str)
def test_source_as_people_save_it(module, dialog, find, question):
    source = "größe = {}\ndef grüße(name):\n\ttry: int(name)\n\texcept ValueError: pass\n\tgröße['ö'] = 'wö' + name\n"
    def found(saved):
        dialog.space['m'] = module(saved)
        return find("m.grüße('rld')", **question).replace(dialog.space['m'].__name__, 'm')
    clean = found(source.encode())
    assert 'm.py:' in clean and clean == found(b'\xef\xbb\xbf' + source.replace('\n', '\r\n').encode())


def test_the_same_run_gives_the_same_answer(python):
    script = "import argparse\nparser = argparse.ArgumentParser()\nfor n in range(300):\n    parser.add_argument(f'--o{n}')\nparser.format_help()\n"
    for question in (['--value', 'O299'], ['--changes', 'parser'], ['--raises', '*'], ['--calls', '_format_args']):
        first, second = (python('-m', 'tracetools', 'find', *question, 'main.py', script=script).stdout for _ in range(2))
        assert first == second and first.startswith('main.py finished')


# Harmless

@pytest.mark.parametrize('seed', range(60))
@without_collection()
def test_generated_programs_give_the_same_result(dialog, seed, monkeypatch):
    monkeypatch.setattr(sys, 'unraisablehook', lambda raised: None)
    source = Writer(random.Random(seed)).program()
    untraced = eval('drive(6)', namespace_of(source))
    for question in QUESTIONS:
        dialog.space.update(drive=namespace_of(source)['drive'])
        assert dialog(trace_find, 'drive(6)', **question).traces.result == untraced, question


HOSTILE = '''
import weakref
ran = []
def spy(name): return lambda *args: ran.append(name) or 1
class Meta(type): __hash__, __eq__ = spy('meta hash'), spy('meta eq')
names = 'eq hash len iter bool contains getitem float repr str'.split()
def hostile(base, **more): return Meta('Hostile', (base,), {f'__{name}__': spy(name) for name in names} | {'size': property(spy('size'))} | more)
things = [hostile(base)() for base in (object, list, dict, tuple, str, float, int, set, Exception)]
things.append(hostile(object, __getattr__=spy('getattr'))())
call = hostile(object, __call__=lambda self: None, __getattr__=spy('getattr'))()
def carry(x): return x
def drop(x): pass
class Node: pass
def f():
    for thing in things:
        held[0] = carry(thing)
        drop([thing, (thing,)])
        {}.update(), call()
        try: raise things[8]
        except Exception: pass
    node = Node()
    node.text, held[0], alive = 'needle', node, weakref.ref(node)
    try: raise ValueError(carry(node))
    except ValueError: pass
    held[0] = node = None
    return alive() is None
held = [0]
'''

@pytest.mark.parametrize('question', [{'value': 'needle'}, {'value': '7'}, {'value': 'nan'}, {'changes': 'held'}, {'changes': 'things'}, {'changes': 'node'},
                                      {'changes': 'thing.size'}, {'changes': 'Node.text'}, {'raises': '*'}, {'raises': 'x'}, {'calls': 'carry'},
                                      {'calls': '*'}], ids=str)
def test_none_of_the_programs_code_is_run_and_nothing_is_kept_alive(dialog, find, question):
    space = namespace_of(HOSTILE)
    space['ran'].clear()
    dialog.space['f'] = space['f']
    assert (find('f()', **question).traces.result, space['ran']) == (True, [])


LOGIN = '''
import base64, urllib.parse
API_KEY = 'k9Zq27xLm4Pw8Rt'
sent = {}
def send(url, header):
    try: int(header)
    except ValueError: pass
    sent[url] = header
    return urllib.parse.quote(url + header)
def login(user, password):
    blob = base64.b64encode(f'{user}:{password}'.encode()).decode()
    for attempt in [{'who': user, 'given': password}]:
        send('https://example.org/' + API_KEY, 'Basic ' + blob)
def main(): login('ada', 'tr0ub4dor' + '&3xyz')
'''

@pytest.mark.parametrize('question', [{'value': 'example.org'}, {'value': 'k9Zq27xLm4Pw8Rt'}, {'value': 'ada'}, {'changes': 'sent'}, {'raises': '*'},
                                      {'calls': 'quote'}, {'calls': 'send', 'watch': 'password'}, {'calls': '*'}], ids=str)
def test_credentials_stay_out_of_every_frame(module, dialog, find, tmp_path, question):
    dialog.space['main'] = module(LOGIN).main
    answer = find('main()', **question)
    answer.traces.save(tmp_path/'found')
    everything = answer + trace_show(step=1, max_chars=20_000) + gzip.decompress((tmp_path/'found').read_bytes()).decode()
    assert [secret for secret in ('k9Zq27xLm4Pw8Rt', 'tr0ub4dor&3xyz', 'YWRhOnRyMHViNGRvciYzeHl6') if secret in everything] == []


@pytest.mark.parametrize('code, watched', [("os.environ['PAY_API_KEY'] = secret()", 'os.environ'), ("d['db']['password'] = secret()", 'd'),
                                           ("d['db'].update(password=secret())", 'd'), ('password = secret()', 'password'),
                                           ("d['db']['password'] = 'old'\nd['db']['password'] = secret()", "d['db']['password']")])
def test_a_credential_that_is_changed_is_masked(dialog, find, monkeypatch, code, watched):
    monkeypatch.setenv('PAY_API_KEY', '')
    exec("import os\nd = {'db': {}}\ndef secret(): return 'x7Kq' * 2 + 'Zp3w'", dialog.space)
    answer = find(code, changes=watched)
    assert '<masked>' in answer and 'Zp3w' not in answer + trace_show(step=1)


@pytest.mark.parametrize('question', QUESTIONS, ids=str)
def test_a_timeout_and_a_runaway_recursion_keep_the_findings(find, question):
    start = PRELUDE + 'a = 0\na = roll(1) + 2\ntry: {}["KeyError"]\nexcept KeyError as e: name = str(e)\n'
    stopped = find(start + 'while True: roll(3)', timeout=.3, **question)
    deep = find(start + 'def down(a): return down(a + roll(1))\ndown(0)', **question)
    assert stopped.traces.timed_out and type(deep.traces.exc) is RecursionError and search(stopped).findings and search(deep).findings


@pytest.mark.parametrize('name', ['__getitem__', 'size'])
def test_a_caller_stays_one_place_when_python_specialises_it(find, name):
    code = '''
        class Box:
            def __getitem__(self, i): return i
            @property
            def size(self): return 1
        def go(box):
            for i in range(500): box[i] + box.size
        go(Box())
    '''
    assert [finding.count for finding in search(find(code, calls=name)).findings] == [500]


@pytest.mark.parametrize('call', ['np.ones(50)', 'np.full(50, 2.0)', 'np.ones_like(model)', 'np.zeros_like(model)'])
def test_what_an_array_held_before_it_was_filled_is_not_found(dialog, find, call):
    exec('import numpy as np\nmodel = np.arange(50.0)\nspent = [np.full(50, np.nan) for _ in range(20)]', dialog.space)
    assert not search(find(f'spent.clear()\na = {call}', value='nan')).findings


@pytest.fixture
def restless_threads():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def test_counts_are_exact_in_threads(find, restless_threads):
    code = '''
        import threading
        counts = {n: 0 for n in range(4)}
        def bump(n):
            counts[n] += 1
            try: 1 / 0
            except ZeroDivisionError: pass
        def work(n):
            for _ in range(3000): bump(n)
        threads = [threading.Thread(target=work, args=[n]) for n in range(4)]
        for thread in threads: thread.start()
        for thread in threads: thread.join()
    '''
    for question in ({'changes': 'counts'}, {'raises': 'ZeroDivisionError'}, {'calls': 'bump'}):
        finding = max(search(find(code, timeout=60, **question)).findings, key=lambda finding: finding.count)
        assert finding.count == 12_000 == sum(sequel.count for sequel in finding.sequels or [finding]), question


def test_a_search_inside_a_trace_disturbs_neither(dialog):
    dialog.space.update(trace_find=trace_find)
    code = 'xs = []\ndef f(n):\n    for i in range(n): xs.append(i)\nfound = trace_find("f(5)", changes="xs")'
    outer = dialog(trace_code, code, target_func='f')
    assert 'had 5 changes' in dialog.space['found'] and outer.traces[0][1]['xs.append(i)'][0] == 5


@pytest.mark.parametrize('question', [{'value': '7'}, {'changes': 'queue'}, {'changes': 'Job.parts'}, {'changes': 'job'}, {'raises': '*'},
                                      {'calls': 'step'}], ids=str)
def test_memory_does_not_grow_with_the_run(dialog, find, question, monkeypatch):
    monkeypatch.setattr('tracetools.search.holdings._BASE', 2000)
    dialog.space.update(namespace_of(textwrap.dedent('''
        queue = []
        class Job:
            def __init__(self, n): self.parts = [n]
        def step(n):
            queue.append(job := Job(n))
            try: raise ValueError(n)
            except ValueError: return queue.pop().parts[0] % 10
        def run(n):
            for i in range(n): step(i)
    ''')))
    def peak(n):
        tracemalloc.start()
        find(f'run({n})', timeout=0, **question)
        try: return tracemalloc.get_traced_memory()[1]
        finally: tracemalloc.stop()
    peak(100)
    assert peak(12_000) < peak(4000) + 300_000
