"The text of a snapshot reads right at any width, and shows where two values differ."
import asyncio
import collections
import dataclasses
import datetime
import decimal
import io
import queue
import re
import threading
import types
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tracetools import trace_code, tracetool
from tracetools.values import text as text_module
from tracetools.values.capture import Capturer
from tracetools.values.changes import change, contrast
from tracetools.values.text import cut_label, fits, shorten, text, whole

take = Capturer().take


@dataclasses.dataclass
class Token:
    is_group: bool
    is_keyword: bool
    value: object


class Point:
    def __init__(self, name): self.name = name
    def __repr__(self): return f'<Point ({self.name!r}, [1, 2])>'


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text('ab ,([\n\\', max_size=90) | st.binary(max_size=40)
values = st.recursive(scalars | st.builds(Point, st.text('ab(', max_size=60)), max_leaves=30, extend=lambda inner: st.one_of(
    st.lists(inner), st.tuples(inner), st.tuples(inner, inner), st.dictionaries(scalars, inner), st.frozensets(scalars),
    st.builds(Token, st.booleans(), st.booleans(), inner), st.lists(inner).map(collections.deque)))


def is_balanced(said):
    rest = re.sub(r'[^][(){}\'"]', '', re.sub(r'''(['"])(\\.|(?!\1).)*\1''', '', said))
    while (shorter := re.sub(r'\(\)|\[]|\{}', '', rest)) != rest: rest = shorter
    return rest == ''


@seed(1)
@settings(deadline=None, database=None, max_examples=600)
@given(values, st.integers(0, 200), st.booleans())
def test_text_pairs_its_brackets_and_keeps_to_its_width(value, width, brief):
    snapshot = take(value, brief)
    said = text(snapshot, width)
    assert is_balanced(said) and '\n' not in said
    assert len(said) <= max(width, len(text(snapshot, 0)))
    assert said == repr(value) or '…' in said or 'frozenset' in said
    assert len(whole(snapshot, width + 100)) <= width + 100


@pytest.mark.parametrize('pair', [[Token(False, True, 'x' * 90), Token(False, False, 'y')], ['x' * 90, 'y' * 90], [[0] * 99, [1] * 99]])
def test_two_items_never_read_as_one(pair):
    for width in range(120):
        said = text(take(pair), width)
        assert said.endswith('] (len 2)') or said.count('Token(') == 2 or said.count('(len 9') == 2, said
        assert not re.search(r'\w…[ ,)]', re.sub("'.*?'", '', said)), said  # no name is cut


def test_a_label_is_cut_inside_its_brackets():
    label = "Select(columns=[Column('id'), Column('a (long) name')], where=And(Eq(a, 1), Lt(b, 2)))"
    assert all(is_balanced(cut_label(label, width)) and len(cut_label(label, width)) <= width for width in range(8, 100))


def test_fields_that_tell_objects_apart_lead():
    def cell(n): return types.SimpleNamespace(style='a long default style', font='the same font', is_empty=False, row=n)
    def last(cells): return cells[-1]
    shown = tracetool(last, [[cell(n) for n in range(9)]])[0][1]['return cells[-1]'][1]['cells'][1]
    assert shown.startswith('[SimpleNamespace(row=0, …)') and 'row=8' in shown


def test_sqlparse_tokens_show_their_text():
    sqlparse = pytest.importorskip('sqlparse')
    def words(tokens):
        for token in tokens: last = token
        return last
    seen = tracetool(words, [list(sqlparse.parse('select price from stock')[0].flatten())])[0][1]
    assert "'price'" in seen['last = token'][1]['token'][2][1]
    kind, shown = seen['for token in tokens:'][1]['tokens']
    assert kind == 'list' and shown.startswith("[Token(normalized='SELECT'")


def test_sympy_shows_its_names():
    sympy = pytest.importorskip('sympy')
    x = sympy.Symbol('x')
    assert text(take([x, sympy.sin(x) / 2 + 1, sympy.Float(1.5), sympy.pi])) == '[x, sin(x)/2 + 1, 1.5, pi]'


class Query:
    def __init__(self, *parts): self.parts = parts
    def __repr__(self): return ' '.join(part.upper() for part in self.parts)


@pytest.mark.parametrize('trust, is_used', [([], False), (['Query'], True), ([__name__], True), ([f'{__name__}.Query'], True), (['Que'], False)])
def test_a_trusted_repr(trust, is_used):
    assert ('[SELECT ALL]' in trace_code('[Query("select", "all")]', trust=trust)) == is_used


def test_a_trusted_repr_that_fails_or_holds_an_address_or_a_credential():
    class Broken:
        def __repr__(self): raise ValueError
    class Client:
        def __init__(self): self.api_key = 'abcd-efgh-ijkl'
        def __repr__(self): return f'<Client {self.api_key.strip()} at {hex(id(self))}>'
    said = str(tracetool(lambda things: things, [[Broken(), Client()]], trust=['Broken', 'Client']))
    assert '[<Broken>, <Client <masked>>]' in said


def test_buffers_and_elements_show_what_they_hold():
    buffer = io.StringIO('ab\ncd')
    buffer.readline()
    assert text(take(buffer)) == r"StringIO('ab\ncd', position=3)" and buffer.read() == 'cd'
    assert text(take(ElementTree.fromstring('<a k="1">t<b/></a>'))) == "Element('a', attrib={'k': '1'}, text='t', children=[Element('b')])"


def rows(n=60): return [{'sku': f'A{i}', 'qty': i} for i in range(n)]


@pytest.mark.parametrize('value, act, expected', [
    (list(range(900)), lambda xs: xs.__setitem__(700, 2), '[700]: 700 → 2'),
    (list(range(900)), lambda xs: xs.insert(5, 'x'), "+[5]: 'x' (len 901)"),
    (list(range(5000)), lambda xs: xs.append(1), '+[5000]: 1 (len 5001)'),
    (dict.fromkeys(range(99), 0), lambda d: d.pop(50), '-[50]: 0 (len 98)'),
    (set(range(99)), lambda s: s.add(-1), '+-1 (len 100)'),
    (rows(), lambda rows: rows[30].update(qty=None), "[30]['qty']: 30 → None"),
    (Token(False, False, rows()), lambda token: setattr(token, 'is_group', True), '.is_group: False → True'),
    (list(range(900)), list.reverse, ''), ([1], list.clear, '')], ids=range(9))
def test_what_changed(value, act, expected):
    before = take(value)
    act(value)
    assert change(before, take(value), 80) == expected


@pytest.mark.parametrize('make', [lambda x: 'a' * 300 + x + 'b' * 300, lambda x: ('a' * 300 + x + 'b' * 300).encode(),
                                  lambda x: [*range(500), x, *range(500)], lambda x: {'rows': [*rows(), {'sku': x}, *rows()]},
                                  lambda x: {*range(200), x}, lambda x: ['a' * 300 + x + 'b' * 300]], ids=range(6))
@pytest.mark.parametrize('width', [30, 80, 200])
def test_values_that_differ_only_in_their_cut_part(make, width):
    a, b = contrast(take(make('LEFT')), take(make('RIGHT')), width)
    assert 'LEFT' in a and 'RIGHT' in b and is_balanced(a) and is_balanced(b)


def test_the_whole_of_a_value():
    query = 'SELECT ' + ', '.join(f'column_{n}' for n in range(500))
    assert whole(take(query), 10_000) == repr(query) and whole(take(list(range(1000))), 10_000) == repr(list(range(1000)))
    assert eval(whole(take(rows()), 10_000)) == rows()


def test_threads_queues_and_tasks_show_their_state():
    class Worker(threading.Thread):
        def __init__(self):
            super().__init__(name='w1')
            self.n_done = 3
    jobs, lock = queue.Queue(), threading.Lock()
    jobs.put('a')
    with lock: said = text(take([Worker(), jobs, lock, threading.Event()]), 200)
    assert said == "[Worker(name='w1', n_done=3), Queue(queue=deque(['a']), unfinished_tasks=1), <locked lock>, Event(flag=False)]"
    async def main():
        async with asyncio.TaskGroup() as group:
            group.create_task(asyncio.sleep(0), name='nap')
            return take(group)
    group = asyncio.run(main())
    assert text(group) == 'TaskGroup(tasks={<Task nap, pending>})' and all(is_balanced(text(group, width)) for width in range(-9, 40))


def test_the_work_of_a_text_grows_with_its_width_and_not_with_the_value(monkeypatch):
    def tree(depth): return Token(tree(depth - 1), tree(depth - 1), depth) if depth else None
    snapshot, opened = take(tree(10)), []
    brackets = text_module._brackets
    monkeypatch.setattr(text_module, '_brackets', lambda value: opened.append(value) or brackets(value))
    assert text(snapshot, 400).count('Token') > 5 and len(opened) < 400


def test_a_time_keeps_its_zone():
    moment = datetime.datetime(2023, 4, 14, 1, 30, tzinfo=datetime.timezone(datetime.timedelta(hours=9)))
    assert (text(take(moment), 60), text(take(moment), 120)) == ('datetime(2023-04-14 01:30:00+09:00)', repr(moment))


def test_arguments_keep_their_order():
    snapshot = take(ValueError([Token(False, False, 'x' * 90)] * 2, -1, 'a', 'a', 'b'))
    for width in range(200):
        said = text(snapshot, width)
        assert said.startswith(('ValueError(…', 'ValueError([')) and ("'b'" not in said or said.endswith("-1, 'a', 'a', 'b')")), said


def test_a_number_keeps_the_name_of_its_field():
    snapshot = take(types.SimpleNamespace(indentation=1, lines=list(range(99))))
    assert not any('(1' in text(snapshot, width) for width in range(60))


def test_the_items_of_a_tuple_outlast_its_fields():
    kind = type('Kind', (tuple,), {})(('Keyword', 'DDL'))
    kind.parent = list(range(99))
    assert text(take([kind]), 30) == "[('Keyword', 'DDL')]"


def test_a_nested_function_goes_by_its_own_name():
    def inner(): pass
    assert text(take(inner)) == '<function inner>'


class Said:
    def __init__(self, words): self.words = words
    def __repr__(self): return f'{self.words}'


floats = st.floats(allow_nan=False, allow_infinity=False)
numbers = st.one_of(floats, st.integers(-10**24, 10**24), floats.map(np.float64), st.complex_numbers(allow_nan=False),
                    st.fractions(max_denominator=999, min_value=-9, max_value=9),
                    st.builds(decimal.Decimal.scaleb, st.integers(0, 10**25).map(decimal.Decimal), st.integers(-99, 99)))
phrases = st.builds(str.format, st.sampled_from(['{}', 'x={}', 'f({})', '[{}]', 'took {}s', "'{}'"]), numbers)
sentences = st.builds(str.join, st.sampled_from([' ', ', ', ' and then ']), st.lists(phrases, min_size=1, max_size=9))


def numbers_in(said): return set(re.findall(r'-?\d[\d.]*(?:[eE][-+]?\d+)?', re.sub(r' \(len \d+\)', '', said)))


def assert_numbers_are_whole(said, full):
    assert numbers_in(said) <= numbers_in(full) and not re.search(r'\d…|…\d', said), said


@seed(1)
@settings(deadline=None, database=None, max_examples=500)
@given(sentences, st.integers(8, 120), st.sampled_from([shorten, cut_label]))
def test_a_cut_keeps_numbers_and_words_whole(sentence, width, cut):
    said = cut(sentence, width)
    assert_numbers_are_whole(said, sentence)
    assert len(said) <= width and ('…' in said) == (len(sentence) > width)
    assert {*re.findall('[a-z]+', said)} <= {*re.findall('[a-z]+', sentence)} or width < 20


@seed(1)
@settings(deadline=None, database=None, max_examples=500)
@given(st.recursive(numbers | sentences | sentences.map(Said) | sentences.map(str.encode), max_leaves=6,
                    extend=lambda inner: st.lists(inner) | st.builds(Token, st.booleans(), st.booleans(), inner)), st.integers(0, 120))
def test_text_never_cuts_a_number_and_marks_only_what_it_leaves_out(value, width):
    snapshot = take(value)
    said, full = text(snapshot, width), text(snapshot, 10**6)
    assert_numbers_are_whole(re.sub(r' \(3 fields\)', '', said), full)
    assert '…' not in full and ('…' in said) == (said != full) and (said == full or not fits(snapshot, width))


def test_the_number_in_which_two_strings_differ_is_whole():
    a, b = (f"{'a ' * 90}error 7.105427357601002e-{n}, {'b ' * 90}" for n in (15, 16))
    assert all('7.105427357601002e-15' in contrast(a, b, width)[0] for width in range(0, 120, 7))


def test_a_very_long_number_counts_its_digits():
    assert text(take(decimal.Decimal(f"1.{'3' * 200}e-30"))) == "Decimal('1.33333333…333 (200 digits)E-30')"
    assert text(-10**90, 30) == '-1000000000…00000 (91 digits)'


def test_a_short_value_is_not_cut_to_no_gain():
    assert [text(take(value), 0) for value in ('\0' * 5, [1], (1, 2))] == [repr('\0' * 5), '[1]', '(1, 2)']


@pytest.mark.parametrize('wrap', [bytes, bytearray, lambda data: [data], lambda data: Token(True, True, {'k': data})], ids=range(4))
@pytest.mark.parametrize('size', [40, 200, 900])
def test_unprintable_bytes_are_brief_until_asked_for(wrap, size):
    data = b'\x01' + bytes(size - 2) + b'\x02'
    snapshot = take(wrap(data))
    said = text(snapshot, 4000)
    assert said.count('\\x') == 12 and "b'\\x01" in said and f"\\x02' (len {size})" in said and not fits(snapshot, 4000)
    assert repr(data) in whole(snapshot, 4000)


def test_printable_bytes_and_digests_use_the_width():
    assert all(text(data, 800) == repr(data) for data in (b'GET / HTTP/1.1\r\n' * 20, bytes(32)))


def test_bytes_that_differ_between_their_ends():
    a, b = contrast(bytes(99), bytes(20) + b'\x07' + bytes(78), 800)
    assert '\\x07' in b and len(a) < 80
