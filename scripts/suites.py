"Run modules' own tests with every function of the module traced, and compare with the untraced run: suites.py MODULE..."
import contextlib
import doctest
import importlib
import io
import sys
import unittest

from tracetools.core import trace_snippet


def outcomes(name):
    "The number of tests and the names of those that fail: CPython's suite for the module if it is installed, and its doctests."
    suite = doctest.DocTestSuite(importlib.import_module(name))
    with contextlib.suppress(ImportError): suite.addTest(unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(f'test.test_{name}')))
    result = unittest.TextTestRunner(io.StringIO()).run(suite)
    return result.testsRun, sorted(str(test) for test, _ in result.failures + result.errors)


same = True
for name in sys.argv[1:]:
    untraced, traces = outcomes(name), trace_snippet(f'outcomes({name!r})', name, None, None, 0, 4000)
    same &= traces.result == untraced and traces.n_calls > 0
    print(f'{name}: {untraced[0]} tests, {len(traces.summary.functions)} functions and {traces.n_calls:,} calls traced:',
          'same' if traces.result == untraced else f'DIFFERENT: {untraced} and {traces.result} {traces.exc!r}')
sys.exit(not same)
