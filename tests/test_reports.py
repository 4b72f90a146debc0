"The deciding value is in the report of one call, or of two."
import argparse
import html
import re
import shlex
import sys
import warnings
from urllib.parse import urljoin  # noqa: F401

import numpy as np
import pandas as pd
import pytest
from compare import load
from facts import page
from markdown_it import MarkdownIt

from tracetools import fmt_trace, trace_code, trace_show, tracetool
from tracetools.values.snapshots import anomaly
from tracetools.views.document import Line


def report(*args, **options):
    text = str(tracetool(*args, **options))
    assert len(text) <= options.get('max_chars', 4000)
    return text


def revenue(rows):
    total = 0
    for r in rows:
        price = r['price']
        if price > 99:
            print('refund')
        total += price * r['qty']
    return total


def rows(n, at, price): return [{'qty': 1 + i % 3, 'price': price if i == at else 2.5 + i % 5} for i in range(n)]


@pytest.mark.parametrize('price', [-2500.0, float('nan'), 98, 0.0 - 1])
def test_bad_row_700_of_1000(price):
    shown = page(tracetool(revenue, [rows(1000, 700, price)]))
    assert repr((price, 1)) in map(repr, shown.picks("price = r['price']", 'price'))
    assert shown.line('if price').ways == {'true': 0, 'false': 1000} and shown.notes("print('refund')") == ['never ran']


def test_bad_row_700_000_of_a_million():
    data = rows(1_000_000, 700_000, -2500.0)
    first = report(revenue, [data], timeout=0)
    assert re.search(r'1000000 hits; values from \d+ of the hits', first) and '`when`' in first and 'ends as 8994989.5' in first
    assert 'price: -2500.0' in report(revenue, [data], when='price < 0', timeout=0)
    data[700_000] = {'qty': 1, 'price': '2,50'}
    assert "r={'qty': 1, 'price': '2,50'}" in report(revenue, [data], timeout=0)


def test_bad_row_in_a_late_call():
    def cost(r):
        price = r['price']
        return price * r['qty']
    text = report(lambda: sum(map(cost, rows(5000, 4000, -7))), target_func=cost, when='price < 0')
    assert "call 4001 (r={'qty': 2, 'price': -7}) → -14 (arguments as they were when the condition held)" in text


def test_wrong_result_in_call_40_of_50():
    def square(n):
        if n == 40: return n + n
        return n * n
    assert 'call 40 (n=40) → 80' in report(lambda: [square(n) for n in range(1, 51)], target_func=square)


def test_balance_that_goes_wrong():
    class Account:
        def __init__(self): self.owner, self.balance = 'ann', 1000
        def apply(self, amounts):
            for amount in amounts: self.balance -= amount
    shown = page(tracetool(Account().apply, [[1] * 120 + [5000] + [1] * 179]))
    assert (-4120, 1) in shown.picks('self.balance -=', 'self.balance')
    assert shown.picks('for amount', 'amount') == [(1, 120), (5000, 1), (1, 179)]


def test_where_nan_enters():
    def normalise(x):
        centred = x - x.mean(axis=0)
        spread = centred.std(axis=0)
        scaled = centred / spread
        return scaled.sum()
    text = report(normalise, [np.column_stack([np.arange(500.), np.ones(500)])])
    first = ' '.join(text.split('\n')[1:3])
    assert 'scaled = centred / spread' in first and '500 NaN' in first and 'warned: RuntimeWarning' in text


def test_where_nan_enters_a_large_array_in_place():
    def train(steps):
        w = np.ones(5000)
        for step in range(steps): w *= np.nan if step == 700 else 0.999
    w = tracetool(train, [1000]).summary.functions[0].tallies[-1].variables[0]
    assert next(p.start for p in w.picks if anomaly(p.value)) == 700 and '5000 NaN' in report(train, [1000])


def test_pandas_index_misalignment():
    def add_total(df):
        kept = df[df.qty > 1]
        prices = pd.Series([2., 3.])
        total = kept.qty * prices
        return total.sum()
    text = report(add_total, [pd.DataFrame({'qty': [1, 1, 5, 6]})])
    assert 'index [2, 3]' in text and 'Series((2,) float64) [2, 3]' in text and '4 NaN' in text


def test_endless_loop():
    def search(xs, x):
        low, high = 0, len(xs)
        while low < high:
            middle = (low + high) // 2
            if xs[middle] < x: low = middle
            else: high = middle
    text = report(search, [[1, 3, 5, 7], 6], timeout=.3)
    assert 'timed out' in text.split('\n')[0] and 'low=2' in text and 'high=3' in text and re.search(r'middle: 2, 3, 2 \((no change seen in )?\d+', text)


def test_endless_recursion():
    def down(n):
        if n == 0: return 0
        return down(n - 2)
    text = report(down, [5])
    assert 'RecursionError' in text.split('\n')[0] and 'call 3 (n=1)' in text and 'call 4 (n=-1)' in text and text.count('maximum recursion depth') <= 3
    assert 'true 0' in text


def test_wrong_cell_of_a_table():
    def paths(n):
        dp = [[1] * n for _ in range(n)]
        for i in range(1, n):
            for j in range(1, n):
                dp[i][j] = dp[i-1][j] + dp[i][j-1] if (i, j) != (37, 2) else 0
        return dp[-1][-1]
    text = report(paths, [80], when='dp[i][j] != dp[i-1][j] + dp[i][j-1]')
    assert all(fact in text for fact in ('dp[i][j]: 0', 'i: 37', 'j: 2')) and 'dp[i - 1][j]:' not in text  # that part did not run there


def test_why_urljoin_drops_a_segment():
    shown = page(tracetool('urljoin', ['http://host/api/v1', 'users']))
    assert shown.values('del base_parts[-1]') == {'base_parts': "['', 'api']"} and "['', 'api', 'v1']" in shown.text


def test_why_argparse_takes_a_number_for_an_option():
    parser = argparse.ArgumentParser(exit_on_error=False)
    parser.add_argument('--x', type=float)
    if parser._negative_number_matcher.match('-1e3'): pytest.skip('this argparse reads -1e3 as a number')
    name, closure = 'argparse.ArgumentParser._parse_optional', 'argparse.ArgumentParser._parse_known_args.<locals>.consume_optional'
    first = trace_code('parser.parse_args(["--x", "-1e3"])')
    assert 'argparse.ArgumentParser.parse_args' in first and name in trace_show('calls') and closure in trace_show('calls')
    second = trace_code('parser.parse_args(["--x", "-1e3"])', name)
    assert re.search(r'_negative_number_matcher.match\(arg_string\): +# false;.*re.compile', second) and len(second) <= 4000
    assert 'consume_optional  argparse.py' in trace_code('parser.parse_args(["--x", "1"])', closure)


def test_output_warnings_and_caught_exceptions(capsys):
    def f():
        print('hello')
        warnings.warn('careful', stacklevel=1)
        for text in ('1', 'x', 'y'):
            try: int(text)
            except ValueError: pass
        return [n for n in range(10) if n % 3]
    with pytest.warns(UserWarning): text = report(f)
    assert capsys.readouterr().out == 'hello\n'
    assert all(fact in text for fact in ('| hello', 'warned: UserWarning: careful', 'matched 2', 'kept 6 of 10'))
    assert '''raised 2 times, first ValueError("invalid literal for int() with base 10: 'x'")''' in text


def test_expressions_that_never_work_are_reported():
    data = [rows(3, 0, 1)]
    assert "when='prise > 1' never evaluated: NameError" in report(revenue, data, when='prise > 1')
    assert 'never evaluated: KeyError' in report(revenue, data, watch=['r["cost"]'])
    assert 'was never true' in report(revenue, data, when='price > 99') and tracetool(revenue, data, when='price > 99') == []


def test_an_empty_trace_says_why(): assert 'C version' in report('json.loads', ['"a"'], target_func='json.decoder.py_scanstring')


@pytest.mark.parametrize('max_chars', [1, 50, 300, 1000, 4000])
def test_budget_is_hard_and_drops_are_counted(max_chars):
    f = load('def f(x):\n' + ''.join(f'    v{n} = x * {n}\n' for n in range(2000)) + '    return v1999')['f']
    text = report(f, [3], max_chars=max_chars)
    if max_chars >= 300:
        shown = len(page(tracetool(f, [3]), max_chars=max_chars).all(Line))
        assert f'Left out: {2001 - shown} statements' in text and 'max_chars' in text and 'return v1999' in text


def test_markdown_keeps_text_as_text():
    nasty = ['a | b', '`x` ``y``', '$a$ $$b$$', '<script>alert(1)</script>', 'back\\|slash', '*em* [link](u) &amp;', '|\\', '`']
    f = load('def f():\n' + ''.join(f'    v{n} = {text!r}\n' for n, text in enumerate(nasty)) + '    print("```\\n<b>")')['f']
    markdown = fmt_trace(tracetool(f))
    rendered = MarkdownIt('commonmark').enable('table').render(markdown)
    cells = [html.unescape(re.sub('<.*?>', '', cell)) for cell in re.findall(r'<td.*?>(.*?)</td>', rendered)]
    assert cells[:-3] == [cell for n, text in enumerate(nasty) for cell in (f'v{n} = {text!r}', '1', f'v{n}: {text!r}')]
    assert not re.search('<script|<b>|<em>|<a ', rendered) and '$' not in re.sub('(?s)<code>.*?</code>', '', rendered)
    assert '&#' not in markdown and '<code>' not in markdown


def test_markdown_reads_as_source_and_keeps_to_the_budget(dialog):
    assert "`_whitespace_only_re: re.compile('^[ \\t]+$'" in fmt_trace(dialog(trace_code, """
        import re
        _whitespace_only_re = re.compile('^[ \\t]+$')
        _whitespace_only_re"""))
    dialog.space['df'] = pd.DataFrame({'a': range(100), 'k': [1, 2] * 50})
    assert len(fmt_trace(dialog(trace_code, "df.query('a > 36').groupby('k').agg('sum')"))) < 1000
    for max_chars in 700, 4000:
        traces = tracetool('tomllib.loads', ['[a]\nx = [1, 2.5, "s"]'], target_func='tomllib', max_chars=max_chars)
        for markdown in fmt_trace(traces), fmt_trace(list(traces), max_chars):
            assert max_chars / 2 < len(markdown) <= max_chars and 'Left out: ' in markdown


@pytest.mark.parametrize('body', ['sorted(xs, key=lambda x: 1 / x)', 'sum(1 / x for x in xs)', 'list(iter(1 / x for x in xs))'])
def test_a_failure_in_a_lambda_or_a_generator_names_its_call(body):
    space = load(f'def f(xs): return {body}\ndef run(): return [f([300 - n, 7]) for n in range(400)]')
    failure = tracetool(space['run'], target_func=space['f']).summary.failure
    assert (failure.call, (failure.values | failure.variables)['x']) == (301, 0)


def test_when_counts_no_hits_in_a_lambda():
    def f(xs): return sorted(xs, key=lambda x: -x)
    assert 'held at 1 hits' in report(f, [[1, 2, 3]], when='True')


@pytest.mark.parametrize('size, at', [(1000, 613), (50_000, 40_000)])
def test_the_values_with_which_a_statement_went_a_rare_way(size, at):
    def parse(lines):
        total = 0
        for line in lines:
            try: total += int(line)
            except ValueError: pass
            if line[:2] == '00': continue
    lines = list(map(str, range(size)))
    lines[at], lines[at + 9], lines[at + 50] = '1 0', '2 0', '007'  # which look like the others
    text = str(tracetool(parse, [lines]))
    assert "first raised with line='1 0'" in text and "true with line='007'" in text and "false with" not in text


def test_calls_with_one_outcome_are_one_line():
    def look(q): return q != 150
    shown = page(tracetool(lambda: list(map(look, range(200))), target_func=look))
    assert shown.items[10:13] == ['call 10 (q=9) → True', 'calls 11 to 150 → True; first (q=10), last (q=149)', 'call 151 (q=150) → False']


def test_when_tells_of_its_errors():
    def last(xs):
        for x in xs: found = x
        return found
    text = str(tracetool(last, [[1, None, 2]], when='x < 0'))
    assert 'was never true' in text and "raised at 2 of its tests, which count as false; first TypeError: '<' not supported" in text


def test_a_large_object_does_not_crowd_out_the_values_beside_it(module):
    shop = module('''
        class Shop:
            def __init__(self): vars(self).update({f'setting_{n}': 'x' * 30 for n in range(20)}, total=0)
            def sell(self, qty, note):
                self.total += qty
                self.last = note
        def day():
            shop = Shop()
            for qty in (2, -777, 3): shop.sell(qty, 'n' * 200)''')
    text = report(shop.day, target_func=shop.Shop.sell, max_chars=600)
    assert re.search(r'call 2 \(self, qty=-777, note\)', text) and 'self.total: 2, -775, -772' in text
    assert 'setting' not in text


def test_a_large_value_is_not_spelt_out_on_row_after_row(module):
    sample = module('''
        class Session:
            def __init__(self): vars(self).update({f'setting_{n}': 'x' * 30 for n in range(20)}, n_sent=0)
        def send(session, data, n):
            session.n_sent += 1
            if session and data: return len(data) + n
        def run():
            session, data = Session(), bytes(50_000)
            for n in range(200): send(session, data, n)''')
    traces = tracetool(sample.run, target_func=[sample.run, sample.send])
    for view in 'statements', 'steps', 'calls':
        text = traces.show(view)
        assert text.count('x' * 30) <= 3 and text.count(r'\x00') <= 40, text


def test_the_option_to_trust_is_named_where_it_would_help():
    class Query:
        def __init__(self): self.parts = [f'column_{n}' for n in range(99)]
        def __repr__(self): return f'<Query of {len(self.parts)}>'.upper()
    name, = eval(re.search(r'trace with trust=(.*)', report(lambda query: len(query.parts) and query, [Query()]))[1])
    assert '<QUERY OF 99>' in (text := report(lambda query: query, [Query()], trust=name)) and 'trust' not in text.partition('call')[2]


def test_a_word_among_numbers_that_are_text():
    def widths(cells):
        for cell in cells: len(cell)
    assert "'none'" in report(widths, [['none' if n == 77 else str(n) for n in range(200)]])


def test_plain_data_claims_no_arguments():
    def down(n): return n and down(n - 1)
    traces = tracetool(down, [1])
    assert '**Call 2** `(n=0)` → `0`' in fmt_trace(traces) and '**Call 2**\n' in fmt_trace(list(traces))


def test_arguments_that_do_not_fit_are_counted(module):
    wide = module(f"def f({', '.join(f'option_{n}=0' for n in range(40))}): pass\ndef run(): f()")
    shown, more = re.search(r'call 1 \((.*), <(\d+) more arguments>\) → None', report(wide.run, target_func=wide.f)).groups()
    assert shown.split(', ') == [f'option_{n}=0' for n in range(40 - int(more))]


def test_a_count_from_samples_is_a_bound():
    def odd(n):
        for i in range(n):
            a = i % 2
            if a and n: pass
    assert page(tracetool(odd, [100])).notes('if a and n') == ['false by a (50 times)']
    assert re.search(r'false 100000; false by a \(at least \d+ times\)', report(odd, [200_000], timeout=0))


@pytest.mark.parametrize('size, said', [(50, r'and \d+ more⟩'), (2000, r'and at least \d+ more; the middle was not compared⟩')])
def test_a_count_of_changes_is_a_bound_unless_all_were_compared(size, said):
    def update(d, new): d.update(new)
    assert re.search(said, report(update, [dict.fromkeys(range(size), 10**12), dict.fromkeys(range(28, size * 99 // 100 - 9), 0)]))


def test_a_column_is_shown_under_its_own_name():
    def parse(df): ts = pd.to_datetime(df.ts)  # noqa: F841
    assert "ts: Series('ts'" in report(parse, [pd.DataFrame({'ts': ['2020-01-01']})])


def test_a_condition_sees_all_the_locals():
    def label(n):
        word = 'x'  # noqa: F841
        return n
    for when in "'x' in locals().values()", "any(value == word for value in vars().values())", "'word' in dir() and 'label' not in globals()":
        assert 'held at 2 hits' in report(label, [1], when=when)


@pytest.mark.parametrize('view', ['why', 'value'])
@pytest.mark.parametrize('when', ['xs[2500] == 2500', '5000 in locals().values()'])
def test_a_condition_that_cannot_be_told_is_not_false(view, when):
    def total(n):
        xs = list(range(n))
        return sum(xs)
    assert tracetool(total, [5000]).show(view, name='xs', when=when).endswith('holds at 0 steps, and cannot be told at 2.')


@pytest.mark.parametrize('status, said', [(0, 'exited with status 0'), (None, 'exited with status 0'), (2, 'raised SystemExit: 2'),
                                          ('0', 'raised SystemExit: 0')])
def test_a_clean_exit_is_no_failure(status, said):
    def leave(status): raise SystemExit(status)
    traces = tracetool(leave, [status])
    assert str(traces).partition('\n')[0].endswith(said) and '<raised>' in traces[-1][1] and type(traces.exc) is SystemExit
    assert ('  in ' in str(traces)) == ('✗' in traces._repr_html_()) == said.startswith('raised')


@pytest.mark.parametrize('code, title', [
    ('n = 1 / 0\nabs(n)', 'The code'), ('n = 1 / 0; abs(n)', 'The code'), ('n = 0\nabs(1 / n)', 'abs(1 / n)'),
    ('def halves(): yield 1 / 0\nhalves()', 'halves()'), ('import asyncio\nawait asyncio.sleep(1 / 0)\nabs(1)', 'The code')])
def test_a_headline_blames_no_line_that_never_ran(dialog, code, title):
    assert dialog(trace_code, code).startswith(f'{title} raised ZeroDivisionError')


def test_generated_code_is_not_the_users(dialog):
    said = dialog(trace_code, 'import attrs\n@attrs.define\nclass Point:\n    x: int\ndef same(): return Point(1) == Point(1)\nsame()')
    assert [function.name for function in said.traces.recording.functions] == ['<module>', 'same']


def test_a_string_grows_in_place():
    def grow(n):
        s = ''
        for _ in range(n):
            s += 'x' * 100
            holders = sys.getrefcount(s)
        return holders
    assert tracetool(grow, [3000]).result == grow(3000)


@pytest.mark.parametrize('max_chars', range(3000, 6000, 500))
def test_a_line_is_never_shown_without_the_header_of_its_block(max_chars):
    traces = tracetool(shlex.split, ['cp "my file" /tmp # x', True], target_func='shlex')
    shown = {line.number for line in page(traces, max_chars=max_chars).all(Line)}
    headers, ifs, orphans = {}, {}, []
    for line in page(traces, max_chars=100_000).all(Line):
        if line.number and not line.source.startswith('elif'): ifs[line.depth] = line.number
        headers[line.depth] = line.number or ifs[line.depth]  # an `else` goes with its `if`
        if line.number and line.depth and line.number in shown and headers[line.depth - 1] not in shown: orphans.append(line.number)
    assert orphans == []
