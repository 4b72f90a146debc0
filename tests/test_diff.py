"`trace_diff` finds where runs part, and keeps them apart."
import re
import sys

import pytest

from tracetools import load, trace_diff, trace_why, tracetool
from tracetools.diff import compare_recordings


OLD = '''
def mean(xs):
    total = 0
    count = len(xs)
    for x in xs:
        total += x
    return total / count
'''


@pytest.mark.parametrize('old, new', [('total += x', 'total = x + total'), ('total', 'running'), ('def mean', '# moved\n\ndef mean'),
                                      ('    total = 0\n    count = len(xs)', '    count = len(xs)\n    total = 0'),
                                      ('return total / count', 'result = total / count\n    return result')])
def test_harmless_edits_are_no_difference(dialog, old, new):
    assert dialog(trace_diff, OLD + 'mean([1, 2])', OLD.replace(old, new) + 'mean([1, 2])').startswith('The two runs behave alike')


def test_edit_that_matters(dialog):
    lines = dialog(trace_diff, OLD + 'mean([0, 0, 3])', '\n\n' + OLD.replace('+= x', '-= x') + 'mean([0, 0, 3])').split('\n')
    assert 'hit 3' in lines[0] and 'total += x  # total: 3' in lines[2] and 'total -= x  # total: -3' in lines[3]
    assert lines[-2:] == ['A → 1.0', 'B → -1.0']


def test_each_side_gets_its_own_copy(dialog):
    exec('stock = [1]\nclass Shop:\n    def take(self): return stock.pop()', dialog.space)
    assert dialog(trace_diff, 'left = Shop().take()\nleft', 'Shop().take()').endswith('A → 1\nB → 1')
    assert dialog.space['stock'] == [1] and 'left' not in dialog.space


def test_both_sides_draw_the_same_random_numbers(dialog):
    assert 'behave alike' in dialog(trace_diff, *['import random; x = random.random()'] * 2)


def test_outcomes_that_differ_outside_the_followed_code(dialog):
    assert dialog(trace_diff, 'abs(1)', '2').startswith('The outcomes differ, but no followed statement does')


def test_diff_says_what_it_cut_or_could_not_compare(dialog):
    text = dialog(trace_diff, 'xs = [0] * 5000', 'xs = [0] * 2500 + [1] + [0] * 2499')
    assert 'too large' in text and 'alike' not in text
    code = 'a = b = c = d = e = f = g = %d'
    assert dialog(trace_diff, code % 1, code % 2).split('\n')[2].endswith('f: 1; g: 1')
    assert re.search(r'Left out: \d+ variables', dialog(trace_diff, code % 10**20, code % 10**21, max_chars=400))


def test_failing_and_endless_sides(dialog):
    assert 'raised ZeroDivisionError' in dialog(trace_diff, OLD + 'mean([1])', OLD + 'mean([])')
    loop = 'def f(n):\n    while n != 0:\n        n -= 2\n'
    report = dialog(trace_diff, loop + 'f(4)', loop + 'f(3)', timeout=.3)
    assert 'while n != 0:  # true; n: -1' in report and 'B timed out' in report


def test_a_value_that_one_run_did_not_read_is_no_difference(dialog):
    code = 'row = [0] * 2000\nfor i in range(3000): last = {}'
    assert dialog(trace_diff, code.format('row'), code.format('row if i % 2 else row[:]')).startswith('No difference was found')


@pytest.mark.parametrize('code', ['for i in range(1000): print("big" if i {} 500 else "wee", "." * 9)', 'raise ValueError("x" * 500 + "{}" + "x" * 500)',
                                  'def f(password): return password + "{}"\nf("hunter2abc")'])
def test_outcomes_that_differ_where_their_text_is_cut_or_masked(dialog, code):
    assert not re.search('alike|are the same', dialog(trace_diff, code.format('>'), code.format('>=')))
    assert 'alike' in dialog(trace_diff, code.format('>'), code.format('>'))


STATE = """
class Missing: pass
class Account:
    def __init__(self): self.total = 0
    def add(self): self.total += 1; return self.total
def counter(n=0):
    def count():
        nonlocal n
        return (n := n + 1)
    return count
MISSING, blank, account, count = Missing(), Missing(), Account(), counter()
add = account.add
def get(x=MISSING): return int(x is MISSING)
def is_ours(x=account): return int(x is account)
def grow(xs=[], *, ys=[]): xs.append(1); ys.append(1); return len(xs) * len(ys)
class User:
    everyone, NOBODY, made = [], object(), 0
    def __init__(self): self.boss = User.NOBODY; User.everyone.append(self)
    def save(self): saved.append(1); User.made += 1; return len(saved) * User.made
def calls(): calls.n += 1; return calls.n
import functools, os
from random import random, seed
saved, user, calls.n = [], User(), 0
routes, push = {'save': user.save}, functools.partial(lambda xs: xs.append(1) or len(xs), [])
class Slot: __slots__ = ('v',)
@functools.cache
def usual(): return user
slot, stack = Slot(), []
usual(), (put := stack.append)
def mark(): blank.n = getattr(blank, 'n', 0) + 1; return blank.n
"""


@pytest.mark.parametrize('code', ['get()', 'is_ours()', 'grow()', 'count()', 'add()', 'mark()', 'add() * account.total', 'calls()', 'push()',
                                  'int(usual() is user)', 'put(0) or len(stack)',
                                  'int(not hasattr(slot, "v")) + (setattr(slot, "v", 0) or 0)',
                                  'routes["save"]()', 'int(user in User.everyone and user.boss is User.NOBODY)',
                                  'int(seed(5) or random() == __import__("random").Random(5).random())'])
def test_no_state_goes_from_one_side_to_the_other(dialog, code):
    exec(STATE, dialog.space)
    assert dialog(trace_diff, code, code).endswith('A → 1\nB → 1') and eval(code, dialog.space) == 1


@pytest.mark.parametrize('imported', [True, False])
def test_a_module_that_the_snippets_import_starts_the_same(dialog, module, imported):
    name = module('items = []\ndef add(): items.append(1); return len(items)').__name__
    if not imported: del sys.modules[name]
    assert dialog(trace_diff, *[f'import {name}; {name}.add()'] * 2).endswith('A → 1\nB → 1')


@pytest.mark.parametrize('timeout', [.1, 2])
def test_where_a_run_was_cut_off_is_no_difference(dialog, timeout):
    assert 'another way' not in dialog(trace_diff, 'while True: pass', 'x = 1\nwhile True: pass', timeout=timeout)


def test_a_syntax_error_names_its_side(dialog):
    with pytest.raises(SyntaxError, match='code_b'): dialog(trace_diff, '1', '1 +')


@pytest.mark.parametrize('base, note', [('object', ''), ('dict', '\nShared by both runs, since they cannot be copied: each Pipe')])
def test_a_copy_does_not_release_what_the_original_holds(dialog, base, note):
    exec(f'import os\nclass Pipe({base}):\n    def __del__(self): os.close(self.fd)\npipe = Pipe()\npipe.fd = os.dup(1)', dialog.space)
    assert dialog(trace_diff, *['bool(os.fstat(pipe.fd))'] * 2).endswith('B → True' + note)


def test_the_process_is_the_same_for_both_sides(python, tmp_path):
    (tmp_path/'pkg').mkdir()
    (tmp_path/'pkg/__init__.py').write_text('')
    (tmp_path/'pkg/sub.py').write_text('seen = []')
    code = ('import numpy; pass; from pkg import sub; sub.seen.append(1); os.chdir("pkg"); os.environ["N"] += "1"\n'
            'sub.seen, os.environ["N"], numpy.random.rand()')
    out = python(script=f'import os, pkg, tracetools\nos.environ["N"] = ""\nprint(tracetools.trace_diff(*[{code!r}] * 2), hasattr(pkg, "sub"))').stdout
    assert 'behave alike' in out and "B → ([1], '1', " in out and out.endswith('side effects: pkg.sub False\n')


def test_a_statement_that_only_one_side_ran_is_named(dialog):
    assert 'Only B ran 1 statement, first in <snippet>\n  B 2 x += 1  # x: 2' in dialog(trace_diff, 'x = 1', 'x = 1\nx += 1')


def test_a_result_that_is_one_of_the_live_objects(dialog):
    exec(STATE, dialog.space)
    assert dialog(trace_diff, 'add(); account', 'add(); add(); account').endswith('A → Account(total=1)\nB → Account(total=2)')


def test_a_method_of_a_library_singleton(dialog):
    exec('import numpy\nfrom numpy.random import rand', dialog.space)
    assert 'alike' not in dialog(trace_diff, 'numpy.random.seed(0); rand()', 'numpy.random.seed(1); rand()')


@pytest.mark.parametrize('start, imports', [('', 1), ('pass; ', 3)])
def test_how_often_a_package_is_imported(python, tmp_path, start, imports):
    (tmp_path/'pkg/data').mkdir(parents=True)
    (tmp_path/'pkg/__init__.py').write_text('print("importing")')
    (tmp_path/'pkg/data/mod.py').write_text('')
    out = python(script=f'import tracetools\nprint(tracetools.trace_diff(*["{start}import pkg.data.mod"] * 2))\nimport pkg.data.mod')
    assert (out.returncode, out.stdout.count('importing'), 'B finished' in out.stdout) == (0, imports, True)


def test_a_function_that_only_the_failing_input_reaches_is_no_edit(dialog):
    source = '''
def complain(text): raise ValueError(text)
def parse(row):
    limit = 100
    text = row.strip()
    if len(text) > limit or not text.isdigit(): complain(text)
    return int(text)
'''
    lines = dialog(trace_diff, source + 'parse(" 1")', source + 'parse(" x")').split('\n')
    assert 'went another way' in lines[0] and 'not text.isdigit():  # false' in lines[2] and 'not text.isdigit():  # true' in lines[3]
    assert [line.split()[0] for line in lines if 'text = row' in line or 'limit = 100' in line] == ['A', 'B', 'both']


def test_a_function_that_one_run_has_no_need_of_is_no_edit(dialog):
    source = 'def default(): return 5\ndef size(n):\n    n = n or default()\n    if n > 3: return "large"\n'
    text = dialog(trace_diff, source + 'size(0)', source + 'size(1)')
    assert 'if n > 3:  # true' in text.split('\n')[2] and 'return 5' in text and 'edited' not in text


def test_a_cache_does_not_carry_one_run_into_the_other(dialog):
    exec('import functools\n@functools.cache\ndef price(n): return n * RATE', dialog.space)
    sides = 'RATE = 1; price(3)', 'RATE = 2; price(3)'
    assert 'A → 3\nB → 6' in (text := dialog(trace_diff, *sides)) and 'Shared' not in text and not dialog.space['price'].cache_info().currsize
    exec('RATE = 1; price(9)', dialog.space)
    assert 'cannot be copied: the cache of price' in dialog(trace_diff, *sides)


@pytest.mark.parametrize('body', ['store[key] = 1', 'store[key.upper()] = 1', 'store.setdefault(key)', 'os.environ.get(key)'])
def test_the_same_write_under_another_key(dialog, module, body):
    dialog.space['put'] = module(f'import os\nstore = {{}}\ndef put(key):\n    {body}').put
    lines = dialog(trace_diff, 'put("a")', 'put("b")').split('\n')
    assert lines[0].startswith('The runs part') and "key: 'a'" in lines[2] and "key: 'b'" in lines[3]


def test_calls_that_were_not_followed_are_not_known_to_be_alike(dialog):
    exec('store = {}\ndef put(key): store[key] = 1', dialog.space)
    assert dialog(trace_diff, 'put("a")', 'put("b")').startswith('No difference was found')


def test_the_same_write_to_another_object(dialog, module):
    door = module('class Door:\n    def __init__(self, n): self.n = n\n    def open(self): self.is_open = True').Door
    dialog.space.update(a=door(1), b=door(2))
    assert dialog(trace_diff, 'a.open()', 'b.open()').startswith('The runs part')


@pytest.mark.parametrize('size', [1001, 50_000])
def test_large_results_show_where_they_differ(dialog, size):
    text = dialog(trace_diff, f'[0] * {size}', f'[0] * 700 + [1] + [0] * {size - 701}')
    assert 'alike' not in text and '[700] = 0' in text and '[700] = 1' in text


def test_a_long_string_shows_where_it_differs(dialog):
    source = 'def query(column):\n    sql = "a, " * 90 + column + " b," * 90\n'
    lines = dialog(trace_diff, source + 'query("price")', source + 'query("prize")').split('\n')
    assert re.search('sql: [^;]*price', lines[2]) and re.search('sql: [^;]*prize', lines[3])


def test_a_difference_past_the_recorded_steps_shows_in_the_counts(dialog):
    source = 'def spin(odd):\n    for i in range(400_000):\n        if i == odd: pass\n'
    text = dialog(trace_diff, source + 'spin(399_000)', source + 'spin(-1)')
    assert text.startswith('The runs part') and 'pass' in text
    assert dialog(trace_diff, *[source + 'spin(-1)'] * 2).startswith('No difference was found')


@pytest.mark.parametrize('holder, name', [('db = conn', 'conn|db'), ('db = {"main": conn}; del conn', 'each Connection')])
def test_a_shared_connection_is_named(dialog, module, holder, name):
    dialog.space['shop'] = shop = module(f'import sqlite3\nconn = sqlite3.connect(":memory:")\n{holder}\ndef is_open(): return bool(db)')
    assert re.search(f'Shared by both runs.*: ({name})$', dialog(trace_diff, *['shop.is_open()'] * 2))
    (shop.db['main'] if isinstance(shop.db, dict) else shop.db).close()


def test_a_memmap_is_shared_and_not_copied(dialog, tmp_path):
    numpy = pytest.importorskip('numpy')
    mapped = numpy.memmap(tmp_path/'data', mode='w+', shape=100)
    dialog.space.update(mapped=mapped, parts=[numpy.asarray(mapped)[:5]], ids=(id(mapped), mapped.ctypes.data))
    text = dialog(trace_diff, *['(id(mapped), parts[0].ctypes.data) == ids'] * 2)
    assert 'A → True\nB → True' in text and 'cannot be copied: each ndarray, mapped' in text


def test_copying_ends_at_the_timeout_and_runs_nothing(dialog):
    exec('class Slow(list):\n    def __deepcopy__(self, memo):\n        while True: pass\nslow, ran = Slow(), []', dialog.space)
    with pytest.raises(TimeoutError, match='Copying the variables'): dialog(trace_diff, *['ran.append(slow)'] * 2, timeout=.2)
    assert dialog.space['ran'] == []


def test_saved_recordings_are_compared_without_their_source(module, tmp_path):
    def saved(source):
        mod = module(source)
        tracetool(mod.mean, [[0, 0, 3]]).save(path := tmp_path/f'{mod.__name__}.trace')
        (tmp_path/f'{mod.__name__}.py').unlink()
        return load(path).recording
    assert compare_recordings(saved(OLD), saved('\n' + OLD), 4000).startswith('The two runs behave alike')
    assert 'total: -3' in compare_recordings(saved(OLD), saved(OLD.replace('+=', '-=')), 4000)


def test_masked_values_are_not_taken_to_be_equal():
    def login(password): return password + '!'
    a, b = (tracetool(login, [given]).recording for given in ('hunter2abc', 'hunter3xyz'))
    assert not re.search('alike|hunter', compare_recordings(a, b, 4000))


def test_a_trusted_repr_is_used_by_why_and_diff(dialog, module):
    dialog.space['Tag'] = tag = module('class Tag:\n    def __repr__(self): return "".join(map(chr, (60, 84, 62)))').Tag
    for tool, code in (trace_why, ['Tag()']), (trace_diff, ['Tag()', '1']):
        assert '<T>' in dialog(tool, *code, trust=tag) and '<T>' not in dialog(tool, *code)


@pytest.mark.parametrize('edit', ['store["b"] = 1', 'other["a"] = 1', 'store["a"] = 1; log.append(1)', 'global n; store["a"] = n = 1'])
def test_an_edit_that_writes_elsewhere_is_not_alike(dialog, edit):
    source = 'store, other, log = {{}}, {{}}, []\ndef put():\n    {}\nput()'
    assert 'alike' not in dialog(trace_diff, source.format('store["a"] = 1'), source.format(edit))


DETOURS = '''
cache, log = {}, []
def rate(kind):
    if kind not in cache: cache[kind] = len(kind) * 0 + 2
    return cache[kind]
def bill(items, verbose):
    total = 0
    for kind, weight in items:
        if verbose: log.append(kind)
        price = rate(kind)
        if weight > 20: price += 5
        total += price
    return total
'''


def test_the_runs_are_lined_up_again_after_detours(dialog):
    a, b = (DETOURS + f'bill({arguments})' for arguments in ("[('a', 1), ('a', 1), ('b', 20)], False", "[('a', 1), ('c', 1), ('b', 21)], True"))
    comparison = dialog(trace_diff, a, b).comparison
    assert [(link.statement.text, link.indexes) for link in comparison.parting.links] == [('if weight > 20:', [2])] * 2
    assert [link.statement.text for link in comparison.detours] == ['if verbose:', 'if verbose:', 'if kind not in cache:', 'if verbose:']


def test_if_every_branch_is_a_detour_the_value_leads(dialog):
    code = 'log = []\ndef area(r, verbose):\n    if verbose: log.append(r)\n    return r * r\n'
    comparison = dialog(trace_diff, code + 'area(2, False)', code + 'area(3, True)').comparison
    assert (comparison.parting.links[0].statement.text, len(comparison.detours)) == ('return r * r', 1)


def test_an_item_under_a_key_that_is_an_object(dialog):
    code = 'import sympy\ndef f(n):\n    table = {}\n    table[sympy.Symbol("x") + n, 0] = 1\n    return n\n'
    assert 'table: {(x + 2, 0): 1}' in dialog(trace_diff, code + 'f(1)', code + 'f(2)')
