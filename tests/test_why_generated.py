"In generated programs, a statement whose constant changes the result is in the chain."
import random

import pytest

from tracetools import trace_why

PRELUDE = '''class Box:
    def __init__(self, v):
        self.v = v + {c}
        self.items = [v, {c}]
    def add(self, v):
        self.v += v + {c}
        return self
    def put(self, xs):
        xs[1] = self.v + {c}
def twice(v, spare=0):
    return v * 2 + {c}
def pair(xs, v):
    return xs, v + {c}
def each(xs):
    for x in xs[:2]:
        yield x + {c}
a, b, n = 1, 2, 0
xs, ys = [1, 2], [3, 4]
d = {{'k': 1, 'xs': [5, 6]}}
p, q = Box(1), Box(2)
boxes = [p, Box(3)]'''
NUMBERS = ['a', 'b', 'xs[0]', 'ys[1]', 'xs[-1]', "d['k']", "d['xs'][0]", 'p.v', 'q.v', 'p.items[1]', 'boxes[1].v', 'sum(xs)', 'twice(a, b)',
           'sum(each(ys))', 'sum(box.v for box in boxes)', "d.get('k')", "sum(d.get('xs'))"]
PLACES = ['a', 'b', 'xs[0]', 'ys[1]', "d['k']", "d['xs'][0]", 'p.v', 'q.v', 'q.items[1]', 'boxes[1].v']
LISTS = ['xs', 'ys', "d['xs']", 'p.items', 'q.items']
FORMS = ['{place} = {n} % 97 + {c}', '{place} += {n} % 97 + {c}', '{list}.append({n} % 97 + {c})', '{list} = {other}', '{list} = {other}[:2]',
         '{list} = [{n}, {c}]', 'xs, ys = ys, xs', 'p, q = q, p', 'q = boxes[1]', 'p = Box({n} % 97 + {c})', 'p.add({n} % 97 + {c})',
         'q = q.add({c})', 'p.put({list})', 'xs, a = pair({other}, {c})', 'boxes = list(reversed(boxes))', 'd = dict(d)', "d.update(k={c})",
         'for box in boxes: box.v += {c}', 'ys = [x + {c} for x in {other}[:2]]', 'if n % 3 == 1: {place} = {c}', 'boxes[0] = q']


def program(seed, rounds):
    "Its lines, in which `{c}` stands for a constant, and which take the same path whatever the constants are."
    choose = random.Random(seed).choice
    def line(): return choose(FORMS).format(place=choose(PLACES), n=choose(NUMBERS), list=choose(LISTS), other=choose(LISTS), c='{c}')
    loop = [f'for n in range({rounds}):', *(f'    {line()}' for _ in range(5))]
    return [*PRELUDE.split('\n'), *(line() for _ in range(6)), *loop, *(line() for _ in range(4)), f'result = [{choose(NUMBERS)}, {choose(LISTS)}]']


def source(lines, changed=0): return '\n'.join(line.format(c=8 if n == changed else 7) for n, line in enumerate(lines, 1))


def result(text):
    exec(text, space := {})
    return space['result']


@pytest.mark.parametrize('seed, rounds', [*((seed, 3) for seed in range(60)), *((seed, 600) for seed in range(400, 406))])
def test_no_cause_is_missed(dialog, seed, rounds):
    lines = program(seed, rounds)
    expected = result(source(lines))
    causes = {n for n, line in enumerate(lines, 1) if '{c}' in line and result(source(lines, n)) != expected}
    chain = dialog(trace_why, source(lines), name='result').chain
    assert not {f'{n}: {lines[n - 1]}' for n in causes - {link.statement.line for link in chain.links}}, source(lines)
