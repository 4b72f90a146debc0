"Under real safepyrun, traced code has the rights that it has untraced."
import os
from importlib.metadata import version
from importlib.util import find_spec

import pytest
from packaging.version import Version

pytestmark = pytest.mark.skipif(not find_spec('safepyrun'), reason='needs safepyrun')

HOST = '''
import asyncio, os
from safepyrun import RunPython
from pyskills import allow
from tracetools.skill import *

def save(name):
    with open(name, 'w') as file: file.write('x')
    return name
async def save_later(name): return save(await asyncio.sleep(0, name))
def double(x):
    y = x * 2
    return y
def spin():
    while True: pass
class Lazy:
    @property
    def saved(self): return save('a.txt')
lazy, count = Lazy(), 1
os.mkdir('open')
def run(code):
    try: return str(asyncio.run(RunPython(globals(), ok_dests=['open'], ban_defs=True)(code)))
    except PermissionError as error: return f'PermissionError: {error}'
'''


@pytest.fixture
def host(python, tmp_path):
    def run(script):
        done = python(script=HOST + script, env=os.environ | {'XDG_CONFIG_HOME': str(tmp_path/'config')})
        assert done.returncode == 0, done.stderr
    return run


def test_what_is_denied_untraced_is_denied_traced(host):
    host('''
for code in ["save('a.txt')", "tracetool('save', ['a.txt'])", "tracetool('save_later', ['a.txt'])", """trace_code("save('a.txt')")""",
             """trace_why("save('a.txt')")""", """trace_diff("save('a.txt')", "1")""", "tracetool('lazy.saved')", "symval('lazy.saved')",
             """trace_find("save('a.txt')", raises='*')""", """trace_find("double(1)", changes="save('a.txt').x")""",
             """tracetool('double', [1], watch="save('a.txt')")""", """tracetool('double', [1], when="save('a.txt')")"""]:
    answer = run(code)
    assert "'a.txt' not in" in answer and not os.path.exists('a.txt'), (code, answer)
''')


def test_source_that_the_host_refuses_is_refused_as_a_snippet(host):
    host("""
for code in ('import socket', 'def f(): pass'):
    assert 'not allowed' in run(code) and run(code) in run(f'trace_code({code!r})')
""")


def test_the_guard_of_a_kernel_is_obeyed_while_it_is_on(host):
    if Version(version('safepyrun')) < Version('0.2.12'): pytest.skip('this safepyrun has no guard for a kernel')
    host("""
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
shell.run_line_magic('load_ext', 'safepyrun')
with shell.exec_guard(): assert 'not allowed' in trace_code('import socket')
assert 'not allowed' not in trace_code('import socket')
""")


def test_what_is_allowed_untraced_is_traced(host):
    host('''
for code, fact in [("tracetool('save', ['open/a'])", "→ 'open/a'"), ("tracetool('save_later', ['open/b'])", "→ 'open/b'"),
                   ("trace_why('double(4)')", 'y = x * 2'), ("trace_diff('double(1)', 'double(2)')", 'part'),
                   ("trace_find('double(4)', value=8)", 'y = x * 2'), ("trace_find('double(4)', changes='y')", 'unset → 8'),
                   ("tracetool('spin', timeout=.1)", 'timed out')]:
    assert fact in (answer := run(code)) and 'PermissionError' not in answer, answer
assert sorted(os.listdir('open')) == ['a', 'b']
''')


def test_a_process_needs_the_users_own_allow(host):
    host('''
program = f"open({os.path.abspath('a.txt')!r}, 'w')"
for tool in (trace_execution, run_snippet):
    code = f'{tool.__name__}(program)'
    assert 'forbids starting a process' in (answer := run(code)) and not os.path.exists('a.txt'), answer
    allow(tool)
    answer = run(code)
    assert os.path.exists('a.txt'), answer
    os.remove('a.txt')
''')


def test_a_snippet_shares_the_variables_of_its_call(host):
    host('''
assert '→ 42' in run("n = 21\\ntrace_code('double(n)')")
assert run("n = 5\\ntrace_code('n += 1; count += 1; kept = double(n)')\\n(n, count, kept)") == '(6, 2, 12)'
assert (n, count, kept) == (6, 2, 12)
assert '→ 14' in run("twice = double\\ntracetool('twice', [7])")
assert 'A double(n) → 16' in (answer := run("n = 8\\ntrace_diff('double(n)', 'double(n + 1)')")) or 'A → 16' in answer, answer
''')
