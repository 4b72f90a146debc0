"The HTML view: what it shows, what it leaves out, and that text stays text."
import pickle
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, seed, settings
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter

from tracetools import load, trace_code, trace_diff, trace_why, tracetool
from tracetools.views.colours import tokens_by_line
from tracetools.views.show import show_html

TAGS = {*'html head meta title body style div span details summary code pre var b i small mark nav a table tr th td'.split(),
        *'svg polyline g circle path'.split()}
ATTRIBUTES = {*'id href class open colspan data-quarto-disable-processing lang charset name content http-equiv style'.split(),
              *'width height role aria-label fill stroke stroke-width points cx cy r d'.split()}


class Node:
    def __init__(self, tag, attributes, parent):
        self.tag, self.attributes, self.parent, self.children = tag, dict(attributes), parent, []
        self.classes = self.attributes.get('class', '').split()

    def all(self, name):
        "The elements below this one with a tag, or a class after a dot."
        for child in self.children:
            if isinstance(child, str): continue
            if name == child.tag or (name[0] == '.' and name[1:] in child.classes): yield child
            yield from child.all(name)

    def first(self, name): return next(self.all(name))

    @property
    def raw(self): return ''.join(child if isinstance(child, str) else child.raw for child in self.children if self.tag != 'style')
    @property
    def text(self): return ' '.join(self.raw.split())

    def row(self, source): return next(row for row in self.all('.ln') if source in row.first('.src').text)
    def says(self, source): return ' '.join(node.text for node in self.row(source).first('.head').all('.says'))
    def cells(self): return [[cell.text for cell in row.children] for row in self.first('table').all('tr')]

    def columns(self, *names):
        "The cells of the first table under these heads, without the rows that count a gap."
        head, *rows = self.cells()
        return [[row[head.index(name)] for name in names] for row in rows if len(row) > 1]

    def left_out(self, noun): return sum(int(gap.text.split()[0]) for gap in self.all('.gap') if re.match(rf'\d+ {noun}s? left', gap.text))
    def box(self, title): return next(box for box in self.all('.box') if box.first('.head').text.startswith(title))


class Parser(HTMLParser):
    "Refuses any element or attribute that could run or fetch something, and tags that do not pair up."
    def __init__(self):
        super().__init__()
        self.root = self.node = Node('', [], None)

    def handle_starttag(self, tag, attributes):
        assert tag in TAGS and dict(attributes).keys() <= ATTRIBUTES and dict(attributes).get('href', '#')[0] == '#'
        node = Node(tag, attributes, self.node)
        self.node.children.append(node)
        if tag not in ('meta', 'br'): self.node = node

    def handle_endtag(self, tag):
        assert tag == self.node.tag
        self.node = self.node.parent

    def handle_data(self, data): self.node.children.append(data)


def page(traces): return show_html(traces.summary, is_file=True)


def parse(shown):
    html = shown if type(shown) is str else shown._repr_html_()
    assert type(shown) is str or len(html.encode()) < 260_000
    parser = Parser()
    parser.feed(html)
    assert parser.node is parser.root
    return parser.root


def invoice(rows, limit=100):
    total = 0  # in euros
    for qty, price in rows:
        if qty == 0: continue
        total += qty * price
    if total > limit:
        total = limit
    else:
        total = total / len(rows)
    return total


def fib(n):
    if n < 2: return n
    return fib(n - 1) + fib(n - 2)


def test_a_function_stands_as_written_with_its_counts_and_what_it_wrote():
    shown = parse(tracetool(invoice, [[(2, 5), (1, 8)]]))
    start = invoice.__code__.co_firstlineno
    written = Path(__file__).read_text(encoding='utf-8').split('\n')[start - 1:start + 9]
    assert [node.raw.replace('\xa0', ' ') for node in shown.all('.src')] == written
    assert [int(node.text) for node in shown.all('.no')] == list(range(start, start + 10))
    assert [node.text for node in shown.all('.hits')] == ['', '1×', '3×', '2×', '2×', '1×', '', '', '1×', '1×']
    assert (shown.says('total +='), shown.says('return'), shown.says('total = limit')) == ('total: 10, 18', '→ 9.0', 'never ran')
    assert [node.first('.src').text for node in shown.all('.dead')] == ['total = limit'] and shown.says('if qty').endswith('continue never ran')
    assert 'read price: 5, 8' in shown.row('total +=').text and shown.first('.c').text == '# in euros'


def test_the_failing_line_stands_out_with_its_round():
    shown = parse(tracetool(invoice, [[(1, 2)] * 500 + [(3, None)]]))
    assert [row.first('.src').text for row in shown.all('.failed')] == ['total += qty * price']
    assert 'price=None' in shown.first('.alarm').text and '✗ raised TypeError' in shown.says('total +=')
    assert shown.row('for qty').columns('hit', 'qty', 'price', 'total', '')[-1] == ['501 ◂', '3', 'None', '1000', 'raised TypeError']


def test_a_loop_opens_into_its_rounds_and_counts_the_others():
    loop = parse(tracetool(invoice, [[(2, 5), (0, 7), (1, 8)]])).row('for qty')
    assert loop.columns('hit', 'qty', 'price', 'total') == [['1', '2', '5', '10'], ['2', '0', '7', ''], ['3', '1', '8', '18']]
    for n in (1000, 120_000):  # the second goes on past the steps that are all recorded
        loop = parse(tracetool(invoice, [[(1, 2)] * n], timeout=0)).row('for qty')
        rounds = [(int(hit.split()[0]), total) for hit, total in loop.columns('hit', 'total')]
        assert len({hit for hit, _ in rounds}) + loop.left_out('hit') in (n, n + 1)  # a last hit may end the loop
        assert all(total in ('', str(2 * hit)) for hit, total in rounds) and rounds[0][1] == '2'


def test_a_round_of_a_recursive_call_has_only_that_calls_values():
    def walk(depth):
        for i in range(2):
            mine = depth * 10 + i
            if depth: walk(depth - 1)
        return mine
    rows = parse(tracetool(walk, [1])).row('for i').columns('call', 'mine')
    assert [(call, mine) for call, mine in rows if mine] == [('1', '10'), ('2', '0'), ('2', '1'), ('1', '11'), ('3', '0'), ('3', '1')]


def test_a_return_shows_only_a_value_that_it_gave(dialog):
    shown = parse(dialog(trace_code, '''
        class Guard:
            def __enter__(self): pass
            def __exit__(self, *error): self.left = True
        def guarded():
            with Guard():
                return 'kept'
        def overruled():
            try:
                return 'first'
            finally:
                return 'second'
        guarded(), overruled()'''))
    assert (shown.says("return 'kept'"), shown.says("return 'first'")) == ("→ 'kept'", '')


def test_a_loop_under_when_opens_into_the_steps_that_were_chosen():
    loop = parse(tracetool(invoice, [[(1, n) for n in range(99)]], when='total == 55')).row('for qty')
    assert ['1', '11'] in loop.columns('qty', 'price')


def test_a_loops_row_has_an_item_beside_its_own_index():
    def total(left):
        i = t = 0
        while i < len(left):
            if left[i]: t += left[i]
            i += 1
    rows = parse(tracetool(total, [[5, 6, 7]])).row('while i').columns('i', 'left[i]')
    assert [row for row in rows if row[1]] == [['0', '5'], ['1', '6'], ['2', '7']]


def test_a_sparkline_marks_the_outlier_and_the_first_nan():
    def drift(xs):
        for x in xs:
            y = x * 2.0
        return y
    xs = [1.0 + n % 3 for n in range(3000)]
    xs[1234], xs[2000:] = 500.0, [float('nan')] * 1000
    svg = parse(tracetool(drift, [xs])).row('y = x').first('svg')
    assert svg.attributes['aria-label'].endswith('outlier 1000, first NaN at hit 2001')
    assert (svg.first('circle').attributes['cy'], len(list(svg.all('path')))) == ('0', 1)


def test_one_odd_value_among_equal_ones_is_beside_its_line():
    shown = parse(tracetool(invoice, [[(1, 2.5)] * 700 + [(1, -2500.0)] + [(1, 2.5)] * 299]))
    assert 'price: 2.5 (700 times), -2500.0, 2.5 (299 times)' in shown.says('for qty') and shown.row('for qty').first('.head').first('circle')


def test_matrices_frames_and_the_links_of_a_chain():
    pd = pytest.importorskip('pandas')
    def tidy(frame):
        grid = [[1, 2], [3, 4]]
        kept = (frame
                .dropna()
                .head(2))
        return kept, grid
    shown = parse(tracetool(tidy, [pd.DataFrame({'a': [1, None, 3, 4]})]))
    assert shown.row('grid =').columns('0', '1') == [['1', '2'], ['3', '4']]
    assert [row[:2] for row in shown.row('.head(2)').cells()[1:]] == [['0', '1'], ['2', '3']]
    assert re.search(r'\(3, 1\)|4 → 3', shown.says('.dropna()')) and 'link frame.dropna()' in shown.text


@pytest.mark.parametrize('source', ["frame['total'] = frame.sum(axis=1)", 'frame = with_total(frame)'])
def test_a_wide_frame_shows_the_column_that_was_written(module, source):
    sample = module(f'def with_total(frame): return frame.assign(total=1)\ndef add(frame):\n    {source}')
    wide = pytest.importorskip('pandas').DataFrame({f'c{n}': range(3) for n in range(40)})
    heads = [table.parent.cells()[0][1] for table in parse(tracetool(sample.add, [wide])).row(source).all('table')]
    assert 'total int64' in heads


def depth(call): return call.parent and ('under' in call.classes) + depth(call.parent) or 0
def calls_in(shown): return [item for item in shown.box('Calls').all('.item') if '# step' in item.first('.head').text]


def test_calls_form_a_tree_and_each_opens_into_its_own_lines():
    calls = calls_in(parse(tracetool(fib, [3])))
    assert [(depth(call), call.first('.head').text.partition(' #')[0]) for call in calls] == [
        (0, 'fib(n=3) → 2'), (1, 'fib(n=2) → 1'), (2, 'fib(n=1) → 1'), (2, 'fib(n=0) → 0'), (1, 'fib(n=1) → 1')]
    assert [call.says('if n') for call in calls[1:4]] == ['false return n not in this call', 'true → 1', 'true → 0']


def merge(left, right):
    out, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            out.append(left[i])
            i += 1
        else:
            out.append(right[j])
            j += 1
    return out + left[i:] + right[j:]


def merge_sort(xs):
    if len(xs) < 2: return xs
    middle = len(xs) // 2
    return merge(merge_sort(xs[:middle]), merge_sort(xs[middle:]))


def test_every_line_of_every_call_of_a_small_run_opens():
    shown = parse(tracetool(merge_sort, [[5, 2, 7, 1, 9, 3, 8]], target_func=[merge_sort, merge]))
    lines = [[line for line in call.all('.ln') if line.first('.hits').text] for call in calls_in(shown)]
    assert len(lines) == 19 and all(own and all(line.tag == 'details' for line in own) for own in lines) and 'eft out' not in shown.text


def test_a_large_tree_counts_what_it_leaves_out():
    shown = parse(tracetool(fib, [18]))
    calls = calls_in(shown)
    assert 'Calls 8361 recorded' in shown.text and [depth(call) for call in calls].count(0) == 1
    assert len(calls) - 1 + shown.left_out('call') == 2 * sum(not re.match(r'fib\(n=[01]\)', call.text) for call in calls)
    assert len(calls) > 40 and {call.tag for call in calls} == {'details'}


def test_a_call_that_when_chose_claims_nothing_of_its_other_lines():
    shown = parse(tracetool(fib, [5], when='n == 4'))
    call = calls_in(shown)[0]
    assert 'fib(n=4)' in call.text and 'never ran' not in call.text
    assert shown.row('if n').first('.hits').text == '15×'


HOSTILE = '</code></details></style><script>alert(1)</script><img src=x onerror="a()"> $x$ &amp; \u202e\n\n'


def test_source_and_values_stay_text(module):
    sample = module(f'''
        def echo(text):
            print(text)  # {HOSTILE.strip()}
            Odd = type({HOSTILE!r}, (Exception,), {{}})
            seen = {{text: [[text, 1], [2, 3]]}}
            for key in [text, text + '!']: last = Odd(key)
            raise Odd(text)''')
    traces = tracetool(sample.echo, [HOSTILE + '\ud800\0'])
    for html in (traces._repr_html_(), page(traces), trace_why(f'import {sample.__name__} as m; m.echo({HOSTILE!r})')._repr_html_()):
        assert '<script>alert(1)</script>' in parse(html).text and not re.search('[\u202e\0]|\n\n', html)
    def is_typeset(node): return node.tag not in ('code', 'pre') and any('$' in c if isinstance(c, str) else is_typeset(c) for c in node.children)
    assert not is_typeset(parse(traces))


VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary() | st.just(10**400),
                      lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner), max_leaves=8)


@seed(1)
@settings(max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@example([None, 10**400, None, [], None, 0.0, None, 10**400])
@example([n**n for n in range(400)] + [0.5])
@example([3**n for n in range(600, 1000)])
@given(st.lists(VALUES, max_size=12) | st.lists(st.floats(), min_size=5, max_size=40))
def test_any_values_make_a_sound_page(values):
    def each(values):
        for value in values:
            same = value
            yield same
    shown = parse(tracetool(each, [values]))
    assert shown.row('for value').first('.hits').text == f'{len(values) + 1}×'
    assert all(re.fullmatch(r'[\d., ]+', line.attributes['points']) for line in shown.all('polyline'))


@given(st.text('ab1 #\'"\\\nif'))
def test_colouring_keeps_every_character(source):
    assert [''.join(text for _, text in line) for line in tokens_by_line(source)] == source.split('\n')


def test_credentials_stay_out(module):
    sample = module('''
        def connect(password):
            api_key = 'Zq81-in-the-source-77'
            return f'db://ann:{password}@host', api_key''')
    html = page(tracetool(sample.connect, ['hunter2-secret-9']))
    assert 'db://ann:' in html and 'hunter2' not in html and 'Zq81' not in html


def test_hundreds_of_functions_fit_and_the_rest_are_counted(module):
    functions = ''.join(f'def f{n}(rows):\n    for row in rows:\n        copy = dict(row, k={n})\n    return copy\n' for n in range(300))
    sample = module(f"{functions}def main(rows):\n{''.join(f'    f{n}(rows)\n' for n in range(300))}    return 1 / 0")
    traces = tracetool(sample.main, [[{'text': '<&😀' * 99 + str(n)} for n in range(9)]], target_func=sample.__name__, timeout=0)
    cell = parse(traces)
    boxes = [box for box in cell.all('.box') if '.py:' in box.first('.head').text]
    assert len(boxes) + int(re.search(r'(\d+) functions, among them', cell.text)[1]) == 301
    assert 'return 1 / 0' in cell.first('.failed').text

    file = parse(page(traces))
    boxes = {box.attributes['id']: box.first('b').text for box in file.all('.box') if 'id' in box.attributes}
    assert {link.attributes['href'][1:]: link.text for link in file.all('a')} == boxes and len(boxes) == 301
    assert [call.tag for call in calls_in(file)] == ['details'] * 301


@pytest.mark.filterwarnings('ignore')
def test_a_run_that_fills_every_part_fits(module):
    lines = ''.join(f"    v{n} = [text + '{n}'] * 30  # {'&' * 200}\n" for n in range(25))
    functions = ''.join(f'def f{n}(text, more):\n{lines}    warnings.warn(text + "{n}")\n    print(text)\n    return v1\n' for n in range(45))
    calls = ''.join(f'        f{n}(text + str(i), text)\n' for n in range(45))
    sample = module(f"import warnings\n{functions}def main(text):\n{lines}    for i in range(4):\n{calls}    raise ValueError(text)")
    shown = parse(tracetool(sample.main, ['&' * 900], target_func=sample.__name__, timeout=0))
    assert 'Left out: ' in shown.text and 'raise ValueError' in shown.first('.failed').text


def test_a_very_long_function_keeps_its_failing_line_and_counts_the_rest(module):
    sample = module('def long(x):\n' + ''.join(f'    x = x + {n}  # {"<" * 60}\n' for n in range(1500)) + '    return x / 0\n')
    shown = parse(tracetool(sample.long, [1], timeout=0))
    assert len(list(shown.all('.no'))) + shown.left_out('line') == 1502
    assert 'return x / 0' in shown.first('.failed').text


def test_a_snippet_shows_each_function_once(dialog):
    shown = parse(dialog(trace_code, 'def double(x):\n    y = x * 2\n    return y\nfor n in range(2): double(n)'))
    snippet, double, _ = shown.all('.box')
    assert snippet.left_out('body line') == 2 and double.says('y = x') == 'y: 0, 2'


SHIPPING = '''
def shipping(weights):
    total = sum(weights)
    label = 'parcel'
    if total > 20: return 0
    return 5, label
'''


def test_why_and_diff(dialog):
    dialog(trace_code, SHIPPING)
    why = parse(dialog(trace_why, 'shipping([15, 6])'))
    assert 'total: 21' in why.says('sum(weights)') and 'parcel' not in why.text
    diff = parse(dialog(trace_diff, 'shipping([15, 6])', 'shipping([15, 5])'))
    parting = next(pair for pair in diff.all('.pair') if 'if total' in pair.text)
    assert [side.first('.says').text for side in parting.children] == ['true total: 21', 'false total: 20']
    assert 'behave alike' in parse(dialog(trace_diff, 'shipping([1])', 'shipping([1])')).text


def test_a_comment_does_not_swallow_the_code_after_it(dialog):
    code = 'def total(a, b):\n    return (a  # the first\n            + b)\ntotal(1, {})'
    for shown in dialog(trace_why, code.format(2)), dialog(trace_diff, code.format(2), code.format(3)), dialog(trace_code, code.format(2)):
        assert '+ b)' in parse(shown).text and all(comment.text == '# the first' for comment in parse(shown).all('.c'))


def test_notebooks_get_text_and_markdown_beside_it(dialog):
    for shown in (tracetool(fib, [2]), dialog(trace_code, 'x = 1\nx += 1')):
        assert DisplayFormatter().format(shown)[0].keys() == {'text/plain', 'text/markdown', 'text/html'}
    assert DisplayFormatter().format(dialog(trace_why, 'x = 1\nx + 1'))[0].keys() == {'text/plain', 'text/html'}


def test_saved_and_old_traces(tmp_path):
    traces = tracetool(fib, [4])
    traces.save(tmp_path/'fib.trace')
    assert load(tmp_path/'fib.trace')._repr_html_() == traces._repr_html_()
    assert 'total: 6, 9' in parse(pickle.loads((Path(__file__).parent/'stored/traces-0.1.0.pickle').read_bytes())).text


LUMINANCES = '''selectors => selectors.map(selector => {
    const pen = new OffscreenCanvas(1, 1).getContext('2d')
    for (const colour of [matchMedia('(prefers-color-scheme: dark)').matches ? '#121212' : '#fff',
                          selector ? getComputedStyle(document.querySelector(selector)).color : '#0000']) {
        pen.fillStyle = colour
        pen.fillRect(0, 0, 1, 1)
    }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(c => ((c / 255 + .055) / 1.055) ** 2.4)
    return .2126 * r + .7152 * g + .0722 * b
})'''


IS_ALL_IN_SIGHT = '''[...document.querySelectorAll('.says')].every(
    says => says.scrollWidth <= says.clientWidth && says.getBoundingClientRect().right <= innerWidth)'''


def test_in_a_browser(tmp_path, module):
    chromium = shutil.which('chromium') or pytest.skip('chromium is not on PATH')
    playwright = pytest.importorskip('playwright.sync_api')
    body = ''.join(f'        x{n} = [total + {n}] * 40\n' for n in range(53))
    head = 'def sixty(text):\n    total = 0  # so far\n    for i in range(9):\n        total += i\n'
    sample = module(f"{head}{body}    if not text:\n        return ''\n    return total\n")
    path = tmp_path/'trace.html'
    path.write_text(page(tracetool(sample.sixty, [HOSTILE])), encoding='utf-8')
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=['--disable-background-networking'])
        tab, requests = browser.new_page(viewport={'width': 950, 'height': 800}), []
        tab.on('request', lambda request: requests.append(request.url))
        tab.goto(path.as_uri())
        assert tab.locator('.line').count() == 60 and tab.locator('.tracetools').bounding_box()['height'] <= 1600
        assert tab.evaluate('document.documentElement.scrollWidth') <= 950 and requests == [path.as_uri()]

        rounds = tab.locator('table').first
        assert not rounds.is_visible()
        for _ in range(9):
            tab.keyboard.press('Tab')
            if 'for i in' in tab.evaluate('document.activeElement.textContent'): break
        tab.keyboard.press('Enter')
        assert rounds.is_visible() and rounds.locator('tr').count() == 10

        for scheme in ('light', 'dark'):
            tab.emulate_media(color_scheme=scheme)
            paper, *inks = tab.evaluate(LUMINANCES, ['', '.src', '.k', '.n', '.c', '.dead .src', '.no', 'var'])
            assert min((max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) for ink in inks) >= 4.5

        tab.set_viewport_size({'width': 683, 'height': 800})
        assert tab.evaluate(IS_ALL_IN_SIGHT)
        lefts = {}
        tab.set_content(trace_diff(f'{SHIPPING}shipping([15, 6])', f'{SHIPPING}shipping([15, 5])')._repr_html_())
        for width in 683, 1366:
            tab.set_viewport_size({'width': width, 'height': 800})
            lefts[width] = len({tab.locator(side).first.bounding_box()['x'] for side in ('.ln.A', '.ln.B')})
        assert lefts == {683: 1, 1366: 2}
        browser.close()
