"The MCP server, through the real client."
import asyncio
import json
import os
import sys

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

import tracetools

SHOP = 'def total(prices):\n    t = 0\n    for price in prices: t += price\n    return t\n'


@pytest.fixture
def talk(tmp_path):
    "Runs a conversation, which gets a function that calls a tool, and the session."
    (tmp_path/'shop.py').write_text(SHOP)
    async def main(conversation):
        server = StdioServerParameters(command=sys.executable, args=['-m', 'tracetools', 'mcp'], cwd=tmp_path, env=dict(os.environ))
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            async def call(tool, **arguments):
                result = await session.call_tool(tool, arguments)
                return ('error: ' if result.is_error else '') + result.content[0].text
            assert (await session.initialize()).server_info.version == tracetools.__version__
            await asyncio.wait_for(conversation(call, session), 120)
    return lambda conversation: asyncio.run(main(conversation))


def test_the_tools(talk, tmp_path):
    @talk
    async def _(call, session):
        tools = (await session.list_tools()).tools
        assert [tool.name for tool in tools] == list(tracetools.TOOL_REGISTRY)
        assert all(p['description'] for tool in tools for p in tool.input_schema['properties'].values())
        assert [tool.name for tool in tools if tool.annotations.read_only_hint] == ['inspect_function', 'diff_iterations']
        assert '→ 3' in await call('tracetool', sym='shop.total', kwargs={'prices': [1, 2]}, target_func=['shop.py:3'])
        (tmp_path/'shop.py').write_text(SHOP.replace('+=', '-='))
        assert 't -= price' in await call('trace_why', code='import shop; shop.total([1, 2])')
        assert 'prices=[7]' in await call('trace_find', code='import shop; shop.total([7])', calls='total')
        assert 'Called 1 time' in await call('trace_show', step=1)
        assert 't -= price' in await call('trace_find', code='import shop; shop.total([1, 2])', value=-3)
        long = await call('trace_execution', code='for i in range(1000):\n    t = i\nprint(1)')
        assert len(long) <= 20_000 and json.loads(long)['stdout'] == '1\n'


def test_refusals_are_errors(talk):
    @talk
    async def _(call, session):
        for tool, arguments, words in [
                ('trace_code', {'code': '1', 'whn': 'x'}, "unexpected keyword argument 'whn'"), ('tracetool', {'sym': 'shop.totl'}, "Did you mean 'total'"),
                ('trace_execution', {'code': '1', 'language': 'js'}, 'only Python'), ('trace_show', {}, 'Nothing has been traced'),
                ('inspect_function', {'code': SHOP, 'function_name': 'sum'}, 'not found')]:
            assert (answer := await call(tool, **arguments)).startswith('error: ') and words in answer
        assert (await call('run_snippet', code='1 / 0')).startswith('stderr:')


def test_the_server_outlives_the_code(talk):
    @talk
    async def _(call, session):
        assert 'exit code -11' in await call('trace_code', code='import os; os.write(1, b"stray"); os.kill(os.getpid(), 11)')
        assert 'timed out' in await call('trace_code', code='while True: print("stray")', timeout=.2)
        assert (await call('trace_code', code='import os\nif os.fork(): os.wait()')).count('The code finished') == 1
        for tool in ('trace_code', 'trace_execution', 'run_snippet'):
            assert 'ud800' in await call(tool, code='raise ValueError(chr(0xd800))')
        assert 'ud800' in await call('inspect_function', code='def f(): "\\ud800"', function_name='f')
        assert (hung := await call('trace_code', code='sum(range(10**13))', timeout=.2)).startswith('error: ') and 'Killed' in hung


def test_a_deadlock_gives_a_report(talk):
    code = 'import queue, threading\njobs = queue.Queue()\ndef worker(): jobs.get()\nthreading.Thread(target=worker).start()\nqueue.Queue().get()'
    @talk
    async def _(call, session):
        report = await call('trace_code', code=code, timeout=.5)
        assert 'timed out' in report and 'queue.Queue().get()' in report and 'in worker (<snippet>:3): jobs.get()' in report


@pytest.mark.skipif(sys.platform != 'linux', reason='looks in /proc')
def test_a_cancelled_call_is_killed(talk, tmp_path):
    async def until(condition):
        for _ in range(400):
            if condition(): return True
            await asyncio.sleep(.05)
    @talk
    async def _(call, session):
        for tool in ('trace_code', 'trace_execution'):
            note = tmp_path/tool
            code = f'import os, pathlib, time\npathlib.Path({str(note)!r}).write_text(str(os.getpid()))\ntime.sleep(99)'
            task = asyncio.create_task(call(tool, code=code, timeout=100))
            assert await until(lambda note=note: note.exists() and note.read_text())
            task.cancel()
            assert await until(lambda note=note: not os.path.exists(f'/proc/{note.read_text()}'))


def test_the_last_five_runs_are_kept(talk, tmp_path):
    @talk
    async def _(call, session):
        await call('tracetool', sym='shop.totl')
        for n in range(1, 5): await call('tracetool', sym='shop.total', args=[[n, 100]])
        await call('trace_diff', code_a='import shop; shop.total([5, 100])', code_b='import shop; shop.total([6, 100])')
        (tmp_path/'shop.py').unlink()
        values = [await call('trace_show', view='value', name='t', run=run) for run in (None, 2, '5', 1)]
        assert [value.rpartition(': ')[2] for value in values] == ['106', '102', '105', '2, 3, 4, 5, 6']


def test_a_pytest_node_id(talk, tmp_path):
    (tmp_path/'test_shop.py').write_text('import shop\ndef test_total(): assert shop.total([1, 2]) == 4')
    @talk
    async def _(call, session):
        assert 't += price' in await call('tracetool', sym='test_shop.py::test_total', timeout=60)
        assert (await call('trace_show', view='value', name='t')).endswith('int: 3')


def test_a_process_pool_works(talk):
    @talk
    async def _(call, session):
        code = 'import multiprocessing, shop\nwith multiprocessing.get_context("spawn").Pool(2) as pool: sums = pool.map(shop.total, [[1, 2]])\nsums'
        assert (await call('trace_code', code=code, timeout=60)).startswith('sums → [3]')
