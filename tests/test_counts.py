"Counts agree with the independent counter."
import ast
import contextlib
import dis
import importlib
import inspect
import random
import sys
import warnings
from pathlib import Path
from unittest import mock

import pytest
from compare import all_hits, compare, load
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from oracle import Oracle
from programs import PRELUDE, Writer

from tracetools import trace_execution, tracetool
from tracetools.code.flow import Flow
from tracetools.tracer.dimming import Dimmer

programs = st.randoms(use_true_random=True).map(lambda rng: Writer(rng).program())
patient = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))


@contextlib.contextmanager
def quick_dimming():
    "Few steps are read, in short bursts that come often. Gives a list with an entry for each probe that is dimmed."
    dimmed, dim = [], Dimmer.dim
    with (mock.patch.multiple('tracetools.tracer.meter', WHOLE_STEPS=20, BURST=7, PAUSE=300),
          mock.patch('tracetools.tracer.policies.FIRST_LOOKS', 2), mock.patch('tracetools.tracer.dimming.PATIENCE', 2),
          mock.patch.object(Dimmer, 'dim', lambda self, track: dimmed.append(track) or dim(self, track))):
        yield dimmed


@seed(1)
@settings(patient, max_examples=300)
@given(programs)
def test_generated_programs(source):
    ignored = []
    with mock.patch('sys.unraisablehook', lambda raised: ignored.append(str(raised.exc_value))):
        lines = compare(source, 'drive(8)').summary.functions[0].tallies
    # A statement that waits in a generator has no step if Python gives that up, or if 3.13.0 closes it with no event.
    if 'generator ignored GeneratorExit' in ignored or sys.version_info[:3] == (3, 13, 0):
        lines = [line for line in lines if 'yield' not in line.statement.text or len(line.places) > (line.hits or 0)]
    assert [line for line in lines if line.hits and line.hits < 1000 and len(line.places) != line.hits] == []  # each hit is read once


def test_steps_tell_the_way_that_each_test_went():
    for number in range(150):
        statements = compare(Writer(random.Random(number)).program(), 'drive(8)').recording.statements
        tests = [(s.ways.get('true', s.ways.get('matched')), s) for s in statements if {'true', 'matched'} & s.ways.keys()]
        assert [s.text for n, s in tests if s.outcomes.count(True) != n or s.outcomes.count(False) != s.ways.get('false', s.outcomes.count(False))] == []


def test_generated_programs_once_probes_are_dimmed():
    n_dimmed = 0
    for number in range(150):
        with quick_dimming() as dimmed: compare(Writer(random.Random(number)).program(), 'drive(60)')
        n_dimmed += bool(dimmed)
    assert n_dimmed > 100


@seed(3)
@settings(patient, max_examples=40)
@given(programs)
def test_when_leaves_counts_whole(source):
    with mock.patch('compare.tracetool', lambda *a, **k: tracetool(*a, **k, when='a == 3')): compare(source, 'drive(40)')


@seed(4)
@settings(patient, max_examples=40)
@given(programs)
def test_beside_a_tool_that_disables_lines_as_coverage_does(source):
    monitoring, line = sys.monitoring, sys.monitoring.events.LINE
    monitoring.use_tool_id(2, 'other')
    monitoring.register_callback(2, line, lambda code, number: monitoring.DISABLE)
    monitoring.set_events(2, line)
    try:
        with quick_dimming(): compare(source, 'drive(60)')
    finally:
        monitoring.set_events(2, 0)
        monitoring.register_callback(2, line, None)
        monitoring.free_tool_id(2)


@pytest.mark.parametrize('number', range(25))
def test_child_process_counts_the_same(number):
    source = Writer(random.Random(number)).program()
    with warnings.catch_warnings(action='ignore'):
        tree, oracle = ast.parse(source), Oracle()
        oracle.run(tree, {})['drive'](300)
    result, start = trace_execution(source + 'drive(300)', max_events=50), PRELUDE.count('\n') + 1
    branches = [n for n in ast.walk(tree) if isinstance(n, ast.If | ast.While | ast.For | ast.AsyncFor | ast.Try | ast.TryStar)]
    assert {line: n for line, n in result['branches'].items() if int(line) > start} == {
        str(n.lineno): oracle.counts[n.lineno, n.col_offset, False] for n in branches if n.lineno > start}
    ran = {line for (line, _, comprehension), n in oracle.counts.items() if n and not comprehension and line > start}
    assert {line for line in result['lines_executed'][:-1] if line > start} == ran


STDLIB = [
    ('textwrap', 'TextWrapper._wrap_chunks', 'wrap("a bb ccc " * 40, 11, max_lines=9)'),
    ('textwrap', 'dedent', r'dedent("  a\n   b\n\n\tc\n")'),
    ('textwrap', 'indent', r'indent("a\n\nb\n", "> ")'),
    ('posixpath', 'join', 'join("a", "/b", "c/", "d")'),
    ('posixpath', 'relpath', 'relpath("/a/b/c", "/a/d")'),
    ('posixpath', 'commonpath', 'commonpath(["/a/b/c", "/a/b/d"])'),
    ('ntpath', 'join', r'join("c:", "a", "d:\\b", "e")'),
    ('urllib.parse', 'urljoin', 'urljoin("http://a/b/c/d", "../../g/./h")'),
    ('urllib.parse', 'parse_qsl', 'parse_qsl("a=1&b=&c=x+y&&d")'),
    ('shlex', 'shlex.read_token', '''split("a 'b c' \\"d e\\" f # g", comments=True)'''),
    ('difflib', 'SequenceMatcher.find_longest_match', 'SequenceMatcher(None, "qabxcd" * 20, "abycdf" * 20).ratio()'),
    ('difflib', 'unified_diff', 'list(unified_diff(list("abcdefghij"), list("abXdefghiY"), n=1))'),
    ('heapq', 'merge', 'list(merge([1, 4, 9], [2, 3], [], key=abs))'),
    ('heapq', 'nsmallest', 'nsmallest(3, iter([5, 1, 8, 3, 9, 0]))'),
    ('fnmatch', 'filter', 'filter(["a.py", "b.txt"], "*.py")'),
    ('colorsys', 'rgb_to_hls', '[rgb_to_hls(r / 4, .5, .2) for r in range(5)]'),
    ('getopt', 'gnu_getopt', 'gnu_getopt("-a x --bee 1 y -- -a".split(), "a", ["bee="])'),
    ('string', 'Formatter._vformat', 'Formatter().format("{} {x!r:>{w}} {{}}", 1, x="a", w=5)'),
    ('json.decoder', 'py_scanstring', r'''py_scanstring('a\\n\\u00e9\\ud834\\udd20b"', 0)'''),
    ('copy', 'deepcopy', 'deepcopy([{"a": (1, [2])}, {3}] * 9)'),
    ('graphlib', 'TopologicalSorter._find_cycle', 'list(TopologicalSorter({1: [2, 3], 2: [4], 3: [4]}).static_order())'),
    ('pprint', 'PrettyPrinter._safe_repr', 'pformat({"a": list(range(40)), "b": [(1,), {}]}, width=30)'),
    ('argparse', 'ArgumentParser._parse_known_args', '[p := ArgumentParser("x"), p.add_argument("-n"), p.add_argument("a", nargs="*"), '
                                                     'str(p.parse_args("-n 1 u v".split()))][-1]'),
    ('base64', 'b32hexencode', 'b32hexencode(b"hello world")'),
    ('statistics', 'median_grouped', 'median_grouped([1, 2, 2, 3, 4, 4, 4])'),
]


@pytest.mark.parametrize('name, path, expression', STDLIB, ids=[f'{m}.{p}' for m, p, _ in STDLIB])
def test_standard_library(name, path, expression):
    real = importlib.import_module(name)
    node = tree = ast.parse(Path(real.__file__).read_text(encoding='utf-8'))
    for part in path.split('.'): node = [n for n in node.body if getattr(n, 'name', '') == part][-1]
    oracle = Oracle()
    expected = eval(expression, oracle.run(tree, {'__name__': name, '__package__': real.__package__}))
    traces = tracetool(eval, [expression, dict(vars(real))], target_func=f'{name}.{path}')
    assert traces.result == expected
    assert all_hits(traces) == oracle.hits(node) != []


ONCE_WRONG = [
    'match a:\n  case None: pass\n  case _: pass',
    'match a:\n  case _ if 0: a += 1\n  case 1:\n   while 1: assert fuel(); pass',
    'match a:\n  case int(i) if i > 1:\n   while fuel() and a: é = 1',
    'while fuel() and len([1 for p, q in [(1, 2), (3,)][:roll(3)]]): pass',
    'try: risky()\n except* KeyError: pass\n except* ValueError: a = é; ...\n a = 1',
    'if not len([x for x in range(roll(4)) if x != a]): ...\n a = 1',
    'if not a not in [1]: pass\n if not a is None: pass\n a = 1',
    'with Guard(0):\n  try: risky()\n  finally: a = (a if roll(2) else é); return a',
    'for i in range(3):\n  if roll(3) or (True or True): break',
]


@pytest.mark.parametrize('body', ONCE_WRONG)
def test_cases_that_generated_programs_found(body): compare(f'{PRELUDE}def f(a, é):\n {body}\n', 'drive(30)')


def test_runaway_recursion_is_counted_exactly():
    def sink(n):
        m = n + 1
        return sink(m)
    traces = tracetool(sink, [0])
    assert isinstance(traces.exc, RecursionError) and len(traces) == 10
    assert traces.n_calls > sys.getrecursionlimit() - 200
    assert all(traces.n_calls - 1 <= n <= traces.n_calls for _, n in all_hits(traces))
    assert '<raised>' in traces[-1][1]


QUEENS = '''def f(n, columns):
    found = len(columns) == n
    for column in range(n):
        if all(c != column and abs(c - column) != len(columns) - r for r, c in enumerate(columns)) and not any(c < 0 for c in columns):
            found += f(n, [*columns, column])
    return found
'''


def test_a_generator_expression_counts_for_its_own_call():
    with quick_dimming(): traces = compare(QUEENS, 'f(6, [])')
    tested = [n for key, (n, _) in traces[1][1].items() if key.startswith('(c')]
    assert tested == [6, 4]  # the second call holds one queen, which leaves four columns free


def test_a_generator_expression_in_threads():
    source = '''from concurrent.futures import ThreadPoolExecutor
def f(n): return sum(x for x in range(n) if x % 3)
def run():
    with ThreadPoolExecutor(3) as pool: return f(500), list(pool.map(f, [3000] * 300))'''
    traces = tracetool((namespace := load(source))['run'], target_func=namespace['f'])
    assert [line.hits for line in traces.summary.functions[0].tallies] == [301, 900_500]


def test_a_generator_expression_that_outlives_its_statement():
    source = '''class Queue:
    def extend(self, items): self.items = items
def f(queue):
    queue.extend(x for x in range(500))
    return next(queue.items)
def run():
    queue = Queue()
    return [f(queue) + sum(queue.items) for _ in range(3)]'''
    with quick_dimming(): compare(source, 'run()')


def test_an_endless_generator_expression_is_stopped():
    def f(): return sum(1 for _ in iter(int, 1))
    traces = tracetool(f, timeout=.1)
    assert traces.timed_out and traces[0][1]['(1 for _ in iter(int, 1))'][0] > 100


def test_a_stop_iteration_that_escapes_a_generator():
    source = 'def f(items):\n    yield next(items)\n'
    traces = tracetool(load(source)['f'], [iter([])])
    assert type(traces.exc) is RuntimeError and traces.summary.functions[0].tallies[0].ways == {'raised StopIteration': 1}
    events = trace_execution(source + 'list(f(iter([])))')['events']
    assert [event['exception_type'] for event in events if event['event'] == 'exception'] == ['StopIteration', 'RuntimeError']


@pytest.mark.parametrize('name', ['argparse', 'asyncio.base_events', 'dataclasses', 'html.entities'])
def test_instructions_are_read_as_dis_reads_them(name):
    module = importlib.import_module(name)
    codes = [compile(inspect.getsource(module), name, 'exec')]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
        ops, prefix = iter(Flow(code).ops), None
        for instruction in dis.get_instructions(code):
            prefix = instruction.offset if prefix is None else prefix
            if instruction.opname == 'EXTENDED_ARG': continue
            op = next(ops)
            assert (op.offset, op.name) == (prefix, instruction.opname)
            assert op.span is None or op.span[:2] == (instruction.positions.lineno, instruction.positions.col_offset)
            if op.name == 'LOAD_CONST' or instruction.opcode in dis.hasjrel: assert op.value == instruction.argval
            if op.name == 'LOAD_COMMON_CONSTANT': assert (op.value is None) == (instruction.argrepr == 'None')
            prefix = None
