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
import json
import pickle
import re
import sqlite3
import sys
import threading
import types

import numpy as np
import pandas as pd
import pytest
from compare import load, texts
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tracetools import fmt_trace, trace_code, trace_diff, trace_execution, trace_why, tracetool
from tracetools.objects import _usual_fields


def touch(value, n, at=-1, change=None):
    for i in range(n):
        if i == at: change(value)
        seen = value
    return seen is value


def snapshots(*args): return tracetool(touch, list(args))[0][1]['seen = value'][1]['value']


def test_late_change_ends_the_list():
    assert snapshots([0], 500, 400, lambda xs: xs.append(1)) == [('list', '[0]')] * 10 + [('list', '[0, 1]')]


@pytest.mark.parametrize('value, change', [
    ([0] * 900, lambda xs: xs.__setitem__(450, 1)), ([[0] * 30 for _ in range(30)], lambda xs: xs[15].__setitem__(15, False)),
    (dict.fromkeys(range(300), 0.0), lambda d: d.update({150: -0.0})), (collections.deque(range(500)), lambda d: d.__setitem__(250, 0)),
    (collections.OrderedDict.fromkeys(range(50)), lambda d: d.move_to_end(25)), (bytearray(500), lambda b: b.__setitem__(250, 1))])
def test_change_is_judged_on_contents(value, change):
    assert isinstance(snapshots(value, 50), tuple)
    assert isinstance(snapshots(value, 50, 30, change), list)


@pytest.mark.parametrize('value, n', [([0] * 5000, 2), ([0], 3000), (iter('abc'), 2)])
def test_no_promise_without_checking(value, n): assert isinstance(snapshots(value, n), list)


def test_running_out_of_budget_is_not_a_change():
    found = snapshots([{'a': n / 2, 'b': 'text'} for n in range(1000)], 1500)
    assert isinstance(found, list) and len(found) == 10


def test_labelled_credentials_in_pandas():
    assert snapshots(pd.Series({'api_key': 'abcdef'}), 1)[1].count('<masked>') == 1


def test_what_cannot_change_is_a_promise_at_any_length():
    def f(n):
        k = 0
        for i in range(n): k = i // 5000
        return k
    variables = tracetool(f, [6000])[0][1]
    assert variables['for i in range(n):'][1]['n'] == ('int', '6000')
    assert variables['k = i // 5000'][1]['k'] == [('int', '0')] * 10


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
    assert snapshots([frozenset([1])], 500) == ('list', '[frozenset({1})]')


def test_looking_leaves_no_marks():
    def f():
        inner = functools.partial(max, 1)
        outer = functools.partial(inner, 2)  # flattened only if `inner` has never had its `__dict__` read
        return outer.args, '__annotations__' in vars(builtins) and __annotations__  # noqa: F821
    assert tracetool(f).result == f() == ((1, 2), False)


def test_a_partial_of_itself():
    looped = functools.partial(max)
    looped.__setstate__((looped, (), {}, {}))
    assert snapshots(looped, 1)[1].startswith('partial(partial(')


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
    assert _usual_fields(cell, ['spare', 'n']) == {'spare': 1.5, 'n': 7}  # from 3.13, the order inside is the compiler's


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
    _, text = snapshots(value, 1)
    assert len(text) < 200 and re.search(r'\(len \d+\)|bits', text)


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text('ab ,', max_size=50)
plain_data = st.recursive(scalars, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(scalars, inner), max_leaves=40)


@seed(1)
@settings(deadline=None, database=None, max_examples=300)
@given(plain_data)
def test_plain_data_reads_as_its_repr_or_says_that_it_is_cut(value):
    _, text = snapshots(value, 1)
    assert len(text) < 400 and (text == repr(value) or '…' in text)


@pytest.mark.parametrize('depth', range(2, 8))
def test_nested_triples_stay_short(depth):
    _, text = snapshots(functools.reduce(lambda inner, _: [inner] * 3, range(depth), 1 / 3), 1)
    assert len(text) < 300 and text.startswith('[[')


def test_a_list_that_holds_itself():
    looped = [1]
    looped.append(looped)
    assert snapshots(looped, 1)[1].startswith('[1, [1, ')


SECRET = 'tr0ub4dor&3-horse'


class Client:
    def __init__(self, key): self.api_key = key
    def __repr__(self): return f'<Client {self.api_key}>'


def login(user, given):
    early = [given]
    password = given
    url = 'x' * 40 + password + 'y' * 200
    headers, client = {'Authorization': f'Bearer {password}'}, Client(password)
    for _, value in headers.items(): print(value.encode())
    token = 'NUMBER'
    raise ValueError(f'{user} failed with {password}', early, url, client, token)


def test_credentials_stay_out_of_every_form(capsys):
    given = SECRET  # noqa: F841
    traces = tracetool(login, ['ann', SECRET], watch='given * 2')
    traces.exc = None  # the real exception is the program's own
    forms = [str(traces), fmt_trace(traces), json.dumps(traces), str(pickle.dumps(traces)), trace_code('login("ann", given)'),
             trace_why('login("ann", given)'), trace_diff('login("ann", given)', 'login("bob", given)'),
             str(tracetool(login, ['ann', SECRET], when='"url" in dir() or url'))]
    assert [form for form in forms if 'tr0ub' in form or 'horse' in form] == []
    assert 'NUMBER' in forms[0] and SECRET in capsys.readouterr().out


def test_credential_in_the_cut_part_of_a_later_value():
    def records():
        for n in range(6): yield {f'field{i}': n for i in range(15)} | ({'password': SECRET[::-1]} if n == 5 else {}) | dict.fromkeys('uvwxyz', 0)
    def f():
        for record in records():
            for value in record.values(): print(end='', flush=bool(value))
    assert SECRET[::-1] not in str(tracetool(f))


@pytest.mark.parametrize('kind', [list, tuple, collections.deque, lambda secrets: dict(enumerate(secrets))])
def test_both_ends_of_a_long_secret_container(kind):
    def f():
        passwords = kind([f'hidden-{n}-x' for n in range(5000)])
        alias = passwords
        return len(alias)
    assert not re.search(r'hidden-\d', json.dumps(tracetool(f)))


@pytest.mark.parametrize('size, place', [(900, 450), (900, 800), (5000, 20)])
@pytest.mark.parametrize('kind', [list, collections.deque])
def test_credential_in_the_middle_of_many_records(kind, size, place):
    def f(users):
        found = [*users[place + 0 * size].values()][1]
        return len(found)
    users = kind({'name': 'ann', 'password': f'hidden-{n}-x'} for n in range(size))
    assert not re.search(r'hidden-\d', json.dumps(tracetool(f, [users])))


def test_credentials_in_source_environment_and_shapes(monkeypatch):
    monkeypatch.setenv('SERVICE_TOKEN', 'from-the-environment')
    code = (f'import os\ndef connect(**options): return options\nfound = os.environ.get("SERVICE_TOKEN", "")\nkey = "ghp_{"a1" * 18}"\n'
            'if not key: passwd = "never-assigned"\ndsn = "mysql://root:in-a-url@db"\nconnect(password="in-a-call")')
    events = json.dumps(trace_execution(code)['events'])
    for form in (trace_code(code), trace_why(code, name='found'), events):
        assert not re.search('from-the-env|a1a1|never-assigned|in-a-url|in-a-call', form)
    assert '<masked>' in events


def test_thousands_of_credentials_in_a_child_process():
    code = ('def main():\n users = [{"password": f"{n}-hidden-{n}"} for n in range(900)] + [{"api_key": f"{n}-key-{n}"} for n in range(99)]\n'
            ' more = {f"password{n}": f"{n}-more-{n}" for n in range(900)}\n'
            ' for n in range(0, 900, 7): found = [*more.values()][n]\ndef get_password(): return "returned" + "-to-nobody"\nmain(); get_password()')
    assert not re.search(r'\d-(hidden|more)|returned-to', json.dumps(trace_execution(code)['events']))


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


@pytest.mark.parametrize('kind, masked', [(tuple, True), (list, False), (collections.deque, False)])
def test_two_names_are_not_taken_for_a_header_and_its_value(kind, masked):
    assert ('email' not in snapshots(kind(['password', 'email']), 1)[1]) == masked


@pytest.mark.parametrize('make', [lambda name: getattr('', name), types.ModuleType, lambda name: type(name, (), {}),
                                  lambda name: types.FunctionType(touch.__code__.replace(co_qualname=name), {}),
                                  lambda name: collections.namedtuple('Row', name)(1)])
def test_a_value_is_not_taken_for_the_one_whose_place_it_has(make):
    def use(value): return None
    def run():
        for name in names: use(make(name)); gc.collect()
    names = 'upper', 'lower', 'title'
    traces = tracetool(run, target_func=use)
    assert [name in said for name, (_, said, _) in zip(names, traces.summary.functions[0].calls)] == [True] * 3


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


@pytest.mark.parametrize('body', [
    "headers = {b'authorization': make().encode()}", "headers = [(b'cookie', make().encode())]", "headers = [['X-Api-Key', make()]]",
    "password = bytearray(make().encode())", "sorted([make()], key=lambda password: 0)", "any(secret < '' for secret in [make()])",
    "list(map(lambda user: user['password'], users()))", "argv = ['mysql', '-h', 'db', '--password', make(), 'shop']", "pw = make()",
    "argv = [*'abcdefghijkl', '--api-key', make(), *'abcdefghijkl']", "command = f'mysql --password {make()} shop'",
    "import numpy; rows = numpy.array([('ann', make())], [('user', 'U9'), ('password', 'U20')])",
    "text = f'[db]\\npassword = {make()}\\n'", "text = f'password: {make()}  # live'", "text = f'<password>{make()}</password>'",
    "text = f'STRIPE_KEY={make()}'", "url = f'https://h/?token={make()}'", "token = make()", "reply = dict(token=make())", "env = dict(SMTP_PASS=make())",
    "dbpassword = make()", "import types; secrets = types.SimpleNamespace(stripe=make())", "headers = dict(Authorization='Token ' + make())",
    "import pandas; rows = pandas.DataFrame(users())"])
def test_other_places_that_name_a_credential(body):
    space = load(f"def make(): return '55kL7wPx18qZ'[::-1]\ndef users(): yield dict(password=make())\ndef f():\n    {body}\n    return make()")
    traces = tracetool(space['f'])
    assert '<masked>' in str(traces) and 'Pw7L' not in str(traces) + json.dumps(traces)


TAKEN = '''def make(): return '55kL7wPx18qZ'[::-1]
def reply(): return dict(access_token=make())
class Client:
    def __getattr__(self, name): return make()
    def get(self, *_): return make()
    getpass = get
def f():
    {}
    return found
'''


@pytest.mark.parametrize('body', ["found = reply()['access_token']", "found = reply().get('access_token')", 'found = Client().api_key',
                                  'return Client().password', "found = getattr(Client(), 'password')", 'found = Client().password.strip()',
                                  "found = None or Client().password", "found = Client().get('db', 'password')", 'found = Client().getpass()',
                                  r"found = f'Host: a\r\nAuthorization: Token {make()}\r\n'"])
def test_what_is_taken_from_a_secret_name(body):
    source = TAKEN.format(body)
    said = [str(tracetool(load(source)['f'])), trace_why(source + 'f()'), json.dumps(trace_execution(source + 'f()'))]
    assert [('<masked>' in text, 'Pw7L' in text) for text in said] == [(True, False)] * 3


@pytest.mark.parametrize('text', ['password: too short', 'Password: required', 'cookies: 120000', 'password_length: 12chars',
                                  'use --password to set it', ['--password', '--verbose'], ['--no-password', 'db1'], ['--password-stdin', 'db1'],
                                  'Basic JavaScript course', 'http://host:8080/a@b', {'authorization_status': 'APPROVED'}, {'LPAREN_TOKEN': '('},
                                  {'token': 'identifier_of_utf8'}, {'next_token': 'Zq8vLm3Rt7Wx'}])
def test_prose_about_credentials_is_left_alone(text): assert snapshots(text, 1)[1] == repr(text)


def test_a_series_named_as_a_credential():
    assert 'hunter2' not in snapshots(pd.DataFrame({'password': ['hunter2'] * 9})['password'], 1)[1]


def test_a_verdict_on_a_credential_is_shown():
    def check_password(password): return 'too short'
    def f(): verdict = check_password('abc'); return verdict
    assert "verdict: 'too short'" in str(tracetool(f))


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


def database_row():
    with contextlib.closing(sqlite3.connect(':memory:')) as db:
        db.row_factory = sqlite3.Row
        return db.execute("select 'ann' as user, 'hunter2' as password").fetchone()


@pytest.mark.parametrize('value, text', [
    (OSError(2, 'missing', 'a.txt'), "FileNotFoundError(2, 'missing', filename='a.txt')"), (Refused('full', 507), "Refused('full', code=507)"),
    (type('Money', (decimal.Decimal,), {})('1.10'), "Money('1.10')"), (type('Day', (datetime.date,), {})(2027, 1, 2), 'Day(2027, 1, 2)'),
    (enum.Flag('Mode', 'R W')(0), '<Mode: 0>'), (types.MappingProxyType({'a': 1}), "mappingproxy({'a': 1})"), (slice(1, 2), 'slice(1, 2, None)'),
    (database_row(), "Row({'user': 'ann', 'password': '<masked>'})"), (np.array([1.5, 1.0000001]), 'array((2,) float64) [1.5, 1.00000]'),
    (np.array(['2020-01-01'], 'M8[D]'), "array((1,) datetime64[D]) ['2020-01-01']"), (pd.array([1, None]), 'array((2,) Int64) [1, <NA>]'),
    (type('Sales', (pd.DataFrame,), {})({'n': [1]}), "DataFrame((1, 1)) columns ['n' int64] index [0]")], ids=itertools.count())
def test_library_values_show_what_they_hold(value, text): assert snapshots(value, 1)[1] == text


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


@pytest.mark.parametrize('code', ["users = [('ann', make())]\n[len(password) for _, password in users]",
                                  "users = [('ann', make())]\nsum(len(password) for _, password in users)",
                                  "import os\nkey = os.getenv('MY_API_KEY', 'Zq81xPw7Lk55')\nkey", "key = {}.get('api_key', 'Zq81xPw7Lk55')\nkey",
                                  "password = make()\nassert not password, password[:9] + '...' + password[-2:]"])
def test_credentials_in_every_tool(code):
    code = "def make(): return '55kL7wPx18qZ'[::-1]\n" + code
    said = [trace_code(code), trace_why(code), trace_diff(code, code + '\n1'), json.dumps(trace_execution(code)['events'])]
    assert [text for text in said if 'Pw7L' in text] == [] and '<masked>' in said[1]


@pytest.mark.parametrize('password', ['p@ss1234', 'pa/ss1234'])
def test_a_password_with_punctuation_in_a_url(password):
    assert snapshots(f'postgres://ann:{password}@db/shop', 1)[1] == "'postgres://ann:<masked>@db/shop'"


def test_a_long_integer_keeps_its_length(): assert snapshots(-10**400, 1)[1].endswith('000 (401 digits)')
