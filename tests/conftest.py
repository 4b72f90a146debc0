import importlib
import itertools
import subprocess
import sys
import textwrap

import pytest

_names = (f'sample_{n}' for n in itertools.count())


@pytest.fixture(autouse=True)
def nothing_left_behind():
    "Every test is also a test that the monitor and the streams were given back."
    yield
    assert 'tracetools' not in map(sys.monitoring.get_tool, range(6))
    assert 'write' not in getattr(sys.stdout, '__dict__', {})


@pytest.fixture
def module(tmp_path, monkeypatch):
    "Saves source, as text or bytes, and imports it."
    monkeypatch.syspath_prepend(tmp_path)
    def make(source):
        path = tmp_path/f'{next(_names)}.py'
        path.write_bytes(source if isinstance(source, bytes) else textwrap.dedent(source).encode())
        importlib.invalidate_caches()
        return importlib.import_module(path.stem)
    return make


@pytest.fixture
def python(tmp_path):
    "Runs the interpreter in the test's folder. `script` is first saved there as `main.py`."
    def run(*args, script=None, **options):
        if script: (tmp_path/'main.py').write_text(textwrap.dedent(script), encoding='utf-8')
        return subprocess.run([sys.executable, *(args or ['main.py'])], cwd=tmp_path, capture_output=True, encoding='utf-8',
                              timeout=120, **options)
    return run


@pytest.fixture
def dialog():
    "Calls a tool from a namespace of its own."
    space = {'__dialog_name': 'test', '__name__': 'dialog'}
    dispatch = eval('lambda tool, *args, **options: tool(*args, **options)', space)
    def call(tool, *code, **options): return dispatch(tool, *map(textwrap.dedent, code), **options)
    call.space = space
    return call
