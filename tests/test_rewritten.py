"Functions whose code another library has made again."
import subprocess
import sys
import time
import zipapp
from pathlib import Path

import pytest
from compare import all_hits, hits
from hypothesis import given, settings
from hypothesis import strategies as st

from tracetools import trace_code, tracetool

TYPED = '''
from collections.abc import Iterator
try: from typeguard import typechecked
except ImportError: pass
{decorator}
def evens(n: int) -> Iterator[int]:
    for i in range(n):
        if i % 2 == 0: yield i
{decorator}
def note(xs: list[int], x: int) -> None:
    if x == 4: return
    for _ in range(2): xs.append(x)
{decorator}
class Tally:
    def total(self, n: int) -> int:
        "A docstring."
        xs: list[int] = []
        for x in evens(n): note(xs, x)
        def double(x: int) -> int: return 2 * x
        if not xs: return 0
        return sum(double(x) for x in xs)
def main(): return Tally().total(7)
'''


@pytest.mark.parametrize('name', ['evens', 'note', 'Tally.total'])
@pytest.mark.parametrize('way', ['decorator', 'import hook'])
def test_type_checks_change_no_count(module, name, way):
    typeguard = pytest.importorskip('typeguard')
    plain = module(TYPED.format(decorator=''))
    if way == 'decorator': checked = module(TYPED.format(decorator='@typechecked'))
    else:
        with typeguard.install_import_hook(): checked = module(TYPED.format(decorator=''))
    with pytest.raises(typeguard.TypeCheckError): checked.note([], 'x')
    traces = [tracetool(program.main, target_func=f'{program.__name__}.{name}') for program in (plain, checked)]
    assert all_hits(traces[0]) == all_hits(traces[1]) != [] and traces[1].result == 32


def test_an_edit_under_type_checks_is_refused(module):
    pytest.importorskip('typeguard')
    checked = module(text := TYPED.format(decorator='@typechecked'))
    Path(checked.__file__).write_text(text.replace('x == 4', 'x != 4'))
    with pytest.raises(ValueError, match='has changed'): tracetool(checked.note, [[], 1])


@settings(database=None, deadline=None)
@given(st.booleans())
def involution(flag):
    twice = not (not flag)
    assert twice == flag


def test_a_hypothesis_test_is_traced_at_the_users_function():
    traces = tracetool(involution)
    assert traces.n_calls == 2 and hits(traces)['twice = not (not flag)'] == 1
    report = trace_code('involution()')
    assert 'twice = not' in report and 'Not traced' not in report


def test_a_module_in_a_zip_file(tmp_path):
    (app := tmp_path/'app').mkdir()
    (app/'sums.py').write_text('def add(a, b): return a + b')
    (app/'__main__.py').write_text('import sums, tracetools; print(*tracetools.tracetool(sums.add, [1, 2])[0][1])')
    zipapp.create_archive(app)
    assert subprocess.check_output([sys.executable, tmp_path/'app.pyz'], text=True, timeout=60) == 'return a + b\n'


@pytest.mark.skipif(sys.platform != 'linux', reason='only Linux says when a process began')
def test_code_that_a_tool_rewrote_is_not_blamed_on_an_edit(python, tmp_path):
    (tmp_path/'main.py').write_text('def price(n): return n * 2.5\nprice.__code__ = price.__code__.replace(co_consts=(3, 3))\nprice(1)')
    time.sleep(0.05)  # the kernel counts that in hundredths of a second
    said = python('-m', 'tracetools', 'run', 'main.py').stdout
    assert 'a tool has made or rewritten it' in said and 'changed' not in said
