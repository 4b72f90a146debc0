"`trace_why` follows each kind of dependence and nothing else."
from pathlib import Path

import pytest

from facts import Page

from tracetools import load, trace_find, trace_show, trace_why, tracetool
from tracetools.explain.chain import chain_of
from tracetools.views.chains import chain_view
from tracetools.views.document import Line
from tracetools.views.text import as_text


def shown(report, max_chars=4000): return Page(chain_view(report.chain), max_chars)
def why(recording, name=None, **options): return as_text(chain_view(chain_of(recording, name, **options)), 4000)


# Statements marked `# yes` must be in the chain, and those marked `# no` must not.
CHAINS = {
    'assignments': '''
        a = 100  # no
        a = 1  # yes
        other = 2  # no
        b = a + 1  # yes
        b''',
    'arguments and returns': '''
        def first(used, unused):
            noise = unused * 2  # no
            return used + 1  # yes
        x = 10  # yes
        y = 20  # no
        first(x, unused=y)''',
    'attributes through an alias': '''
        class Box:
            def fill(self, v):
                self.size = v  # yes
                self.colour = 'red'  # no
        box = Box()
        alias = box  # yes
        alias.fill(3)  # yes
        box.size''',
    'items through an alias': '''
        grid = [[0, 0], [0, 0]]
        row = grid[1]  # yes
        row[0] = 5  # yes
        row[1] = 6  # no
        grid[0][0] = 7  # no
        grid[1][0]''',
    'a list that its own name replaces': '''
        xs = [3]
        xs.append(1)  # yes
        xs = sorted(xs)  # yes
        xs[0]''',
    'a walk along links': '''
        a, b, c = {'v': 1}, {'v': 2}, {'v': 3}
        a['next'] = b  # yes
        b['next'] = c  # no
        node = a
        node = node['next']  # yes
        node['v']''',
    'an index that the item replaces': '''
        parent, i = [0, 0, 0], 2
        parent[2] = 1  # yes
        parent[1] = 0  # no
        i = parent[i]
        i''',
    'spread keywords': '''
        def g(x): return x
        options = {'x': 1}
        options['x'] = 5  # yes
        g(**options)''',
    'an indexer': '''
        import pandas
        df, other = pandas.DataFrame({'a': [1, 2]}), pandas.DataFrame({'a': [1, 2]})
        df.loc[0, 'a'] = 100  # yes
        df.loc[df['a'] < 5, 'a'] *= 2  # yes
        other.loc[0, 'a'] = 7  # no
        df['a'].sum()''',
    'a view of an array': '''
        import numpy
        a = numpy.zeros(4)
        part, doubled = None, a * 2
        part = a[1:3]
        part[0] = 99  # yes
        doubled[1] = 5  # no
        a[1]''',
    'the call that made a closure': '''
        def scaler(n):
            def scale(x): return x * n
            return scale
        double = scaler(2)  # yes
        triple = scaler(3)  # no
        double(5)''',
    'objects that get no name': '''
        class Item:
            def __init__(self, price):
                self.total = price * 100  # yes
        items = []
        for price in (1, 2): items.append(Item(price))
        sum(item.total for item in items)''',
    'an alias from a call': '''
        accounts, other = {'a': {'balance': 1}}, {'balance': 2}
        mine = accounts.get('a')
        mine['balance'] -= 5  # yes
        other['balance'] = 0  # no
        sum(v['balance'] for v in accounts.values())''',
    'a trie': '''
        node = root = {}
        node = node.setdefault('a', {})  # yes
        node['end'] = True  # yes
        len(str(root))''',
    'a write that failed': '''
        port, settings = 80, {}
        try:
            port = settings['port']  # yes
        except KeyError: pass
        port''',
    'class attributes': '''
        class Shop:
            rate = 2  # no
            fee = 1  # yes
            name = 'x'  # no
            def cost(self, x): return x * self.rate + Shop.fee
        Shop.rate = 5  # yes
        Shop().cost(3)''',
    'the choice of a function': '''
        def up(x): return x + 1
        def down(x): return x - 1
        mode = 'down'  # yes
        step = up if mode == 'up' else down  # yes
        step(3)''',
    'a default': '''
        k = 4  # yes
        def times(x, m=k): return x * m
        times(2)''',
    'a namesake in a library': '''
        class Store:
            def get(s, key, unused): return key
        key = 2  # yes
        options = {'x': 5}  # yes
        Store().get(key, 0) * options.get('x')''',
    'an item that a callee did not write': '''
        def note(seen, x):
            if x > 5:  # yes
                seen['k'] = x
        seen = {'k': 0}
        note(seen, 1)
        seen['k']''',
    'a target whose index is assigned next': '''
        xs, i = [0, 0, 0], 0
        xs[i], i = 1, 2  # yes
        xs[0]''',
    'writes to a buffer': '''
        import io, json
        out = io.StringIO()
        n = out.write('a')  # yes
        print('b', file=out)  # yes
        json.dump([1], out)  # yes
        out.getvalue()''',
    'a namesake in a class': '''
        rate = 2  # yes
        class Loan:
            rate = 9  # no
            def first(a, b): return a
        other = 4  # no
        Loan.first(rate, other)''',
    'mutating methods': '''
        def add(out, v):
            out.append(v)  # yes
        xs, ys = [], []
        add(xs, 1)
        ys.append(2)  # no
        sum(xs)''',
    'contents of the result': '''
        def build():
            table = {'a': []}
            inner = table['a']
            inner.append(1)  # yes
            spare = [2]  # no
            return table
        build()''',
    'contents of a returned value': '''
        def evens(n):
            out, spare = [], []
            for i in range(n):
                spare.append(i)  # no
                out.append(2 * i)  # yes
            return out
        assert evens(2) == []''',
    'a return that was not reached': '''
        def find(xs):
            for x in xs:
                seen = x  # no
                if x > 9:  # yes
                    return x
        find([9])''',
    'conditions and guards': '''
        def f(n, loud):
            if loud:  # no
                print('hi')
            if n < 0:  # yes
                return 0
            if n % 2:  # yes
                return 1
        f(3, False)''',
    'the branch not taken': '''
        class Order:
            rate = 0
            def check(self, n):
                if n > 50:  # yes
                    self.rate = 10
                if n > 99:  # no
                    self.note = 'big'
        order = Order()
        order.check(50)
        order.rate''',
    'an early break': '''
        total = count = 0
        for n in range(9):
            total += n  # yes
            count += 1  # no
            if n == 3:  # yes
                break
        total''',
    'library calls': '''
        import heapq
        heap = [5]
        unrelated = sorted([3, 1])  # no
        heapq.heappush(heap, 1)  # yes
        smallest = min(heap)  # yes
        smallest''',
    'closures, globals and generators': '''
        scale = 3  # yes
        def make():
            base = 1  # yes
            spare = 2  # no
            def numbers():
                yield base * scale  # yes
            return numbers
        for n in make()():
            last = n
        last''',
    'an exception': '''
        def ratio(a, b):
            return a / b  # yes
        def parse(text):
            try:
                return int(text)  # yes
            except ValueError:
                return 0  # yes
        label = 'x'  # no
        ratio(1, parse('n/a'))''',
    'a defaultdict that is read': '''
        from collections import defaultdict
        stock = defaultdict(int)
        stock['bolts'] = 5  # yes
        known = stock['bolts']  # no
        missing = stock['nuts']  # yes
        len(stock)''',
    'an error that is suppressed': '''
        from contextlib import suppress
        port, settings = 80, {}
        with suppress(KeyError):
            host = settings['host']  # yes
            port = 8080
        with suppress(KeyError):
            user = settings['user']  # no
        port''',
    'an error in a callee that is suppressed': '''
        from contextlib import suppress
        def load(into, text):
            n = int(text)  # yes
            into['port'] = n
        settings = {'port': 80}
        with suppress(ValueError): load(settings, 'x')
        settings['port']''',
    'a test on another object': '''
        class Order:
            rate = 0
            def bulk(self, n):
                if n > 50:  # yes
                    self.rate = 10
            def loyal(self, years):
                if years > 5:  # no
                    self.rate = 5
        mine, other = Order(), Order()
        mine.bulk(1)
        other.loyal(1)
        mine.rate''',
    'a write that a later one hides': '''
        xs = [0]
        xs[0] = 1  # yes
        first = sum(xs)
        xs[0] = 2  # no
        xs[0] = 3  # yes
        first + sum(xs)''',
    'calls in a comprehension': '''
        def double(x):
            return x * 2  # yes
        def keep(x):
            return x > 1  # yes
        def other(x):
            return -x  # no
        spare = [other(x) for x in (1, 2)]
        lazy = (double(x) for x in [x for x in (1, 2) if keep(x)])
        sum(lazy)''',
    'a call among the arguments of a library': '''
        import heapq
        def rank(x):
            return -x  # yes
        heap = []
        heapq.heappush(heap, rank(1))  # yes
        heap[0]''',
    'a closure that assigns': '''
        def counter():
            n = 0
            def bump(by):
                nonlocal n
                n += by  # yes
                return n
            return bump
        mine = counter()
        mine(1)  # yes
        total = mine(2)
        mine(5)  # no
        total''',
    'objects that are unpacked': '''
        pair = [[0], [0]]
        pair[0][0] = 5  # yes
        first, second = pair[0], pair[1]
        first, second = sorted(pair, reverse=True)
        first[0]''',
    'a generator that is made before it is used': '''
        def above(limit, xs):
            for x in xs:
                if x > limit: yield x
        limit = 1  # yes
        xs = [0]
        xs.append(2)  # yes
        big = above(limit, xs)
        other = [3]  # no
        sum(big)''',
    'a container in a tuple that is returned': '''
        def split():
            found, spare = [], []
            found.append(1)  # yes
            spare.append(2)  # no
            return found, spare
        mine, rest = split()
        sum(mine)''',
    'what is inside the items that are counted': '''
        rows = [{}]
        rows.append({})  # yes
        rows[0]['v'] = 1  # no
        len(rows)''',
    'coroutines': '''
        import asyncio
        async def fetch(n):
            await asyncio.sleep(0)  # no
            return n * 2  # yes
        value = await fetch(2)
        assert value == 5''',
}


@pytest.mark.parametrize('kind', CHAINS)
def test_dependence(dialog, kind):
    report = dialog(trace_why, CHAINS[kind])
    marked = {statement.strip(): mark == 'yes' for statement, _, mark in (line.partition('  # ') for line in CHAINS[kind].split('\n')) if mark}
    assert {statement: f' {statement}' in report for statement in marked} == marked, report


def test_nearest_first_with_loops_folded(dialog):
    page = shown(dialog(trace_why, 't = 0\nfor i in range(1000):\n    t += -999 if i == 700 else 1\nt * 2'))
    assert [(line.number, line.hits, line.ask.options['step']) for line in page.all(Line)] == [(4, 1, 2003), (3, 1000, 2001), (2, 1000, 2000), (1, 1, 1)]
    assert (-299, 1) in page.picks('t +=', 't') and page.notes('t +=') == ['last at step 2001']


def test_name_and_line(dialog):
    code = 'a = 1\nx = a\nb = 2\nx = b\nz = 0'
    assert 'b = 2' in (last := dialog(trace_why, code, name='x')) and 'a = 1' not in last and 'Why x is 2' in last
    assert 'a = 1' in (early := dialog(trace_why, code, name='x', line=2)) and 'b = 2' not in early
    assert 'No statement that ran names y' in dialog(trace_why, code, name='y')


def test_limits_and_guesses_are_stated(dialog):
    assert 'the steps are samples' in dialog(trace_why, 't = 0\nfor i in range(500_000): t += i\nt', timeout=0)
    assert 'assumed to change' in dialog(trace_why, 'import random\nxs = list(range(50))\nrandom.shuffle(xs)\nxs')
    report = dialog(trace_why, 'v0 = 1\n' + ''.join(f'v{n + 1} = v{n} + 1\n' for n in range(500)) + 'v500', max_chars=600)
    assert len(report) <= 600 and 'v500 = v499 + 1' in report and 'Left out' in report


def test_why_follows_a_named_library(dialog):
    assert 'del base_parts[-1]' in dialog(trace_why, 'from urllib.parse import urljoin\nurljoin("http://h/a/b", "c")', target_func='urllib.parse.urljoin')


FILL = 'xs = [0] * 5000\nfor i in range({}):\n    xs[0] = i\n    top = max(xs)\ntop'


@pytest.mark.parametrize('rounds, expected', [(100, '[99, 0, '), (3000, '<list of 5000, not read>')])
def test_a_step_never_shows_an_earlier_state_of_a_large_value(dialog, rounds, expected):
    values = shown(dialog(trace_why, FILL.format(rounds))).values('max(xs)')
    assert values['top'] == str(rounds - 1) and values['xs'].startswith(expected)


def test_a_crowded_chain_keeps_names_and_counts_whole(dialog):
    steps = ''.join(f'total += {n}\n' for n in range(60))
    text = dialog(trace_why, f'total = 0\n{steps}for n in range(9): running_sum_of_all = total = total + n * 10**6\ntotal', max_chars=700)
    assert 'Left out: ' in text and shown(text, 700).values('running_sum')['running_sum_of_all'] == '1770, <7 more hits>, 36001770'


def test_a_unittest_assertion_changes_nothing(dialog):
    text = dialog(trace_why, '''
        import unittest
        case, a = unittest.TestCase(), 1
        case.assertEqual(7, 7)
        case.assertEqual(a, 2)''')
    assert 'case, a =' in text and '7, 7' not in text


@pytest.mark.parametrize('gathering, start', [
    ('await asyncio.gather(price(1), price(2))', 'await check()'), ('await asyncio.gather(price(1), price(2))', 'asyncio.run(check())'),
    ('list(ThreadPoolExecutor().map(lambda n: asyncio.run(price(n)), [1, 2]))', 'await check()')])
def test_a_failure_is_followed_into_tasks_and_threads(dialog, gathering, start):
    text = dialog(trace_why, f'''
        import asyncio
        from concurrent.futures import ThreadPoolExecutor
        async def price(n):
            await asyncio.sleep(.02)
            return n * 7
        async def check():
            unrelated = await price(100)
            prices = {gathering}
            assert prices == [1, 2]
        {start}''')
    assert shown(text).line('return n * 7').hits == 2 and 'unrelated' not in text


def test_a_crowded_chain_gives_the_last_of_several_long_values(dialog):
    steps = ''.join(f'total += {n}\n' for n in range(60))
    text = dialog(trace_why, f'total = 10**9\n{steps}for n in range(9): total += n\ntotal', max_chars=700)
    assert shown(text, 700).picks('total += n', 'total')[-1] == (1000001806, 1)


@pytest.mark.parametrize('size', [3, 3000])
@pytest.mark.parametrize('copy', ['[x for x in rows if x["v"] > 1]', 'sorted(rows, key=lambda x: -x["v"])', 'rows[1:]', 'rows.copy()',
                                  'list(filter(None, rows))'])
def test_a_write_through_a_shallow_copy(dialog, copy, size):
    text = dialog(trace_why, f"""
        rows, others = [{{'v': n}} for n in range({size})], [{{'v': 1}}]
        todo = {copy}
        for r in todo:
            if r['v'] == {size // 2 + 1}: r['v'] = 0
        for o in others: o['v'] = 9
        sum(r['v'] for r in rows)""")
    assert "r['v'] = 0" in text and "o['v'] = 9" not in text


def test_a_write_through_a_copied_dict(dialog):
    code = "defaults = {'tags': []}\nmine = {**defaults}\nmine['tags'].append('x')\nmine['new'] = 1\nstr(defaults)"
    assert "append('x')" in (text := dialog(trace_why, code)) and "['new'] = 1" not in text


def test_what_made_the_value_comes_before_the_conditions(dialog):
    chain = dialog(trace_why, """
        def work(n): return n * 3
        def main(n, name=None):
            result = work(n)
            if name is None: name = 'main'
            if not name: return 0
            return result
        main(2)""").chain
    roles = {link.statement.text: link.role for link in chain.links}
    assert list(roles)[:4] == ['main(2)', 'return result', 'result = work(n)', 'return n * 3']
    assert [roles['if not name:'], roles['if name is None:']] == ['untaken', 'condition']


def test_a_rare_cause_in_a_long_loop(dialog):
    text = dialog(trace_why, """
        def price(i):
            if i == 12_345: return -1
            return 2
        total, rate, spare = 0, 1, 0
        for i in range(20_000):
            if i == 700: rate = 3
            if i == 701: rate = 1
            if i == 900: spare = 5
            total += price(i) * rate
        total""")
    assert all(part in text for part in ('return -1', 'rate = 3', 'Approximate')) and 'spare = 5' not in text
    assert shown(text).line('total +=').hits == 20000


NAN = 'x, scale = 1e300, 1000\nfor i in range(50):\n    x = x * scale - x\n    y = x + 1\n'


@pytest.mark.parametrize('last, question', [('y', {}), ('pass', {'name': 'y'})])
def test_a_nan_is_explained_where_it_was_first_made(dialog, last, question):
    answer = dialog(trace_why, NAN + last, **question)
    assert (answer.chain.step.statement.text, answer.chain.step.at) == ('x = x * scale - x', 3) and 'NaN' in answer.split('\n')[1]


def test_questions_at_a_step(dialog):
    recording = dialog(trace_why, 'a = 1\nx = a\nb = 2\nx = b\nx').chain.recording
    picked = [recording.step(2), recording.step(4)]
    for early in why(recording, 'x', step=2), why(recording, step=2), why(recording, 'x', steps=picked), why(recording, 'x', step=3):
        assert 'a = 1' in early and 'b = 2' not in early.partition('last first:')[2]
    assert 'no step 99' in why(recording, step=99) and 'held at no' in why(recording, steps=[])


def test_a_question_where_a_condition_first_held(dialog):
    dialog(trace_why, 't = 0\nfor i in range(9): t += i\nt')
    text = trace_show('why', name='t', when='t > 5')
    assert 'Why t is 6' in text and 't += i  # 4 hits' in text


def test_a_loaded_recording_needs_no_source(module, tmp_path):
    shop = module("""
        class Shop:
            @staticmethod
            def total(xs):
                note = '''
        at the margin'''
                scale = lambda x: x * 2
                def add(a, b): return a + b
                return add(scale(xs[0]), 1)""")
    traces = tracetool(shop.Shop.total, [[4]])
    traces.save(tmp_path/'run.trace')
    Path(shop.__file__).unlink()
    text = why(load(tmp_path/'run.trace').recording)
    assert text == why(traces.recording) and 'return a + b  # step 4; → 9' in text and 'note =' not in text


def test_a_crowded_chain_drops_plumbing_and_mere_conditions_first(dialog):
    handed_on = ''.join(f'v{n + 1} = v{n}\n' for n in range(3))
    checks = ''.join(f'if level > {n + 100}: result = level\n' for n in range(60))
    code = f'level, done = 0, 0\nif level <= 0:\n    done = 1\na, b = done, 5\na, b = b, a\nv0 = a + b\n{handed_on}result = v3 * 2\n{checks}result'
    for max_chars in 500, 1500:
        text = dialog(trace_why, code, max_chars=max_chars)
        assert all(line in text for line in ('a, b = b, a', 'v0 = a + b', 'if level <= 0:')), text
        assert ('if level >' in text) == (max_chars > 500), text


def test_values_go_before_statements_and_only_as_far_as_needed(dialog):
    code = 'v0 = 1\n' + ''.join(f'v{n + 1} = v{n} + 1\n' for n in range(60)) + 'v60'
    text = dialog(trace_why, code, max_chars=1700)
    assert all(f'v{n + 1} = v{n} + 1' in text for n in range(60)) and 1650 < len(text) <= 1700
    assert (shown(text, 1700).values('v59 ='), shown(text, 1700).values('v1 =')) == ({'v59': '60', 'v58': '59'}, {})


def test_a_cut_chain_names_the_call_that_goes_on(dialog):
    text = dialog(trace_why, 'v0 = 1\n' + ''.join(f'v{n + 1} = v{n} + 1\n' for n in range(99)) + 'v99', max_chars=600)
    further = eval(text.partition('More: ')[2], {'trace_show': trace_show})
    statement = further.split('\n')[1].rpartition(': ')[2]
    assert statement.endswith(' + 1') and statement not in text


def test_a_change_by_code_that_was_not_followed_is_told_with_the_search_that_shows_it(dialog):
    code = 'import argparse\nopts = argparse.Namespace(n=1)\nparser.parse_args(["-n", "5"], opts)\nopts.n * 2'
    exec('import argparse; parser = argparse.ArgumentParser(); parser.add_argument("-n", type=int)', dialog.space)
    answer = dialog(trace_why, code.replace('parser.parse', 'same = parser.parse'))
    assert 'Code that was not followed changed opts.n: 1 → 5' in answer
    dialog.space['trace_find'] = trace_find
    assert 'setattr(namespace, self.dest, values)' in eval(answer.partition('To see where: ')[2].partition('\n')[0], dialog.space)


def test_a_change_that_a_recorded_step_made_is_not_put_down_to_other_code(dialog):
    code = 'import copy\nclass Box: pass\nbox = Box()\nbox.n = [1]\ndef bump(b): b.n.append(2)\nbump(box)\ncopy.copy(box.n)'
    assert 'not followed' not in dialog(trace_why, code)
