"What can be named, run and recorded, and the shape of the result."
import asyncio
import dataclasses
import functools
import json
import os
import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from compare import all_hits, hits, load
from fastcore.basics import patch

from tracetools import fmt_trace, trace_code, tracetool, tracing


def logged(f):
    @functools.wraps(f)
    def wrapper(*args): return f(*args)
    return wrapper


class Shop:
    def __init__(self, n=1): self.n = n
    def __call__(self, x): return x + 1
    def method(self, x): return x + 2
    @staticmethod
    def static(x): return x + 3
    @classmethod
    def make(cls, x): return x + 4
    @property
    def size(self): return self.n + 5
    def private(self):
        self.__hidden = 7


@patch
def patched(self: Shop, x): return x + 6
@logged
@functools.lru_cache
def cached(x): return x + 7
def demo(n):
    total = 0
    for i in range(n): total += i
    return total
def fib(n):
    if n < 2: return n
    return fib(n - 1) + fib(n - 2)

shop, shops, plus, anonymous = Shop(), {'a': [Shop()]}, functools.partial(Shop().method), lambda x: x + 8


@pytest.mark.parametrize('sym, args, key', [
    ('Shop', [1], 'self.n = n'), ('shop', [1], 'return x + 1'), ("shops['a'][-1].method", [1], 'return x + 2'),
    ('plus', [1], 'return x + 2'), ('Shop.static', [1], 'return x + 3'), ('Shop.make', [1], 'return x + 4'),
    ('shop.size', [], 'return self.n + 5'), ('Shop.size', [shop], 'return self.n + 5'), ('shop.patched', [1], 'return x + 6'),
    ('cached', [1], 'return x + 7'), ('anonymous', [1], 'lambda x: x + 8'), ('os.path.basename', ['a/b'], 'return p[i:]')])
def test_kinds_of_callable(sym, args, key): assert hits(tracetool(sym, args))[key] == 1


def test_lookup_order(monkeypatch):
    def dispatch(name):
        func = run = len  # noqa: F841
        return tracetool(name, [2])
    dialog = load('def func(n): return "dialog"') | {'__dialog_name': 'chat', 'dispatch': dispatch}
    monkeypatch.setattr(sys.modules['__main__'], 'run', demo, raising=False)
    assert eval('dispatch("func").result, dispatch("run").result', dialog) == ('dialog', 1)


def test_last_is_toolslms():
    pytest.importorskip('toolslm.inspecttools').symsrc  # noqa: B018
    space = {'__dialog_name': 'chat', 'demo': demo, 'tracetool': tracetool}
    exec('from toolslm.inspecttools import symsrc; symsrc("demo"); result = tracetool("_last", [3]).result', space)
    assert space['result'] == 3


@dataclasses.dataclass
class Generated: x: int


@pytest.mark.parametrize('call, error, words', [
    (dict(sym='deom'), NameError, "Did you mean 'demo'"), (dict(sym='len', args=[[]]), ValueError, 'no Python source'),
    (dict(sym='Generated', args=[1]), ValueError, 'no Python source'), (dict(sym='demo(3)'), ValueError, 'trace_code'),
    (dict(sym='os'), TypeError, 'is a module'), (dict(sym='shop.n'), TypeError, 'value of type int'),
    (dict(sym='demo', args=[1, 2]), TypeError, r'demo\(n\)'), (dict(sym='cached'), TypeError, r'cached\(x\)'),
    (dict(sym='demo', kwargs=[1]), TypeError, 'kwargs must be'), (dict(sym='demo', args=[1], timeout='9'), TypeError, 'timeout'),
    (dict(sym='demo', args=[1], max_chars=0), ValueError, 'max_chars'), (dict(sym='demo', args=[1], watch=['1 +']), ValueError, 'watch'),
    (dict(sym='demo', args=[1], when='1+' * 9000), ValueError, 'the limit is 10,000'), (dict(sym="shops['b']"), LookupError, 'no item')])
def test_errors_say_what_to_do(call, error, words):
    with pytest.raises(error, match=words): tracetool(**call)


@pytest.mark.parametrize('edited', ['def f(x):\n    return x - 1\n', '\ndef f(x):\n    return x + 1\n', 'def f(x):\n    return x + 2\n', 'def f(:'])
def test_changed_file(module, edited):
    sample = module('def f(x):\n    return x + 1\n')
    assert tracetool(sample.f, [1]).result == 2
    with open(sample.__file__, 'w') as file: file.write(edited)
    os.utime(sample.__file__, (1, 1))
    with pytest.raises(ValueError, match='changed since'): tracetool(sample.f, [1])


def test_rewritten_asserts_and_shadowed_builtins():
    def f(xs):
        for id in xs: assert id > 0 and len(xs) == 2, 'message'
        max = id
        return max
    traces = tracetool(f, [[1, 2]])
    assert list(hits(traces).values()) == [3, 2, 1, 1] and traces[0][1]['return max'][1] == {'max': ('int', '2')}


def test_variables_that_are_left_out_or_unbound():
    def f(a):
        x = os.sep + str(demo(1)) + (later if not a else '')  # noqa: F821
        return x
    assert list(tracetool(f, [1])[0][1].values())[0][1].keys() == {'x', 'os.sep', 'later', 'a'}
    assert list(tracetool(f, [1])[0][1].values())[0][1]['later'] == ('NameError', '<unavailable>')
    assert tracetool(shop.private)[0][1]['self.__hidden = 7'][1]['self.__hidden'] == ('int', '7')


def test_first_ten_calls_stand_alone():
    traces = tracetool(fib, [22])
    assert (len(traces), traces.n_calls, traces.result) == (10, 57313, 17711)
    assert all(hits(traces, n) == {'if n < 2:': 1, 'return fib(n - 1) + fib(n - 2)': 1} for n in range(10))
    assert [trace['return fib(n - 1) + fib(n - 2)'][1]['n'][1] for _, trace in traces] == [str(n) for n in range(22, 12, -1)]
    assert sorted(n for _, n in all_hits(traces)) == [28656, 28657, 57313]


def test_nested_code_belongs_to_its_call():
    def f(n):
        def inner(k): return k
        class Local: size = n
        return sorted([inner(i) for i in range(n)], key=lambda v: -v)
    traces = tracetool(lambda: (f(2), f(3)), target_func=f)
    assert [(hits(traces, n)['return k'], hits(traces, n)['size = n']) for n in range(2)] == [(2, 1), (3, 1)]


def test_generic_classes_and_functions():
    report = trace_code('class Box[T]:\n    size = 2\n    def get[U](self, x: U): return x\nBox().get(1)')
    assert 'never ran' not in report and 'size = 2' in report and 'return x' in report


async def ticks(n):
    for i in range(n): await asyncio.sleep(0)  # noqa: B007
    return n


def test_coroutines_and_generators_are_one_call():
    def endless():
        while True: yield 1
    async def stream():
        for i in range(3): yield await ticks(i)
    async def in_a_loop(): return tracetool(ticks, [3])
    for traces in (tracetool(ticks, [3]), asyncio.run(in_a_loop())):
        assert (traces.result, traces.n_calls, hits(traces)['await asyncio.sleep(0)']) == (3, 1, 3)
    assert tracetool(stream).result == [0, 1, 2]
    traces = tracetool(endless)
    assert (len(traces.result), traces.n_calls, hits(traces)['yield 1']) == (1000, 1, 1000) and 'first 1000 items' in str(traces)


def test_the_threads_of_another_trace_are_left_out():
    begun, stop = threading.Event(), threading.Event()
    def bystander():
        with tracing(demo):
            begun.set()
            while not stop.is_set(): demo(3)
    def run():
        time.sleep(.05)
        with ThreadPoolExecutor(3) as pool: return list(pool.map(demo, [20_000] * 6))
    (thread := threading.Thread(target=bystander)).start()
    begun.wait()
    try: traces = tracetool(run, target_func=demo)
    finally: stop.set(); thread.join()
    assert traces.n_calls == 6 and [hits(traces, n)['total += i'] for n in range(6)] == [20_000] * 6


def test_traces_from_several_threads_at_once():
    sizes = range(3000, 3040)
    with ThreadPoolExecutor(8) as pool: found = list(pool.map(lambda n: tracetool(demo, [n]), sizes))
    assert [(traces.n_calls, hits(traces)['total += i']) for traces in found] == [(1, n) for n in sizes]


def test_stack_names_folders_by_role():
    (stack, _), = tracetool(lambda: json.dumps({1}, default=list), target_func='json.encoder.JSONEncoder.encode')
    assert [line.rpartition(':')[0] for line in stack.split('\n')[1:]] == [
        'dumps ($PYTHON_STDLIB/json/__init__.py', 'JSONEncoder.encode ($PYTHON_STDLIB/json/encoder.py']


@pytest.mark.parametrize('error', [SystemExit(3), KeyError('k'), KeyboardInterrupt()])
def test_plain_data_shows_failure(error):
    def f(x):
        if x == 9000: raise error
    traces = tracetool(lambda: [f(x) for x in range(1, 10_000)], target_func=f)
    key, (_, facts) = list(json.loads(json.dumps(traces))[-1][1].items())[-1]
    assert key == ('<stopped>' if isinstance(error, KeyboardInterrupt) else '<raised>') and traces.exc is error
    assert (facts['what'][0], facts['call'][1]) == (type(error).__name__, '9000') and 'raise error' in facts['where'][1]
    assert 'x=9000' in str(traces) and type(error).__name__ in fmt_trace(json.loads(json.dumps(traces)))


def test_failure_before_the_target_is_not_hidden():
    traces = tracetool(lambda: 1 / 0, target_func=demo)
    assert list(traces[-1][1]) == ['<raised>'] and 'demo was never called' in str(traces)


def test_pickle_with_an_unpicklable_result():
    def f(): return threading.Lock()
    copy = pickle.loads(pickle.dumps(traces := tracetool(f)))
    assert (copy, str(copy), copy.n_calls, copy.result) == (traces, str(traces), 1, None)


def test_tracing_propagates_and_fills():
    with pytest.raises(TypeError), tracing(demo) as traces: demo(2), demo('x')
    assert traces.n_calls == 2 and isinstance(traces.exc, TypeError) and '<raised>' in traces[-1][1]


def test_trace_code_targets():
    assert trace_code('import textwrap; textwrap.wrap("a b")').endswith('can be a target: textwrap.wrap')
    assert 'TextWrapper._split_chunks  textwrap.py' in trace_code('import textwrap; textwrap.wrap("a b")', 'textwrap', max_chars=20_000)
    report = trace_code('def g(x):\n    return x * 2\ng(demo(3)) + fib(1)', ['g', 'demo'])
    assert 'return x * 2' in report and 'total += i' in report and 'if n < 2' not in report
    assert trace_code('await ticks(2)').startswith('await ticks(2) → 2') and report.full
    with pytest.raises(SyntaxError): trace_code('def')


def test_import_is_light(python):
    done = python('-c', 'import sys; from tracetools import tracetool, fmt_trace; print({"IPython", "toolslm", "asyncio"} & {*sys.modules})')
    assert done.stdout == 'set()\n'


def test_a_failure_shows_values_from_before_the_clean_up():
    def withdraw(account):
        account['balance'] -= 30
        try: return [1 // (account['balance'] + x) for x in (1, 20)]
        finally: account['balance'] = 10
    traces = tracetool(withdraw, [{'balance': 10}])
    assert traces[-1][1]['<raised>'][1]["account['balance']"] == ('int', '-20') and 'x=20' in str(traces)


def test_a_task_belongs_to_the_call_that_is_waiting_for_it():
    async def fetch_all(n):
        async def one(i): return i * 2
        return await asyncio.gather(*map(one, range(n)))
    async def main(): return await fetch_all(2), await fetch_all(3)
    assert [trace['return i * 2'][0] for _, trace in tracetool(main, target_func=fetch_all)] == [2, 3]


def test_a_closure_of_no_known_call_is_not_said_never_to_have_run():
    def adder(n):
        def add(x): return x + n
        return add
    traces = tracetool(lambda: [add(1) for add in (adder(1), adder(2))], target_func=adder)
    assert 'never ran' not in fmt_trace(traces) and 'add also ran for no known call' in str(traces)
    assert traces.summary.functions[0].tallies[1].hits == 2
