"A part of a statement is shown at the hits at which it ran, and at no others."
import itertools

import pytest
from compare import load
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tracetools import tracetool
from tracetools.values.objects import ABSENT

FORMS = ['({} if {} else {})', '({} and {})', '({} or {} or {})', '({} < {} < {})', '(not {})', '({} + {})', 'abs({})',
         'len([{} for _ in range({}) if {}])']
expressions = st.recursive(st.just('a[#]'), lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner, inner), max_leaves=12)
STATEMENTS = ['x = {}', 'if {}: x = 1', 'while {}: break', 'yield {}', 'x = (yield {})', 'with nothing({}): pass']


class Logged(list):
    def __getitem__(self, index):
        self.read.add(f'a[{index}]')
        return super().__getitem__(index)


@settings(max_examples=150, deadline=None, derandomize=True)
@example('len([a[#] for _ in range(a[#]) if a[#]])', 'x = {}', [[0, 1, 0], [0, 1, 1]])
@example('((a[#] and a[#]) if a[#] else a[#]) or a[#]', 'x = {}', [[0, 0, 1, 0, 0]])
@example('((a[#] and a[#]) if a[#] else a[#]) or a[#]', 'while {}: break', [[0, 0, 1, 0, 0]])
@given(expressions, st.sampled_from(STATEMENTS), st.lists(st.lists(st.integers(0, 2), min_size=40, max_size=40), min_size=1, max_size=6))
def test_the_subscripts_shown_are_those_that_ran(expression, statement, rows):
    numbers = itertools.count()
    expression = ''.join(str(next(numbers) % 40) if character == '#' else character for character in expression)
    f = load(f'from contextlib import nullcontext as nothing\ndef f(rows):\n    for a in rows:\n        {statement.format(expression)}')['f']
    logged = list(map(Logged, rows))
    for row in logged: row.read = set()
    list(f(logged) or ())
    recorded = tracetool(f, [rows]).recording.statements[1]
    parts = [variable for variable in recorded.variables if variable.name.startswith('a[') and variable.name.count('[') == 1
             and variable.role != 'link']
    assert [{part.name for part in parts if part.values[at] is not ABSENT} for at in range(len(rows))] == [row.read for row in logged]


def test_a_string_is_not_shown_as_indexed():
    def last(o): return str(o[-1]) if isinstance(o, list) else str(o)
    assert 'o[-1]:' not in str(tracetool(last, ['abc'])) and "o[-1]: 'c'" in str(tracetool(last, [['c']]))


@pytest.mark.parametrize('is_target', [True, False])
def test_nothing_after_the_part_that_raised(is_target):
    def cost(r): return float(r['qty']) * r['price'] if r['sold'] else r['rebate']
    def main(): return cost({'qty': 'two', 'price': 5, 'sold': 1, 'rebate': 0})
    failure = tracetool(main, target_func=cost if is_target else 'test_a_string_is_not_shown_as_indexed').recording.failure
    assert failure.values.keys() == {"r['qty']", 'r', "r['sold']"}


def test_a_part_that_runs_now_and_then_has_the_values_of_those_hits():
    def count(rows, limits):
        for row in rows:
            if row and row > limits[0]: pass
    assert 'limits[0]: 7\n' in str(tracetool(count, [[0, 3, 0, 9, 0], (7,)])).replace(';', '\n') + '\n'
