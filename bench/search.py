"The four searches on real libraries' own work, beside the untraced run and python-hunter's search for the same."
import copy
import io
import logging
import math
import subprocess
import sys

import django
import hunter
import sqlparse
import sympy
from django.conf import settings
from django.template import Context, Engine
from rich.console import Console
from rich.syntax import Syntax
from rich.table import Table
from sympy.core.cache import clear_cache
from timing import best, heading, row

from tracetools import trace_find

settings.configure()
django.setup()
PAGE = Engine().from_string('{% for r in rows %}{% if r.n > 5 %}{{ r.name|title }}{% else %}{{ r.n|floatformat:2 }}{% endif %}{% endfor %}')
SQL = 'select a, b + 1, (select max(c) from u where u.k = t.k) as m from t where a in (1, 2, 3) and b like "x%" order by 2; '

# What is watched for changes. Each workload changes it once, at its end.
logger = logging.getLogger('bench')
large = dict.fromkeys(range(100_000), 0)
tree = {'db': {'hosts': ['a', 'b'], 'pool': {'size': 5}}, 'features': [{'name': f'f{n}', 'on': True} for n in range(20)]}


def rich_table():
    table = Table('name', 'count', 'note')
    for n in range(1200): table.add_row(f'item {n}', str(n * 7), '[bold]fresh[/bold] stock' * (n % 3))
    console = Console(file=io.StringIO(), width=80, force_terminal=True)
    console.print(table, Syntax('def f(x):\n    return x + 1\n' * 600, 'python'))


def sympy_algebra():
    clear_cache()
    x, y = sympy.symbols('x y')
    sympy.integrate(x**2 * sympy.exp(x) * sympy.cos(x), x)
    sympy.simplify(sympy.expand((x + y + 1)**7) / (x + y + 1))
    sympy.series(sympy.tan(x) / sympy.exp(x), x, 0, 9)


def django_template(): PAGE.render(Context({'rows': [{'n': n % 10, 'name': f'row number {n}'} for n in range(25_000)]}))
def sqlparse_format():
    for _ in range(150): sqlparse.format(SQL, reindent=True)


def changing(work):
    work()
    logger.disabled = not logger.disabled
    large[50_000] += 1
    tree['db']['pool']['size'] += 1


WORKLOADS = {rich_table: '_measure_column', sympy_algebra: 'heurisch', django_template: 'date_format', sqlparse_format: 'group_where'}


def hunted(work, action, **query):
    def job():
        with hunter.trace(action=action, **query): changing(work)
    return job


def has_text(event):
    found = event.arg
    return any(type(item) is str and 'needle' in item for item in (found[:8] if type(found) in (list, tuple) else [found]))


def comparing(read):
    last = [copy.deepcopy(read())]
    def action(event):
        if read() != last[0]: last[0] = copy.deepcopy(read())
    return action


def searches(work):
    "Each question, and hunter's form of it. hunter cannot compare 100,000 items at each line."
    seen = []
    yield 'value, a text', {'value': 'needle'}, hunted(work, has_text, kind='return')
    yield 'value, a number', {'value': '3199.47'}, hunted(work, lambda event: type(event.arg) is float and abs(event.arg - 3199.47) < .005, kind='return')
    yield 'raises', {'raises': '*'}, hunted(work, lambda event: seen.append((event.code, event.lineno)), kind='exception')
    yield 'calls', {'calls': WORKLOADS[work]}, hunted(work, lambda event: seen.append(event.frame.f_back.f_lineno), kind='call', function=WORKLOADS[work])
    yield 'changes, an attribute', {'changes': 'logger.disabled'}, hunted(work, comparing(lambda: logger.disabled), kind='line')
    yield 'changes, a small tree', {'changes': 'tree'}, hunted(work, comparing(lambda: tree), kind='line')
    yield 'changes, a large dict', {'changes': 'large'}, None
    yield "calls='*'", {'calls': '*'}, None


def found(work, question):
    def job():
        answer = trace_find(f'changing({work.__name__})', timeout=0, **question)
        assert 'changes' not in question or 'had 1 change' in answer, answer
    return job


def mean(ratios): return math.prod(ratios) ** (1 / len(ratios))


MEMORY = '''
import resource, sys
from tracetools import trace_find
def step(n): return n
def run(n):
    total = 0
    for i in range(n): total += step(i)
for n in (100_000, int(sys.argv[1])):
    trace_find(f'run({n})', timeout=0, **{sys.argv[2]: sys.argv[3]})
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
'''


def memory(n_calls):
    heading(f'Peak memory of a search, after 100,000 calls and after {n_calls:,}', 'Question', 'Before', 'After')
    for question in (['value', 'needle'], ['raises', '*'], ['calls', 'step'], ['changes', 'sys.path']):
        sizes = subprocess.run([sys.executable, '-', str(n_calls), *question], input=MEMORY, capture_output=True, text=True, check=True).stdout
        row(question[0], *(f'{size} MB' for size in sizes.split()))


def speed(has_peer):
    ratios = {}
    for work in WORKLOADS:
        work()
        for name, question, peer in searches(work):
            plain, ours = best(work, found(work, question))
            to_peer = ours / best(peer, rounds=1)[0] if peer and has_peer else None
            ratios.setdefault(name, []).append((ours / plain, to_peer))
    heading('Searches, as a multiple of the untraced time', 'Question', *(work.__name__ for work in WORKLOADS), 'Mean', "Of hunter's time")
    for name, pairs in ratios.items():
        to_plain, to_peer = zip(*pairs)
        row(name, *to_plain, mean(to_plain), f'{mean(to_peer):.3f}' if all(to_peer) else '')


if __name__ == '__main__':
    if sys.argv[1:2] == ['memory']: memory(int(sys.argv[2]))
    else: speed(has_peer='--alone' not in sys.argv)
