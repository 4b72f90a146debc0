"In a real kernel: the caller's loop, the magics, and editing under `%autoreload`."
import itertools
import os
import sys
import textwrap

import pytest

_edits = itertools.count(1)


@pytest.fixture(scope='module')
def client():
    from jupyter_client.manager import KernelManager
    manager = KernelManager()
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel()
    client = manager.blocking_client()
    client.start_channels()
    client.wait_for_ready(60)
    client.execute_interactive('%load_ext tracetools\nfrom tracetools import trace_code, tracetool\nimport asyncio, sys', timeout=60)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def cell(client):
    "Runs a cell, and gives its `stream`, `display`, `result` and `error` as text."
    def run(code, fails=False):
        out = dict.fromkeys(['stream', 'display', 'result', 'error'], '')
        def keep(message):
            kind, content = message['msg_type'], message['content']
            if kind == 'stream': out['stream'] += content['text']
            if kind == 'display_data': out['display'] += '\n'.join(content['data'].values())
            if kind == 'execute_result': out['result'] += content['data']['text/plain']
            if kind == 'error': out['error'] += f"{content['ename']}: {content['evalue']}"
        client.execute_interactive(textwrap.dedent(code), output_hook=keep, timeout=30, stop_on_error=False)
        assert bool(out['error']) == fails, out
        return out
    return run


def test_a_cell_uses_the_notebooks_connections(cell):
    cell('''
        import httpx, sqlite3
        async def serve(reader, writer):
            while line := await reader.readline():
                if line == b'\\r\\n': writer.write(b'HTTP/1.1 200 OK\\r\\nContent-Length: 2\\r\\n\\r\\n21')
        server = await asyncio.start_server(serve, '127.0.0.1', 0)
        web = httpx.AsyncClient(base_url=f'http://127.0.0.1:{server.sockets[0].getsockname()[1]}', trust_env=False)
        db = sqlite3.connect(':memory:')
        async def total(web):
            n = int((await web.get('/')).text)
            return db.execute('select 2 * ?', [n]).fetchone()[0]''')
    ways = ['%%trace\nawait total(web)', 'await total(web)', '%trace await total(web)', 'tracetool(total, [web]).result', 'await total(web)']
    assert [cell(way)['result'] for way in ways] == ['42'] * 5


def test_queued_cells_wait_for_a_traced_one(client, cell):
    client.execute('%%trace\norder = []\nawait asyncio.sleep(.3)\norder.append(1)')
    client.execute('order.append(2)')
    assert cell('order')['result'] == '[1, 2]'


@pytest.mark.parametrize('wait', ['await asyncio.Event().wait()', 'import time; time.sleep(1000)'])
def test_the_kernel_works_after_a_timeout(cell, wait):
    assert 'timed out' in cell(f'%%trace --timeout 0.2\n{wait}')['display']
    assert cell('await asyncio.sleep(0, 7)')['result'] == '7'


def test_the_line_magic(cell):
    cell('def shout(words): return [word.upper() for word in words]')
    out = cell('''%trace -t shout -w "len(words)" shout(['a b', "c"])''')
    assert out['result'] == "['A B', 'C']" and 'len(words)' in out['display']
    assert cell('loud = %trace shout("a")\nloud')['result'] == "['A']"
    assert 'give the code to trace' in cell('%trace --timeout 1')['stream']


def test_a_magic_can_trust_a_repr(cell):
    cell("class Tag:\n    def __repr__(self): return ''.join(reversed('gat ym'))\ntag = Tag()")
    assert ['my tag' in cell(f'%trace {option} id(tag)')['display'] for option in ('', '--trust Tag')] == [False, True]


def test_what_a_cell_prints_is_shown_once(cell):
    out = cell('%%trace\nprint("to" + "tal")')
    assert out['stream'] == 'total\n' and 'total' not in out['display']


def test_a_cell_is_transformed_as_ipython_would(cell):
    cell('''
        import ast, fractions
        class Exact(ast.NodeTransformer):
            def visit_Constant(self, node):
                if type(node.value) is not float: return node
                return ast.Call(ast.parse('fractions.Fraction').body[0].value, [ast.Constant(str(node.value))], [])
        get_ipython().ast_transformers.append(Exact())''')
    try:
        cell('def tenth(n): return n * 0.1')
        out = cell('%%trace\ntenth(1) + 0.2')
        assert out['result'] == 'Fraction(3, 10)' and 'return n * 0.1' in out['display']
    finally: cell('get_ipython().ast_transformers.clear()')
    assert cell('%%trace\n0.1 + 0.2')['result'] == '0.30000000000000004'


def test_a_future_import_outlasts_a_traced_cell(cell):
    cell('%%trace\nfrom __future__ import annotations')
    assert cell('def g(a: Unknown): pass\ng.__annotations__')['result'] == "{'a': 'Unknown'}"


BEFORE = '''import math

def area(r):
    return r * 3

def clip(xs):
    kept = []
    for x in xs:
        if x > 0: kept.append(x)
    return sum(x for x in kept)

class Cart:
    def total(self, n): return n
'''
AFTER = '''import math

def area(r):
    # exactly
    if r < 0: pass
    squares = (r*r for _ in "ab")
    return round(math.pi*next(squares),
                 1)

def clip(xs):
    kept = []
    # only gains

    for x in xs:
        if x > 0: kept.append(x)
    return sum(x for x in kept)

class Cart:
    def total(self, n):
        while n>1: n-=1
        return fresh(n)

def fresh(n): return n+1
'''


@pytest.fixture
def shop(cell, tmp_path):
    "A module that was imported as `shop`, with a function that edits it."
    path = tmp_path/f'shop{next(_edits)}.py'
    def edit(text):
        path.write_text(text)
        os.utime(path, (later := path.stat().st_mtime + 10 * next(_edits), later))
    edit(BEFORE)
    cell(f'%load_ext autoreload\n%autoreload 2\nsys.path.append({str(tmp_path)!r})')
    cell(f'import {path.stem} as shop')
    cell('tracetool(shop.clip, [[1]]);')
    yield edit
    cell('%autoreload 0')


def rows(cell, call):
    "`line hits source` for each statement that ran."
    return cell(f'''
        for statement in tracetool({call}).recording.statements:
            if statement.hits: print(statement.line, statement.hits, statement.text.split('\\n')[0])''')['stream'].splitlines()


def test_edit_then_trace(cell, shop):
    shop(AFTER)
    assert cell('shop.area.__code__.co_firstlineno')['result'] == '1'  # patched, and not imported again
    assert rows(cell, 'shop.area, [-2]') == ['5 1 if r < 0:', '5 1 pass', '6 1 squares = (r*r for _ in "ab")', '6 1 (r*r for _ in "ab")',
                                            '7 1 return round(math.pi*next(squares),']
    assert rows(cell, 'shop.clip, [[1, -1, 2]]') == ['11 1 kept = []', '14 4 for x in xs:', '15 3 if x > 0:', '15 2 kept.append(x)',
                                                    '16 1 return sum(x for x in kept)', '16 2 (x for x in kept)']
    assert rows(cell, 'shop.Cart().total, [3]') == ['20 3 while n>1:', '20 2 n-=1', '21 1 return fresh(n)']
    assert rows(cell, 'shop.fresh, [3]') == ['23 1 return n+1']
    report = cell('print(trace_code("shop.Cart().total(3)", "shop.Cart"))')['stream']
    assert 'Cart.total' in report and 'n-=1' in report and 'autoreload' not in report
    assert 'return n+1' in cell('print(trace_code("shop.Cart().total(3)"))')['stream']
    assert '.py:5), call 1: if r < 0:' in cell('print(trace_code("shop.area(None)"))')['stream']
    shop('\n' + AFTER)
    assert rows(cell, 'shop.fresh, [3]') == ['24 1 return n+1']


def test_an_edit_that_was_not_reloaded_is_refused(cell, shop):
    cell('%autoreload 0')
    shop(AFTER)
    assert 'has changed since it was imported' in cell('tracetool(shop.area, [1])', fails=True)['error']
