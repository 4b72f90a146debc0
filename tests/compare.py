"Runs the same source traced, untraced and under the independent counter."
import ast
import contextlib
import gc
import itertools
import linecache
import warnings
from collections import Counter

from oracle import Oracle

from tracetools import tracetool

_numbers = itertools.count()


def load(source, name='program'):
    "The namespace of `source`, run as a notebook cell would be."
    filename, namespace = f'<{name} {next(_numbers)}>', {'__name__': name}
    linecache.cache[filename] = len(source), None, [line + '\n' for line in source.split('\n')], filename
    with warnings.catch_warnings(action='ignore', category=SyntaxWarning): exec(compile(source, filename, 'exec'), namespace)
    return namespace


def all_hits(traces):
    "`(line, hits)` for each row that ran, over all calls."
    return sorted((statement.line, statement.hits) for statement in traces.recording.statements if statement.hits)


@contextlib.contextmanager
def without_collection():
    "A generator that is left in a cycle runs its `finally` whenever the collector gets to it, so no two runs would be alike."
    gc.disable()
    try: yield
    finally: gc.enable()


@without_collection()
def compare(source, expression, name='f'):
    "Assert that the tracer counts the function `name` as the oracle does, and leaves the result of `expression` alone."
    with warnings.catch_warnings(action='ignore', category=SyntaxWarning):
        tree, oracle = ast.parse(source), Oracle()
        eval(expression, oracle.run(tree, {'__name__': 'program'}))
    expected = oracle.hits([node for node in tree.body if getattr(node, 'name', '') == name][-1])
    untraced, namespace = eval(expression, load(source)), load(source)
    traces = tracetool(lambda: eval(expression, namespace), target_func=namespace[name], timeout=0)
    linecache.cache.pop(namespace[name].__code__.co_filename)
    assert traces.exc is None, traces.exc
    assert traces.result == untraced
    found = all_hits(traces)
    assert found == expected, f'only traced: {Counter(found) - Counter(expected)}, only expected: {Counter(expected) - Counter(found)}'
    return traces


def hits(traces, call=0): return {key: n for key, (n, _) in traces[call][1].items()}


def texts(traces, key, name, call=0): return [text for _, text in traces[call][1][key][1][name]]


def touch(value, n, at=-1, change=None):
    for i in range(n):
        if i == at: change(value)
        seen = value
    return seen is value


def snapshots(*args):
    "What a trace says of `value` after `touch`."
    return tracetool(touch, list(args))[0][1]['seen = value'][1]['value']
