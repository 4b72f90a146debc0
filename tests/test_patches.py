"What a test patches neither reaches the tracer nor is called by it."
import sys
from pathlib import Path
from unittest import mock

import pytest

from tracetools import tracetool

WORK = '''
import asyncio, sys, threading, time
from unittest import mock
def total(prices):
    amount = 0
    for price in prices:
        if price > 0: amount += price
    return amount
def fails(): return total([1, None])
def spins():
    while True: pass
def use_every_tool():
    import tracetools as tt
    traces, failed, stopped = tt.tracetool(total, [[1, -2, 3]]), tt.tracetool(fails), tt.tracetool(spins, timeout=.05)
    assert [hits for hits, _ in traces[0][1].values()] == [1, 4, 3, 2, 1] and stopped.timed_out
    with tt.tracing(total, when='price > 1', watch='amount + 1') as block: total([1, 2])
    texts = [str(traces), tt.fmt_trace(traces), traces.show('steps'), traces.show('calls'), str(failed), str(stopped), str(block),
             tt.trace_code('total([1])', './main.py'), tt.trace_why('total([1])'), tt.trace_diff('total([1])', 'total([-1])')]
    assert [text for text in texts if not any(word in text for word in ('total', 'amount', 'spins'))] == []
'''
PATCHED = """builtins.open builtins.print builtins.input io.open os.stat os.lstat os.fstat os.open os.read os.getcwd os.getenv os.getpid os.listdir
    os.scandir os.kill os.urandom os.cpu_count os.path.exists os.path.isfile os.path.isdir os.path.join os.path.basename os.path.dirname
    os.path.abspath os.path.realpath os.path.relpath os.path.splitext os.path.expanduser os.path.getmtime os.path.normcase pathlib.Path.exists
    pathlib.Path.open pathlib.Path.resolve time.time time.monotonic time.perf_counter time.process_time time.thread_time time.perf_counter_ns
    time.sleep threading.Thread threading.Lock threading.RLock threading.local threading.Event threading.Timer threading.get_ident
    threading.current_thread threading.enumerate signal.signal signal.setitimer linecache.getline linecache.getlines linecache.checkcache
    random.random random.randint random.choice uuid.uuid4 json.dumps json.loads subprocess.Popen subprocess.run warnings.warn sys.exit
    sys.stdout sys.stderr sys.stdin sys.argv shutil.get_terminal_size tempfile.mkdtemp""".split()


@pytest.mark.parametrize('imported', ['before', 'inside'])
def test_no_mock_is_called(python, imported):
    done = python(script=WORK + f'''
import contextlib, traceback
sys.path.append({str(Path(__file__).parents[1])!r})  # the finder of an editable install does not survive these patches
if {imported == 'before'}: import tracetools
called = []
def spy(name):
    def note(*args, **kwargs):
        caller = sys._getframe(4).f_code
        called.append((name, caller.co_filename, caller.co_name))
        return mock.DEFAULT
    return mock.patch(name, mock.MagicMock(side_effect=note))
# Some of the standard library cannot be imported under these patches.
import ctypes, dataclasses, difflib, inspect, json, linecache, pathlib, random, shutil, signal, subprocess, tempfile, uuid
with contextlib.ExitStack() as stack:
    mocks = [stack.enter_context(patch) for patch in [spy(name) for name in {PATCHED}]]
    use_every_tool()
print(sorted(set(called)), [found.mock_calls for found in mocks if found.method_calls])''')
    assert done.stdout == '[] []\n', done.stdout + done.stderr


@pytest.mark.parametrize('imported', ['import tracetools', ''])
def test_in_frozen_time(python, imported):
    pytest.importorskip('freezegun')
    done = python(script=WORK + f'''
import datetime, freezegun
{imported}
async def later(clock):
    clock.tick(3600)
    for _ in range(3): await asyncio.sleep(0)
    return datetime.datetime.now().hour
with freezegun.freeze_time('2090-01-01') as clock:
    use_every_tool()
    import tracetools
    print(tracetools.tracetool(later, [clock]).result, tracetools.tracetool(lambda: time.sleep(1000), timeout=.05).timed_out)
with freezegun.freeze_time('2020-01-01', auto_tick_seconds=1):
    use_every_tool()
    print(datetime.datetime.now().second)''')
    assert done.stdout == '1 True\n0\n', done.stdout + done.stderr


def test_on_a_fake_file_system(python):
    pytest.importorskip('pyfakefs')
    done = python(script=WORK + 'import tracetools, pyfakefs.fake_filesystem_unittest as fake\nwith fake.Patcher(): use_every_tool()\nprint("ok")')
    assert done.stdout == 'ok\n', done.stderr


def test_under_gevent(python):
    pytest.importorskip('gevent')
    done = python(script='from gevent import monkey; monkey.patch_all()' + WORK + '''
use_every_tool()
from tracetools import tracetool
print(tracetool(lambda: time.sleep(1000), timeout=.1).timed_out, time.sleep(.01))''')
    assert (done.stdout, done.stderr) == ('True None\n', '')


@pytest.mark.parametrize('name', ['sys.stdout', 'sys.stdout.write'])
def test_a_mocked_stream_can_be_asked_during_and_after_a_run(name):
    def greet():
        print('hello')
        sys.stdout.write.assert_any_call('hello')
    with mock.patch(name):
        assert tracetool(greet).exc is None
        assert sys.stdout.write.call_count == 2
