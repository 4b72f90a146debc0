"`trace_execution` and the repair tools, through real child processes."
import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import tracetools
from tracetools import call_tool, diff_iterations, fmt_trace, inspect_function, run_snippet, trace_execution

linux = pytest.mark.skipif(sys.platform != 'linux', reason='enforced on Linux only')


def story(code, **options): return [(e['event'], e['line'], e['locals']) for e in trace_execution(code, **options)['events']]


def test_events_in_order():
    assert story('def f(xs):\n    xs.append(1)\n    raise KeyError(2)\ntry: f([])\nexcept KeyError: pass')[3:] == [
        ('call', 1, {'xs': '[]'}), ('line', 2, {}), ('line', 3, {'xs': '[1]'}), ('exception', 3, {}), ('exception', 4, {}),
        ('line', 5, {}), ('return', 5, {})]
    assert [line for _, line, _ in story('for i in range(2):\n    x = i')] == [1, 1, 2, 1, 2, 1, 1]


def test_changes_to_long_lists():
    changed = [list(names) for _, _, names in story('xs = [0] * 100_000\nxs.append(1)\nys = [0] * 500\nys[250] = 1\npass')]
    assert changed == [[], [], ['xs'], ['xs'], ['ys'], ['ys'], []]


def test_threads_and_await():
    events = trace_execution('import asyncio, threading\nasync def f():\n    await asyncio.sleep(0)\n    return 1\n'
                             't = threading.Thread(target=lambda: asyncio.run(f()))\nt.start()')['events']
    assert [e['event'] for e in events if e['func'] == 'f'] == ['call', 'line', 'line', 'return']


@pytest.mark.parametrize('code', [
    'print("é"); import sys; print(sys.argv[1:], __name__, sys.stdin.read(), file=sys.stderr)', 'def f(): 1 / 0\nf()', 'def f(:', '  x = 1',
    'import sys; sys.exit("bye")', 'import sys; sys.exit(7)', 'import os; os._exit(9)', 'import atexit; atexit.register(print, "last")',
    'import os, signal; os.kill(os.getpid(), signal.SIGTERM)', 'import traceback; traceback.print_stack()', 'x = "\\d"', 'x = 1\0', '',
    'import multiprocessing as m\nif __name__ == "__main__":\n    with m.get_context("fork").Pool(2) as p: print(p.map(abs, [-1, -2]))'])
def test_same_as_plain_python(python, tmp_path, code):
    (tmp_path/'main.py').write_text(code, encoding='utf-8')
    plain, result = python(input='typed'), trace_execution(code, stdin='typed')
    def bare(text): return '\n'.join(line.rpartition(os.sep)[2] for line in text.split('\n'))
    assert (result['stdout'], bare(result['stderr']), result['exit_code']) == (plain.stdout, bare(plain.stderr), plain.returncode)
    assert result['verdict'] == ('RTE' if plain.returncode else 'OK') and result['events_consistent'] and json.dumps(result) and fmt_trace(result)


@pytest.mark.parametrize('max_events', [10, 5000])
def test_recursion_error_shows_no_frame_of_ours(max_events):
    stderr = trace_execution('def f(n):\n    return f(n + 1)\nf(0)', max_events=max_events)['stderr']
    assert 'RecursionError' in stderr and all('main.py' in line for line in stderr.split('\n') if 'File' in line)


def test_source_as_people_save_it():
    clean = trace_execution('#\nfor c in "é":\n    print(c)\n')
    for code in ('\ufeff#\r\nfor c in "é":\r\n\tprint(c)\r\n', '# -*- coding: latin-1 -*-\nfor c in "é":\n    print(c)\n'):
        assert [trace_execution(code)[key] for key in ('stdout', 'events', 'branches')] == [clean[key] for key in ('stdout', 'events', 'branches')]


COVERED = '''"Docstring."
import os, time
def f(n):
    global seen
    if n % 3 == 0: return 0
    elif n < 0:
        print('never')
    try: n = {}[n] if n == 5 else n
    except KeyError: pass
for n in range(3000): f(n)
if os.getpid():
    k = 0
    while k < 30_000: k += 1
if ENDING: pass
done = True'''


@pytest.mark.parametrize('ending, verdict', [('time.sleep(99)', 'TLE'), ('os.kill(os.getpid(), 9)', 'RTE'), ('n < None', 'RTE')])
def test_coverage_survives_any_ending(ending, verdict):
    result = trace_execution(COVERED.replace('ENDING', ending), max_events=5, timeout=3)
    assert (result['verdict'], result['lines_never_executed'], result['lower_bounds']) == (verdict, [7, 15], [])
    assert result['branches'] == {'5': 3000, '6': 2000, '8': 2000, '10': 3001, '11': 1, '13': 30_001, '14': 1}
    assert {line: tuple(found.values()) for line, found in result['conditions'].items()} == {
        '5': (1000, 2000), '6': (0, 2000), '11': (1, 0), '13': (30_000, 1), '14': (0, 0)}


def test_rare_lines_after_counts_are_capped():
    result = trace_execution('for i in range(900_000):\n    if i == 800_000:\n        x = 1\n    elif i < 0:\n        x = 2\nend = 1')
    assert (result['lines_never_executed'], result['lower_bounds']) == ([5], [1, 2, 4])
    assert result['conditions']['4']['true'] == 0


def test_truncation():
    n = len(trace_execution('x = 1\nprint(x)')['events'])
    whole, cut = (trace_execution('x = 1\nprint(x)', max_events=limit) for limit in (n, n - 1))
    assert (whole['truncated'], 'truncated_reason' in whole, cut['truncated_reason'], cut['stdout']) == (False, False, 'max_events', '1\n')
    crowded = trace_execution('globals().update({f"v{i}": i for i in range(201)})\nx = 1\npass')
    assert crowded['truncated_reason'] == 'event_detail_over_cap'
    assert [(e['locals'], e.get('detail_dropped')) for e in crowded['events'][2:4]] == [({}, True), ({'x': '1'}, None)]
    wordy = trace_execution('for n in range(999): globals().update({f"v{i}": f"{n:070}" for i in range(150)})\nprint("end")')
    assert (wordy['truncated_reason'], wordy['stdout'], wordy['discarded_events'], wordy['events_consistent']) == ('max_trace_bytes', 'end\n', 0, True)


def test_a_damaged_trace_is_noticed():
    result = trace_execution('open("../events", "r+b").write(b"junk\\n")')
    assert result['discarded_events'] > 0 and not result['events_consistent']


@pytest.mark.parametrize('code, limits, verdict', [
    ('while True: pass', {'timeout': .5}, 'TLE'), ('while True: pass', {'max_cpu': 1}, 'TLE'),
    pytest.param('x = []\nwhile True: x.append([1] * 100)', {'max_memory_mb': 100}, 'MLE', marks=linux),
    pytest.param('x = bytearray(10**9)', {'max_memory_mb': 200}, 'MLE', marks=linux), ('while True: print("x" * 99)', {'max_output_kb': 2}, 'OLE')])
def test_limits_are_named(code, limits, verdict):
    result = trace_execution(code, **limits)
    assert (result['verdict'], result['limit'], result['ok'], result['timed_out']) == (verdict, *limits, False, 'timeout' in limits)


def test_output_limit_limits_nothing_else():
    assert trace_execution('open("big", "w").write("x" * 10**6); print("x" * 1023)', max_output_kb=1)['verdict'] == 'OK'
    assert len(trace_execution('print("x" * 10**6)', max_output_kb=9999)['stdout']) == 240 * 1024


@linux
def test_no_net():
    with socket.create_server(('127.0.0.1', 0)) as listener:
        code = f'import socket; open("file", "w"); socket.create_connection({listener.getsockname()}, 2)'
        assert trace_execution(code)['ok']
        blocked = trace_execution(code, no_net=True)
    if blocked['unenforced'] == ['no_net']: pytest.skip('this system forbids user namespaces, and the result says so')
    assert 'Network is unreachable' in blocked['stderr']


def test_environment_is_minimal(monkeypatch):
    monkeypatch.setenv('MY_KEY', 'x')
    assert trace_execution('import os; print({"MY_KEY", "PYTHONPATH"} & {*os.environ}, os.listdir())')['stdout'] == "set() ['main.py']\n"


ESCAPE = '''import os, time
if not os.fork():
    os.setsid()
    if os.fork(): os._exit(0)
    open(%r, "w").write(f"{os.getpid()} {os.getcwd()}")
    time.sleep(99)
time.sleep(%s)'''


def is_gone(note):
    pid, folder = note.read_text().split(' ', 1)
    return not os.path.exists(f'/proc/{pid}') and not os.path.exists(folder)


def wait_for(condition):
    for _ in range(600):
        if condition(): return True
        time.sleep(.05)
    return False


@linux
@pytest.mark.parametrize('seconds', [.5, 99])
def test_nothing_outlives_the_call(tmp_path, seconds):
    trace_execution(ESCAPE % (str(note := tmp_path/'note'), seconds), timeout=2)
    assert is_gone(note)


@linux
@pytest.mark.parametrize('sent', [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_host(tmp_path, sent):
    note = tmp_path/'note'
    script = f'import signal, tracetools; signal.signal(2, signal.default_int_handler); tracetools.trace_execution({ESCAPE % (str(note), 99)!r})'
    with subprocess.Popen([sys.executable, '-c', script], stderr=subprocess.DEVNULL) as host:
        assert wait_for(lambda: note.exists() and note.read_text())
        host.send_signal(sent)
    assert wait_for(lambda: is_gone(note))


def test_without_fork_it_still_runs_and_says_what_is_missing(monkeypatch):
    monkeypatch.setattr('tracetools.process.sandbox._POSIX', False)
    monkeypatch.setattr('tracetools.process.sandbox._BOOT', 'import os; del os.fork\n' + sys.modules['tracetools.process.sandbox']._BOOT)
    result = trace_execution('print(1)', max_cpu=1, no_net=True)
    assert (result['stdout'], result['unenforced'], result['lines_executed']) == ('1\n', ['max_cpu', 'no_net', 'process_cleanup'], [1])
    assert trace_execution('while True: pass', timeout=.5)['verdict'] == 'TLE'


@pytest.mark.parametrize('bad', [{'language': 'js'}, {'language': 'python2'}, {'provider': 'cloud'}, {'timeout': 0}, {'timeout': float('nan')},
                                 {'max_events': -1}, {'max_cpu': '1'}, {'max_memory_mb': True}, {'stdin': None}, {'stdin': 'x' * 50_000_001},
                                 {'code': '#' * 5_000_001}, {'code': '"\ud800"'}], ids=lambda bad: f'{bad}'[:30])
def test_refusals(bad, tmp_path):
    result = trace_execution(**{'code': f'open({str(tmp_path/"ran")!r}, "w")'} | bad)
    assert result.keys() == {'ok', 'error', 'remedy'} and result['ok'] is False and not (tmp_path/'ran').exists()


def test_200_calls_8_at_a_time():
    before = len(os.listdir('/dev/fd'))
    with ThreadPoolExecutor(8) as pool: results = list(pool.map(lambda n: trace_execution(f'n = {n}\nprint(n)', language='Py'), range(200)))
    assert [(r['stdout'], r['events'][2]['locals']) for r in results] == [(f'{n}\n', {'n': str(n)}) for n in range(200)]
    assert len(os.listdir('/dev/fd')) == before


def test_run_snippet_times_out_without_blocking_the_loop():
    async def main():
        task, ticks = asyncio.create_task(run_snippet('print("start")\nwhile True: pass')), 0
        while not task.done(): ticks += await asyncio.sleep(.01, 1)
        return task.result(), ticks > 10
    assert asyncio.run(main()) == ('stdout:\nstart\nTimed out after 5 seconds\nStatus: FAIL', True)


def test_repair_tools_never_raise():
    assert asyncio.run(run_snippet(None)).endswith('Status: FAIL') and asyncio.run(run_snippet('')) == 'Status: PASS'
    assert inspect_function('def f(:', 'f').startswith('SyntaxError') and 'must be a string' in inspect_function(None, 'f')
    assert inspect_function(f'def f(a, b=1) -> int:\n "{"x" * 300}"', 'f') == (
        f'Signature: def f(a, b=1) -> int\nArguments: a, b\nDefaults: b=1\nDocstring: {"x" * 200}…')
    assert 'must be a string' in diff_iterations(1, 2) and 'Only whitespace' not in diff_iterations('if a:\n  b\nc', 'if a:\n  b\n  c')
    assert json.loads(asyncio.run(call_tool('trace_execution', {'code': 'print(1)'})))['stdout'] == '1\n'


def test_what_a_model_gets_fits_and_counts_the_rest():
    result = trace_execution('t = 0\nfor i in range(900):\n    t += i\nprint("é\\n" * 20_000)\n1 / 0')
    shown = json.loads(str(result))
    assert 15_000 < len(str(result)) <= 20_000 and len(result['stdout']) == 40_001 and 'characters left out' in shown['stdout']
    assert len(shown['events']) + shown['left_out']['events'] == len(result['events']) > 1800
    assert (shown['events'][0], shown['events'][-1]['exception_type']) == (result['events'][0], 'ZeroDivisionError')
    assert len(str(trace_execution('for i in range(50):\n' + '    if i: print(i)\n' * 99, max_chars=1000))) <= 1000
    for tool, args in [('run_snippet', {'code': 'print("x" * 50_000)'}), ('diff_iterations', {'code_v1': '', 'code_v2': 'x\n' * 50_000})]:
        assert len(answer := asyncio.run(call_tool(tool, args))) <= 20_000 and 'characters left out' in answer


def test_run_snippet_runs_once_for_any_host(tmp_path):
    pending = run_snippet(f'open({str(tmp_path/"runs")!r}, "a").write("x")')
    assert str(pending) == str(pending) == asyncio.run(pending) == 'Status: PASS' and (tmp_path/'runs').read_text() == 'x'


def test_the_child_finds_user_packages_and_has_a_home(tmp_path):
    "Run on the base interpreter, since a virtual environment has no user site."
    env = os.environ | {'HOME': str(tmp_path), 'PYTHONPATH': os.pathsep.join(sys.path + [os.path.dirname(tracetools.__path__[0])])}
    script = """import os, site, tracetools
os.makedirs(site.getusersitepackages())
open(site.getusersitepackages() + '/mine.py', 'w').write('x = 7')
print(tracetools.trace_execution('import mine, ntpath, os; print(mine.x, ntpath.expanduser("~") == os.getcwd())')['stdout'])"""
    done = subprocess.run([sys._base_executable, '-c', script], env=env, capture_output=True, text=True, timeout=60)
    assert done.stdout == '7 True\n\n', done.stderr


@pytest.mark.parametrize('method', ['spawn', pytest.param('fork', marks=linux)])
def test_no_line_is_said_never_to_run_if_other_processes_ran(method):
    code = f"""import multiprocessing
def square(n):
    return n * n
if __name__ == '__main__':
    with multiprocessing.get_context({method!r}).Pool(1) as pool: print(pool.map(square, [3]))"""
    result, alone = trace_execution(code), trace_execution(code.replace('__main__', 'never'))
    assert (result['stdout'], result['other_processes'], result['lines_never_executed']) == ('[9]\n', True, [])
    assert (alone['other_processes'], alone['lines_never_executed']) == (False, [3, 5])


def test_an_exception_is_one_event_in_each_frame():
    code = """import asyncio, contextlib
def again():
    try: 1 / 0
    except ZeroDivisionError: raise
    finally: pass
async def wait(): await asyncio.sleep(9)
async def main():
    with contextlib.suppress(ZeroDivisionError), contextlib.nullcontext(): again()
    async for _ in items(): pass
    task = asyncio.create_task(wait()); await asyncio.sleep(0); task.cancel()
    await asyncio.wait([task])
async def items(): yield 1
asyncio.run(main())"""
    raised = [(e['line'], e['exception_type']) for e in trace_execution(code)['events'] if e['event'] == 'exception']
    assert raised == [(3, 'ZeroDivisionError'), (4, 'ZeroDivisionError'), (8, 'ZeroDivisionError'), (6, 'CancelledError')]


def test_trust():
    code = 'class Money:\n    def __repr__(self): return "".join(["4", "2 EUR"])\nprice = Money()'
    assert [trace_execution(code, trust=trust)['events'][-1]['locals']['price'] == '42 EUR' for trust in ('Money', None)] == [True, False]


def test_a_host_that_runs_optimized(python):
    done = python('-OO', '-c', """import tracetools
result = tracetools.trace_execution('assert 1\\ndef f(n):\\n    "Doc."\\n    assert n\\n    return n\\nf(1)')
print([event['line'] for event in result['events']], result['lines_never_executed'])""")
    assert done.stdout == '[1, 1, 2, 6, 2, 4, 5, 5, 6] []\n', done.stderr


def test_a_program_that_empties_its_path_runs_on():
    result = trace_execution('import sys\nsys.path.clear()\nnames = {str(i): i for i in range(500)}\nprint(1)')
    assert (result['stdout'], result['truncated_reason'], result['lines_never_executed']) == ('1\n', 'import_failed', [])


def test_every_write_to_a_large_table_is_a_change():
    events = story('table = [[0] * 100 for _ in range(100)]\nfor i in range(900):\n    table[i % 100][i // 100] = i + 1')
    assert sum('table' in changed for _, _, changed in events) == 901


def test_a_large_list_of_objects_changes_only_when_it_does():
    events = story('class Row: pass\nrows = [Row() for _ in range(500)]\nfor i in range(600):\n    if i % 100 == 99: rows.append(Row())')
    assert sum('rows' in changed for _, _, changed in events) == 7
