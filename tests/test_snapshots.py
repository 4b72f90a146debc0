"Snapshots compare right, within a process and between two, and keep to their budgets."
import json
import marshal
import tracemalloc
import types
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tracetools.values.capture import Capturer
from tracetools.values.changes import change
from tracetools.values.snapshots import Value, differs, from_data, held, to_data, to_python
from tracetools.values.text import text, whole

scalars = st.sampled_from([None, True, False, 0, 1, 0.0, -0.0, 1.0, float('nan'), float('inf'), '', 'a', b'a', 'a' * 300, 10**30, '\ud800'])
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(scalars, inner, max_size=2), max_leaves=4)


def from_elsewhere(snapshot):
    "As another process would have saved it, with digests of another salt."
    data = json.loads(json.dumps(to_data([snapshot]), allow_nan=False))
    for row in data['values']: row[-2:] = row[-2] + 1, row[-1] + 1
    return from_data(data)[0]


@seed(1)
@settings(deadline=None, database=None, max_examples=1000)
@given(values, values)
def test_snapshots_differ_when_their_reprs_do(a, b):
    take = Capturer().take
    copy = marshal.loads(marshal.dumps(a))
    assert not differs(take(a), take(copy)) and not differs(take(a), from_elsewhere(take(copy)))
    assert differs(take(a), take(b)) == differs(take(a), from_elsewhere(take(b))) == (repr(a) != repr(b))
    assert repr(to_python(take(a))) == repr(a)


def test_snapshots_from_a_real_other_process(python):
    script = '''import json
from tracetools.values.capture import Capturer
from tracetools.values.snapshots import to_data
print(json.dumps(to_data(map(Capturer().take, [set('abcdefgh'), set('abcdefgX'), [len], {'k': list(range(900))}]))))'''
    theirs = from_data(json.loads(python('-c', script).stdout))
    ours = map(Capturer().take, [set('abcdefgh'), set('abcdefgh'), [len], {'k': [*range(450), 0, *range(451, 900)]}])
    assert list(map(differs, ours, theirs)) == [False, True, False, True]


def chain_of(n):
    node = None
    for value in range(n): node = types.SimpleNamespace(value=value, next=node)
    return node


def graph_of(n):
    nodes = [types.SimpleNamespace(name=i) for i in range(n)]
    for node in nodes: node.edges = nodes[:]
    return nodes[0]


LARGE = [list(range(900)), list(range(9000)), [[n] * 40 for n in range(5000)], {n: {'a': [n]} for n in range(900)}, set(range(900)),
         {(n, n) for n in range(5000)}, chain_of(3000), graph_of(60), ['x' * 50_000 + str(n) for n in range(500)]]


@pytest.mark.parametrize('value', LARGE, ids=range(len(LARGE)))
def test_a_large_value_costs_little_and_a_brief_copy_is_no_change(value):
    capturer = Capturer()
    brief = capturer.take(value, brief=True)
    assert capturer.work < 3000
    full = capturer.take(value)
    assert capturer.work < 90_000 and not differs(brief, full) and not differs(full, brief) and change(brief, full) == ''
    assert whole(from_elsewhere(full), 3000) == whole(full, 3000) and len(text(brief)) <= 80


def test_both_ends_are_kept_when_the_room_runs_out():
    kept = Capturer().take([[n] * 500 for n in range(1000)])
    assert not kept.complete and [kept.items[n].items[0] for n in (0, -1)] == [0, 999]


def test_what_is_held_follows_identity_and_not_contents():
    capturer, first, second = Capturer(), [1], [1]
    box = [first]
    before = capturer.take(box)
    box[0] = second
    after = capturer.take(box)
    assert (held(before), held(after), differs(before, after)) == ({id(first)}, {id(second)}, False)


def test_memory_keeps_to_its_budget_and_the_last_value_is_whole():
    capturer = Capturer(memory=2_000_000)
    tracemalloc.start()
    try:
        kept = [(capturer.take(f'{n:050000}'), capturer.take([n + i / 2 for i in range(1000)])) for n in range(400)]
        used, _ = tracemalloc.get_traced_memory()
    finally: tracemalloc.stop()
    assert used < 4_000_000 and list(map(to_python, kept[-1])) == [f'{399:050000}', [399 + i / 2 for i in range(1000)]]
    assert all(map(differs, kept[200], kept[201])) and text(kept[200][0]).endswith("200' (len 50000)")
    assert not differs(kept[200][0], f'{200:050000}')


@pytest.mark.parametrize('value', [list(range(5000)), iter('a'), 'x' * 200_000], ids=range(3))
def test_what_was_not_kept_whole_cannot_be_tested(value):
    with pytest.raises(LookupError): to_python(Capturer().take(value)) == value  # noqa: B015


def test_taking_calls_no_mock():
    capturer = Capturer()
    with mock.patch('marshal.dumps') as dumps, mock.patch('gc.get_referents') as referents, mock.patch('os.urandom') as urandom:
        snapshot = capturer.take([Capturer(), {'a': (1,)}])
    assert type(snapshot) is Value and not (dumps.called or referents.called or urandom.called)


def test_capturing_imports_little(python):
    code = f'''import sys
sys.path.append({str(Path(__file__).parents[1])!r})
import tracetools.values.capture as c
c.Capturer().take([dict(a=object())])
print(sys.modules.keys() & ('re', 'ast', 'dis', 'typing', 'dataclasses'))'''
    assert python('-S', '-c', code).stdout == 'set()\n'


@pytest.mark.parametrize('field', range(13))
@pytest.mark.parametrize('junk', [None, -5, 'x', [[]], [['value', 9]], {'shape': 1}])
def test_damaged_data_is_refused_or_harmless(field, junk):
    data = to_data([Capturer().take({'a': [1, 2]})])
    data['values'][-1][field] = junk
    try: snapshot, = from_data(data)
    except ValueError: return
    assert '[1, 2]' in text(snapshot) and '[1, 2]' in whole(snapshot, 100)
