"One test for each way in which the interpreter can mislead a tracer."
import contextlib
import sys
import threading
import weakref

import pytest
from compare import compare, hits, load, texts

from tracetools import trace_code, tracetool, tracing
from tracetools.tracer.monitor import Session

monitoring, events = sys.monitoring, sys.monitoring.events


def traced(source, *args): return tracetool(load(source)['f'], list(args))


def test_one_line_for_and_def():
    assert hits(traced('def f():\n for i in range(5): x = i')) == {'for i in range(5):': 6, 'x = i': 5}
    assert hits(traced('def f(): return 1')) == {'return 1': 1}


def test_statements_without_instructions():
    source = 'def f():\n try: x = 1; pass\n finally: pass\n for i in "ab": pass\n while True: x += 1; assert x < 4'
    assert hits(traced(source)) == {'try:': 1, 'x = 1': 1, 'pass': 1, 'pass ': 1, 'for i in "ab":': 3, 'pass  ': 2,
                                    'while True:': 3, 'x += 1': 3, 'assert x < 4': 3, '<raised>': 1}


def test_with_exits_and_finally_copies():
    compare('import contextlib\ndef f():\n for i in range(4):\n  with contextlib.suppress(KeyError):\n   try:\n'
            '    if i == 1: continue\n    if i == 2: raise KeyError\n    if i == 3: return i\n   finally: x = i', 'f()')


def test_text_that_defeats_simple_slicing():
    source = 'class C:\n def f():\n  é = "ü\f\u2028"; s = """\ncolumn 0"""\n# comment\n  match é:\n   case (\n  "x"): pass\n   case _: pass\nf = C.f'
    assert list(hits(traced(source))) == ['é = "ü\f\u2028"', 's = """\ncolumn 0"""', 'match é:', 'case (\n  "x"):', 'case _:', 'pass ']


@pytest.mark.parametrize('saved', [lambda s: s.replace('\n', '\r\n').encode(), lambda s: s.encode('utf-8-sig'),
                                   lambda s: s.replace('    ', '\t').encode(), lambda s: b'# coding: latin-1\n' + s.encode('latin-1')])
def test_source_as_people_save_it(module, saved):
    source = 'def f(é):\n    for ü in "äö": é += ü\n    return é\n'
    assert tracetool(module(saved(source)).f, ['x']) == tracetool(module(source.encode()).f, ['x']) != []


def test_equal_code_in_two_files(module):
    a, b = module('def f(): return 1'), module('def f(): return 1')
    assert a.f.__code__ == b.f.__code__
    assert tracetool(lambda: (a.f(), b.f(), b.f()), target_func=a.f).n_calls == 1


def test_tool_id_events_and_callbacks_are_returned():
    def f(): raise KeyError([n for n in range(6) if monitoring.get_tool(n) == 'tracetools'])
    tool, = tracetool(f).exc.args[0]
    assert tool > 2
    monitoring.use_tool_id(tool, 'test')
    try:
        assert monitoring.get_events(tool) == monitoring.get_local_events(tool, f.__code__) == 0
        assert [monitoring.register_callback(tool, 1 << bit, None) for bit in range(15)] == [None] * 15
    finally: monitoring.free_tool_id(tool)


@contextlib.contextmanager
def other_tool(event, callback, code):
    monitoring.use_tool_id(2, 'other')
    monitoring.register_callback(2, event, callback)
    monitoring.set_local_events(2, code, event)
    try: yield
    finally:
        monitoring.set_local_events(2, code, 0)
        monitoring.register_callback(2, event, None)
        monitoring.free_tool_id(2)


def count(n):
    t = 0
    for i in range(n): t += i
    return t


def test_other_tools_disables_stay():
    seen = []
    with other_tool(events.PY_START, lambda *_: seen.append(1) or monitoring.DISABLE, count.__code__):
        count(1), tracetool(count, [3]), trace_code('count(3)'), count(1)
    assert seen == [1]


def test_nested_traces_of_the_same_code():
    with tracing(count) as outer:
        count(2)
        inner = tracetool(count, [5000])
    assert hits(inner)['t += i'] == hits(outer, 1)['t += i'] == 5000 and hits(outer)['t += i'] == 2


def test_a_second_tool_arriving_during_the_run():
    def f(stack):
        stack.enter_context(other_tool(events.INSTRUCTION, lambda *_: None, f.__code__))
        for i in range(5): x = i
        return x
    with contextlib.ExitStack() as stack: assert hits(tracetool(f, [stack]))['x = i'] == 5


def test_locals_dict_is_untouched_and_nothing_is_kept_alive():
    class Thing: pass
    def f():
        snapshot = locals()
        thing = Thing()
        ref = weakref.ref(thing)
        del thing
        return ref() is None, sorted(snapshot)
    assert tracetool(f).result == f() == (True, ['Thing'])


def test_comprehension_shadowing_a_closure_variable_does_not_crash(python):
    done = python(script='''
        from tracetools import tracetool
        def f():
            x = 5
            def g(): return x
            return [x for x in (1.5, 2.5)], g()
        traces = tracetool(f, watch='x')
        print(traces.result, traces[0][1]['[x for x in (1.5, 2.5)]'][1]['x'])''')
    assert (done.returncode, done.stdout) == (0, "([1.5, 2.5], 5) [('float', '1.5'), ('float', '2.5')]\n")


def test_closing_a_suspended_generator():
    def gen(n):
        for i in range(n): yield i  # noqa: UP028
    def f():
        for n in (3, 4):
            g = gen(n)
            next(g), next(g), g.close()
    traces = tracetool(f, target_func=gen)
    assert [hits(traces, n)['yield i'] for n in range(2)] == [2, 2]


def test_timeout_off_the_main_thread():
    def spin():
        while True: pass
    found = []
    (thread := threading.Thread(target=lambda: found.append(tracetool(spin, timeout=.1)))).start()
    thread.join()
    assert found[0].timed_out and hits(found[0])['pass'] > 100


def test_values_are_read_before_clean_up():
    def f():
        try: raise KeyError(1)
        except KeyError as e: said = e.args
        with contextlib.ExitStack() as stack:
            stack.callback((log := []).append, 'exit')
            log.append('body')
        for i in range(2): last = i
        return said, last
    traces = tracetool(f)
    assert traces[0][1]['said = e.args'][1]['e'] == ('KeyError', 'KeyError(1)')
    assert traces[0][1]["log.append('body')"][1]['log'] == ('list', "['body']")
    assert texts(traces, 'last = i', 'last') == ['0', '1']


@pytest.mark.parametrize('already_inside', [True, False])
def test_another_thread_in_the_same_hot_loop(already_inside):
    inside, go, done = (threading.Event() for _ in range(3))
    def f(n, ours):
        if not ours: inside.set(); go.wait()
        t = 0
        for i in range(n):
            t += 1
            if ours and i == 50_000: go.set(); done.wait()
    def stranger():
        if not already_inside: go.wait()
        f(30_000, False)
        done.set()
    (thread := threading.Thread(target=stranger)).start()
    if already_inside: inside.wait()
    traces = tracetool(f, [100_000, True])
    thread.join()
    assert [hits(traces, n)['t += 1'] for n in range(traces.n_calls)] == ([100_000] if already_inside else [100_000, 30_000])


def test_a_session_closed_while_another_is_closing():
    first, second = Session(), Session()
    class Closing(dict):
        def values(self):
            second.close()
            return [count.__code__]
    first.open(), second.open()
    first.skipped = Closing()
    first.close()
    assert 'tracetools' not in map(monitoring.get_tool, range(6))


def test_a_class_body_keeps_its_namespace():
    def f():
        class Proxy:
            __class__ = int
            def parent(self): return super()
        class Generic:
            def first[T](self, xs: list[T]): return xs[0]
            size = 1
        return Proxy().__class__, sorted(vars(Generic))
    assert tracetool(f).result == f()


def test_a_class_that_is_still_being_made():
    class Meta(type):
        def mro(cls): return type.mro(cls) if cls.__name__ else []
    assert tracetool(Meta, ['Made', (), {}], target_func=Meta.mro).result.__name__ == 'Made'


def test_an_array_whose_memory_is_closed(python):
    done = python(script="""
        import mmap, numpy, tracetools
        def close():
            memory = mmap.mmap(-1, 80)
            view = numpy.ndarray(10, buffer=memory)[1:]
            memory.close()
            return memory.closed or view[0]
        print(tracetools.tracetool(close))""")
    assert done.returncode == 0 and 'view: array((9,) float64, not checked for NaN)' in done.stdout
