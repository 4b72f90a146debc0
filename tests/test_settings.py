"A project sets `trust` once, in its `pyproject.toml`."
import re
from unittest import mock

import pytest

from tracetools import trace_code, trace_diff, trace_execution, trace_why
from tracetools.values.settings import project_trust

TABLE = '[tool.tracetools]\ntrust = ["Money"]\n'
MONEY = '''class Money:
    def __init__(self, n): self.n = n
    def __repr__(self): return f'{self.n} eur'.upper()
def double(price): return Money(price.n * 2)
'''


@pytest.fixture
def write(tmp_path, monkeypatch):
    "Saves the file, and works in a folder beneath it."
    (tmp_path/'src').mkdir()
    monkeypatch.chdir(tmp_path/'src')
    return lambda source: (tmp_path/'pyproject.toml').write_bytes(source.encode(errors='surrogateescape'))


@pytest.mark.parametrize('source', [
    TABLE, '\ufeff' + TABLE.replace('\n', '\r\n'), '[ tool . "tracetools" ]  # ours\ntrust = [\n  "Money",\n]', '[tool.tracetools]\ntrust = "Money"',
    '[tool]\ntracetools.trust = ["Money"]', '[tool]\ntracetools = {trust = ["Money"]}', 'tool.tracetools.trust = ["Money"]',
    f'[project]\nname = oops\n{TABLE}[tool.other]\n= \udcff'])
def test_ways_to_write_it(write, source):
    write(source)
    assert project_trust() == ('Money',)


@pytest.mark.parametrize('source', ['', '[project\n\udcff', '[project]\ndependencies = ["tracetools"', '# [tool.tracetools]\n=', 'tool = 1',
                                    '[tool.tracetools]', f'[project]\nreadme = """\n{TABLE}"""'])
def test_a_file_that_does_not_set_it(write, source):
    write(source)
    assert project_trust() == ()


@pytest.mark.parametrize('source', ['[tool.tracetools]\ntrust = [1]', '[tool.tracetools]\ntrust = [Money]', '[tool]\ntracetools = ["Money"]',
                                    '[tool.tracetools.trust]', '[[tool.tracetools]]'])
def test_a_malformed_value_names_the_file(write, source, tmp_path):
    write(source)
    with pytest.raises(ValueError, match=re.escape(str(tmp_path/'pyproject.toml'))): trace_code('1')
    assert 'pyproject.toml' in str(trace_execution('1'))


def test_the_nearest_file_counts_as_it_is_now(write, tmp_path):
    write(TABLE)
    assert project_trust() == ('Money',)
    write(TABLE.replace('Money', 'Cash'))
    assert project_trust() == ('Cash',)
    (tmp_path/'src/pyproject.toml').touch()
    assert project_trust() == ()


def test_a_working_folder_that_is_gone(write, tmp_path):
    (tmp_path/'src').rmdir()
    assert project_trust() == ()


def test_mocks_and_a_fake_file_system(write):
    from pyfakefs.fake_filesystem_unittest import Patcher
    write(TABLE)
    with mock.patch('builtins.open') as opened, mock.patch('os.getcwd') as cwd, mock.patch('tomllib.loads') as loads:
        assert project_trust() == ('Money',) and not (opened.called or cwd.called or loads.called)
    write(TABLE.replace('Money', 'Cash'))
    with Patcher(): assert project_trust() == ('Cash',)


def test_it_adds_to_the_trust_of_every_tool(write, dialog):
    write(TABLE)
    code = MONEY + 'total = double(Money(21))\ntotal'
    reports = [dialog(trace_code, code, trust='Other'), dialog(trace_why, code), dialog(trace_diff, code, code.replace('21', '4')),
               str(trace_execution(code))]
    assert ['42 EUR' in report for report in reports] == [True] * 4


def test_the_shell_and_pytest(write, python, tmp_path):
    write(TABLE)
    assert '42 EUR' in python('-m', 'tracetools', 'run', 'main.py', script=MONEY + 'total = double(Money(21))').stdout
    test = MONEY + 'def test_it():\n    n = double(Money(21)).n\n    assert not n'
    assert 'EUR' in python('-m', 'pytest', '--tracetools', '--tb=line', 'main.py', script=test).stdout


def test_tomllib_is_imported_only_for_the_table(write, python):
    write('[project]\ndependencies = [\n  "tracetools",\n]')
    assert python(script='import sys, tracetools\ntracetools.trace_code("1")\nprint("tomllib" in sys.modules)').stdout == 'False\n'
