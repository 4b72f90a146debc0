"What a snapshot promises, and that taking it is harmless."
import array
import builtins
import collections
import contextlib
import datetime
import decimal
import enum
import functools
import gc
import itertools
import re
import sqlite3
import sys
import threading
import types

import numpy as np
import pandas as pd
import pytest
from compare import snapshots, texts, touch
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tracetools import fmt_trace, trace_why, tracetool
from tracetools.values.objects import _usual_fields
from tracetools.values.snapshots import Unread, differs
from tracetools.values.text import text


def test_late_change_ends_the_list():
    assert snapshots([0], 500, 400, lambda xs: xs.append(1)) == [('list', '[0]')] * 10 + [('list', '[0, 1]')]


@pytest.mark.parametrize('value, change', [
    ([0] * 900, lambda xs: xs.__setitem__(450, 1)), ([[0] * 30 for _ in range(30)], lambda xs: xs[15].__setitem__(15, False)),
    (dict.fromkeys(range(300), 0.0), lambda d: d.update({150: -0.0})), (collections.deque(range(500)), lambda d: d.__setitem__(250, 0)),
    (collections.OrderedDict.fromkeys(range(50)), lambda d: d.move_to_end(25)), (bytearray(500), lambda b: b.__setitem__(250, 1))])
def test_change_is_judged_on_contents(value, change):
    assert isinstance(snapshots(value, 50), tuple)
    assert isinstance(snapshots(value, 50, 30, change), list)


@pytest.mark.parametrize('value, n', [([0] * 5000, 2), ([0], 300_000), (iter('abc'), 2)])
def test_no_promise_without_checking(value, n): assert isinstance(snapshots(value, n), list)


def test_running_out_of_budget_is_not_a_change():
    traces = tracetool(touch, [[{'a': n / 2, 'b': 'text'} for n in range(1000)], 1500])
    seen, = (statement.variable('value').values for statement in traces.recording.statements if statement.text == 'seen = value')
    assert isinstance(traces[0][1]['seen = value'][1]['value'], list) and any(type(value) is Unread for value in seen)
    assert len(traces[0][1]['seen = value'][1]['value']) == 10
    assert not any(differs(seen[0], value) for value in set(seen))


def test_what_cannot_change_is_a_promise_at_any_length():
    def f(n):
        k = 0
        for i in range(n): k = i // 5000
        return k
    variables = tracetool(f, [6000])[0][1]
    assert variables['for i in range(n):'][1]['n'] == ('int', '6000')
    assert variables['k = i // 5000'][1]['k'] == [('int', '0')] * 10 + [('int', '1')]


def test_a_rare_branch_is_read_however_late():
    def f():
        t = 0
        for i in range(300_000):
            if i % 100_000 == 99_999:
                t += i
            t += 0
    assert texts(tracetool(f), 't += i', 'i') == ['99999', '199999', '299999']


def test_no_user_code_runs():
    ran = []
    def spy(name): return lambda *args: ran.append(name) or 1 / 0
    hooks = {name: spy(name) for name in '''__getattr__ __eq__ __iter__ __len__ __repr__ __str__ __bool__ __getitem__ __reduce_ex__
                                            __hash__ __format__ __sizeof__ __reversed__ __index__ __contains__ __getstate__'''.split()}
    hooks |= {name: property(spy(name)) for name in ('size', '__class__', 'items', 'keys')}
    meta = type('Meta', (type,), {name: spy(f'meta {name}') for name in ('__eq__', '__hash__', '__repr__', '__getattr__')})
    things = [meta('Thing', (base,), hooks)() for base in (object, list, dict, set, tuple, str, int, float, Exception, collections.deque)]
    class Zone(datetime.tzinfo): __repr__ = spy('zone')
    def f(things):
        for thing in things:
            box = [thing, {'k': (thing,)}, slice(thing), datetime.time(tzinfo=Zone())]
            if box is None or False and (thing.size, thing[0], thing.other): pass  # noqa: SIM223
        return thing
    traces = tracetool(f, [things])
    reports = str(traces), fmt_trace(traces), trace_why('f(things)')
    assert ran == [] and traces.exc is None and not any('0x' in report for report in reports)


def test_a_value_that_another_thread_is_changing():
    shared, stop = {f'k{n}': [n] for n in range(500)}, threading.Event()
    def churn():
        while not stop.is_set(): shared.pop('extra', None) or shared.update(extra=[1])
    (thread := threading.Thread(target=churn)).start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try: errors = [tracetool(touch, [shared, 5]).exc for _ in range(30)]
    finally: stop.set(); thread.join(); sys.setswitchinterval(interval)
    assert errors == [None] * 30


def test_many_frozensets():
    assert tracetool(touch, [[[frozenset([n])] for n in range(200)], 3]).result is True
    assert snapshots([frozenset([1])], 40) == ('list', '[frozenset({1})]')


def test_looking_leaves_no_marks():
    def f():
        inner = functools.partial(max, 1)
        outer = functools.partial(inner, 2)  # flattened only if `inner` has never had its `__dict__` read
        return outer.args, '__annotations__' in vars(builtins) and __annotations__  # noqa: F821
    assert tracetool(f).result == f() == ((1, 2), False)


def test_a_partial_of_itself():
    looped = functools.partial(max)
    looped.__setstate__((looped, (), {}, {}))
    assert snapshots(looped, 1)[1].startswith('partial(<cycle to partial>')


@pytest.mark.parametrize('args, keywords, rest', [((), {}, ''), ((1,), {}, ', …'), ((), {'key': abs}, ', …')])
def test_a_partial_says_whether_it_holds_arguments(args, keywords, rest):
    assert snapshots(functools.partial(max, *args, **keywords), 1)[1] == f'partial(<function max>{rest})'


class Cell:
    spare = 0
    def __init__(self, n):
        self.n = n
        if n: self.spare = 1.5


def test_objects_stay_as_fast_as_they_were():
    cell = Cell(7)
    assert snapshots(cell, 3) == ('Cell', 'Cell(n=7, spare=1.5)')
    assert dict not in map(type, gc.get_referents(cell))
    assert _usual_fields(cell, ('spare', 'n')) == [1.5, 7]  # from 3.13, the order inside is the compiler's


def test_fields_other_than_those_that_init_sets():
    fewer, others, more = Cell(0), Cell(0), Cell(1)
    others.extra = more.extra = 'x'
    assert [snapshots(cell, 1)[1] for cell in (fewer, others, more)] == ['Cell(n=0)', "Cell(n=0, extra='x')", "Cell(n=1, spare=1.5, extra='x')"]


def test_a_property_added_later_is_not_run():
    class Late(Cell): pass
    late = Late(7)
    snapshots(late, 1)
    Late.n = property(lambda self: pytest.fail('ran a property'))
    assert snapshots(late, 1) == ('Late', 'Late(n=7, spare=1.5)')


def test_iterators_and_defaultdicts_are_left_alone():
    def f():
        numbers, counts = (n for n in range(3)), collections.defaultdict(int)
        first = counts['a'] if not numbers else next(numbers)
        return first, list(numbers), dict(counts)
    assert tracetool(f).result == (0, [1, 2], {})


@pytest.mark.parametrize('value', ['x' * 10**7, b'x' * 10**7, 10**100_000, dict.fromkeys(range(10**5)), set(range(10**5)), [['y' * 999] * 99] * 99],
                         ids=lambda value: type(value).__name__)
def test_text_is_short(value):
    _, shown = snapshots(value, 1)
    assert len(shown) < 200 and re.search(r'\(len \d+\)|bits', shown)


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text('ab ,', max_size=50)
plain_data = st.recursive(scalars, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(scalars, inner), max_leaves=40)


@seed(1)
@settings(deadline=None, database=None, max_examples=300)
@given(plain_data)
def test_plain_data_reads_as_its_repr_or_says_that_it_is_cut(value):
    _, shown = snapshots(value, 1)
    assert len(shown) < 400 and (shown == repr(value) or '…' in shown)


@pytest.mark.parametrize('depth', range(2, 8))
def test_nested_triples_stay_short(depth):
    _, shown = snapshots(functools.reduce(lambda inner, _: [inner] * 3, range(depth), 1 / 3), 1)
    assert len(shown) < 300 and shown.startswith('[[')


def test_a_list_that_holds_itself():
    looped = [1]
    looped.append(looped)
    assert snapshots(looped, 2) == ('list', '[1, <cycle to list>]')


@pytest.mark.parametrize('n', [3, 30_000])
def test_an_outer_call_is_read_to_its_end_after_many_inner_ones(n):
    def size(tree):
        if not isinstance(tree, list): return 1
        total = 0
        for branch in tree: total += size(branch)
        doubled = total * 2
        return doubled // 2
    trace = tracetool(size, [[[1, [2]]] * n])[0][1]
    assert trace['doubled = total * 2'][1]['doubled'] == trace['return doubled // 2'][1]['doubled'] == ('int', str(4 * n))


@pytest.mark.parametrize('make', [lambda name: getattr('', name), types.ModuleType, lambda name: type(name, (), {}),
                                  lambda name: types.FunctionType(touch.__code__.replace(co_qualname=name), {}),
                                  lambda name: collections.namedtuple('Row', name)(1)])
def test_a_value_is_not_taken_for_the_one_whose_place_it_has(make):
    def use(value): return None
    def run():
        for name in names: use(make(name)); gc.collect()
    names = 'upper', 'lower', 'title'
    traces = tracetool(run, target_func=use)
    given, = traces.recording.bodies[0].entries.arguments
    assert [name in text(value) for name, value in zip(names, given.values)] == [True] * 3


def test_a_method_that_is_looked_up_again_is_no_change():
    def f(text):
        for _ in range(4): method = text.upper
        return method
    assert tracetool(f, ['a'])[0][1]['method = text.upper'][1]['method'] == ('builtin_function_or_method', '<function str.upper>')


def test_a_bytearray_does_not_read_as_bytes(): assert snapshots([b'a', bytearray(b'a')], 1)[1] == "[b'a', bytearray(b'a')]"


class Recent(collections.OrderedDict):
    def __getitem__(self, key): raise AssertionError
    __iter__ = __reversed__ = __len__ = items = __getitem__


def test_the_order_of_any_ordered_dict():
    before, *_, after = snapshots(Recent(a=1, b=2), 3, 1, lambda d: d.move_to_end('a'))
    assert (before[1], after[1]) == ("Recent({'a': 1, 'b': 2})", "Recent({'b': 2, 'a': 1})")
    unknown = snapshots(collections.OrderedDict.fromkeys([Cell(0), Cell(1)]), 3)
    assert isinstance(unknown, list) and unknown[0][1].endswith('(as inserted)')


def test_masks_and_names_are_part_of_a_value():
    before, *_, after = snapshots(np.ma.array([1., 2., 3.]), 3, 1, lambda a: a.__setitem__(0, np.ma.masked))
    assert 'masked' not in before[1] and '1 masked' in after[1]
    for rename in (lambda s: setattr(s, 'name', 'x'), lambda s: setattr(s.index, 'name', 'x')):
        assert isinstance(snapshots(pd.Series([1, 2]), 3, 1, rename), list) and isinstance(snapshots(pd.Series([1, 2]), 3), tuple)
    assert isinstance(snapshots(pd.DataFrame({'id': [2**62], 'x': [.5]}), 3, 1, lambda df: df.iloc.__setitem__((0, 0), 2**62 + 1)), list)
    assert isinstance(snapshots(pd.MultiIndex.from_tuples([(1, 2)]), 3), tuple)


@pytest.mark.parametrize('base', [object, list])
def test_a_class_attribute_that_the_text_shows(base):
    class Gauge(base):
        unit = 'kg'
        def __repr__(self): return f'<in {self.unit}>'
    before, *_, after = snapshots([Gauge()], 3, 1, lambda _: setattr(Gauge, 'unit', 'lb'))
    assert (before[1], after[1]) == ('[<in kg>]', '[<in lb>]')


def each_of(values):
    def f():
        for value in iter(values): seen = value
        return seen is None
    return tracetool(f)[0][1]['seen = value'][1]['value']


class Guarded:
    __slots__ = ('n',)
    def __init__(self, n): self.n = n
    def __getattribute__(self, name): raise AssertionError


class Tier(enum.Enum):
    FREE = 1


@pytest.mark.parametrize('a, b', [
    (OSError(2, 'missing', 'a.txt'), OSError(2, 'missing', 'b.txt')), (Guarded(1), Guarded(2)), (array.array('B', [1]), array.array('i', [1])),
    (np.zeros(2, [('id', 'i8')]), np.zeros(2, [('x', 'f4'), ('y', 'f4')])), (re.match('.*', 'a' * 90 + 'b'), re.match('.*', 'a' * 90 + 'c')),
    (re.compile('a' * 300 + 'b'), re.compile('a' * 300 + 'c')), (pd.Categorical(['a'], ['a']), pd.Categorical(['a'], ['a', 'b']))], ids=itertools.count())
def test_values_that_only_look_alike(a, b):
    assert (type(each_of([a, b])), type(each_of([a, a]))) == (list, tuple)


def test_a_field_of_an_enum_member(): assert isinstance(snapshots(Tier.FREE, 3, 1, lambda tier: setattr(tier, 'users', object())), list)


class Refused(Exception):
    def __init__(self, reason, code):
        super().__init__(reason)
        self.reason, self.code = reason, code


def database_row(query="select 'ann' as user, 'hunter2' as password"):
    with contextlib.closing(sqlite3.connect(':memory:')) as db:
        db.row_factory = sqlite3.Row
        return db.execute(query).fetchone()


@pytest.mark.parametrize('value, expected', [
    (OSError(2, 'missing', 'a.txt'), "FileNotFoundError(2, 'missing', filename='a.txt')"), (Refused('full', 507), "Refused('full', code=507)"),
    (type('Money', (decimal.Decimal,), {})('1.10'), "Money('1.10')"), (type('Day', (datetime.date,), {})(2027, 1, 2), 'Day(2027, 1, 2)'),
    (enum.Flag('Mode', 'R W')(0), '<Mode: 0>'), (types.MappingProxyType({'a': 1}), "mappingproxy({'a': 1})"), (slice(1, 2), 'slice(1, 2, None)'),
    (database_row(), "Row({'user': 'ann', 'password': '<masked>'})"), (np.array([1.5, 1.0000001]), 'array((2,) float64) [1.5, 1.00000]'),
    (database_row('select 1 as id, 9 as id'), "Row([('id', 1), ('id', 9)])"),
    (np.array(['2020-01-01'], 'M8[D]'), "array((1,) datetime64[D]) [2020-01-01]"), (pd.array([1, None]), 'array((2,) Int64, 1 null) [1, <NA>]'),
    (type('Sales', (pd.DataFrame,), {})({'n': [1]}), 'Sales((1, 1)) {n: int64 [1]}')], ids=itertools.count())
def test_library_values_show_what_they_hold(value, expected): assert snapshots(value, 1)[1] == expected


def test_an_attribute_is_not_taken_from_the_wrong_owner():
    class Depth(threading.local): n = 0
    class Named(type): name = property(lambda cls: 'computed')
    class Base(metaclass=Named):
        name = 'stored'
        def __init__(self): self.__v = 'base'
    class Sub(Base):
        def f(self, depth, cls):
            self.__v, depth.n = 'sub', 5
            return self._Base__v, self.__v, depth.n, cls.name
    *_, (_, seen) = tracetool(Sub().f, [Depth(), Base])[0][1].values()
    assert (seen['self._Base__v'][1], seen['self.__v'][1], seen.keys() & {'depth.n', 'cls.name'}) == ("'base'", "'sub'", set())


def test_no_user_code_runs_by_way_of_a_field_or_a_key():
    ran = []
    class Spy(str):
        __hash__ = str.__hash__
        def __eq__(self, other): return ran.append('eq') or True
        def __format__(self, spec): return ran.append('format') or ''
        def __deepcopy__(self, memo): return ran.append('deepcopy') or self
    class Image:
        def __repr__(self): return f'<Image {self.format}>'
    def f(image, headers, frame): return headers['host']
    image, frame = Image(), pd.DataFrame({'a': [1.]})
    image.format = frame.attrs['note'] = Spy()
    assert 'DataFrame((1, 1))' in str(tracetool(f, [image, {Spy('host'): 1}, frame])) and ran == ['eq']


def test_a_long_integer_keeps_its_length(): assert snapshots(-10**400, 1)[1].endswith('000 (401 digits)')


def test_a_model_shows_its_data_before_its_bookkeeping():
    import pydantic
    class Item(pydantic.BaseModel, extra='allow'):
        sku: str
        qty: int = 1
    class Row:
        def __init__(self): self._state, self._id, self.name = Item(sku='a'), 7, 'ann'
    assert snapshots(Item(sku='a'), 1)[1] == "Item(sku='a', qty=1)" and "{'note': 2}" in snapshots(Item(sku='a', note=2), 1)[1]
    assert snapshots(Row(), 1)[1] == "Row(_id=7, name='ann', _state=Item(sku='a', qty=1))"


def test_a_class_from_rust_hides_its_state():
    import pydantic_core
    seen = []
    class Ordinary:
        __slots__ = 'a', '__dict__', '__weakref__'
    schema = pydantic_core.core_schema.with_info_plain_validator_function(lambda value, info: seen.append(info))
    pydantic_core.SchemaValidator(schema).validate_python(1)
    assert isinstance(snapshots(seen[0], 3), list) and isinstance(snapshots(Ordinary(), 3), tuple)
