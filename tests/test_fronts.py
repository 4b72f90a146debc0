"Each way in, through the real thing."
import asyncio
import json
import sys
import time

import pytest
from compare import load
from fastcore.funccall import call_func, call_func_async, get_schema

from tracetools import TOOL_REGISTRY

SHOP = '''import sys
def total(prices):
    t = 0
    for price in prices: t += price
    return t
if __name__ == '__main__':
    print(total([int(a) for a in sys.argv[1:]]), sys.stdin.read(), end='')
    sys.exit(3)
'''

CALLS = {'tracetool': ({'sym': 'total', 'args': '[[true, 2]]'}, '→ 3'), 'trace_code': ({'code': 'total([1, 2])', 'watch': ['t * 9']}, '27'),
         'trace_show': ({'view': 'calls'}, 'total('), 'trace_find': ({'code': 'total([1, 2])', 'value': 3}, 't += price'),
         'trace_why': ({'code': 'total([4])'}, 't += price'), 'trace_diff': ({'code_a': 'total([1])', 'code_b': 'total([2])'}, 'part'),
         'trace_execution': ({'code': 'print(1)'}, 'OK'), 'run_snippet': ({'code': 'pass'}, 'PASS'),
         'inspect_function': ({'code': SHOP, 'function_name': 'total'}, 'prices'), 'diff_iterations': ({'code_v1': 'a', 'code_v2': 'b'}, '+b')}


@pytest.mark.parametrize('name', TOOL_REGISTRY)
def test_through_fastcore_from_a_dialog(name):
    schema, (arguments, expected) = get_schema(TOOL_REGISTRY[name]), CALLS[name]
    assert schema['description'] and all(p['description'] for p in schema['input_schema']['properties'].values())
    assert TOOL_REGISTRY[name].__llmtool__
    dialog = load(SHOP) | {'__dialog_name': 'chat', 'call_func': call_func, **TOOL_REGISTRY}
    if name == 'trace_show': eval('trace_code("total([1])")', dialog)
    result = eval(f'call_func({name!r}, {arguments!r}, globals())', dialog)
    assert expected in str(result)
    if name == 'run_snippet': result = asyncio.run(call_func_async(name, arguments, dialog))
    assert isinstance(result, str) and expected in result and schema['description'].endswith('type: string')


def test_args_schema_allows_any_json():
    options = get_schema(TOOL_REGISTRY['tracetool'])['input_schema']['properties']['args']['anyOf']
    assert any(option['type'] == 'array' and not option.get('items') for option in options)
    assert {'type': 'object'} in get_schema(TOOL_REGISTRY['tracetool'])['input_schema']['properties']['kwargs']['anyOf']


def test_pyskill(python):
    done = python('-c', 'from pyskills import list_pyskills, doc; print(list_pyskills()["tracetools.skill"])\n'
                        'import tracetools.skill as skill; from tracetools.skill import *; print(doc(skill), trace_why)')
    assert 'See what Python code really did' in done.stdout and '| Question | Tool |' in done.stdout, done.stderr
    assert all(f'{name}(' in done.stdout for name in TOOL_REGISTRY)


@pytest.fixture(scope='module')
def kernel():
    from jupyter_client.manager import KernelManager
    manager = KernelManager()
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel()
    client = manager.blocking_client()
    client.start_channels()
    client.wait_for_ready(60)
    def run(code, interrupt=False):
        outputs = {}
        def keep(message):
            content = message['content']
            if message['msg_type'] == 'stream' and interrupt: time.sleep(.3); manager.interrupt_kernel()
            if message['msg_type'] in ('display_data', 'execute_result'): outputs[message['msg_type']] = content['data']
            if message['msg_type'] == 'error': outputs['error'] = content
        client.execute_interactive(code, output_hook=keep, timeout=60, stop_on_error=False)
        return outputs
    run('%load_ext tracetools\nfrom tracetools import tracetool')
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_cell_magic_acts_as_the_cell_would(kernel):
    kernel(SHOP.partition('if __')[0])
    out = kernel('%%trace --when "price in {2}" -w "t * 100" -t total\nimport asyncio\nx = await asyncio.sleep(0, total([1, 2]))\nx + 1')
    assert '`t * 100: 300`' in out['display_data']['text/markdown'] and out['execute_result']['text/plain'] == '4'
    assert kernel('x')['execute_result']['text/plain'] == '3'
    out = kernel('%%trace\ntotal([1, None])')
    assert out['error']['ename'] == 'TypeError' and 'running.py' not in ''.join(out['error']['traceback']) and 'display_data' in out


def test_the_magics_search(kernel):
    kernel(SHOP.partition('if __')[0] + 'prices = [1]')
    out = kernel('%%trace --changes prices\nprices.append(2)\ntotal(prices)')
    assert 'prices[1]: unset → 2' in out['display_data']['text/html'] and out['execute_result']['text/plain'] == '3'
    found = kernel('%trace --value -2.5 total([-2, -.5])')['display_data']
    assert 't += price' in found['text/markdown'] and 'total (Cell In[' in found['text/plain']


def test_cell_magic_obeys_an_earlier_future_import(kernel):
    kernel('from __future__ import annotations')
    assert kernel('%%trace\ndef g(a: Unknown): return a\ng(1)')['execute_result']['text/plain'] == '1'


@pytest.mark.parametrize('first', ['', '%%time\n', '%%trace\n', '\n\n'])
def test_functions_from_redefined_cells(kernel, first):
    kernel(f'{first}import os\ndef f(x):\n    return x + len(os.sep.strip())\nold = f')
    kernel(f'{first}import os\ndef f(x):\n    return x - len(os.sep.strip())')
    assert 'return x - len' in kernel('tracetool("f", [1])')['execute_result']['text/markdown']
    shown = kernel('tracetool(lambda: old(1), target_func="old")')['execute_result']
    assert 'return x + len' in shown['text/plain'] and 'Cell In[' in shown['text/markdown']


@pytest.mark.parametrize('wait', ['pass', 'await asyncio.sleep(.001)'])
def test_interrupting_the_kernel_keeps_the_trace(kernel, wait):
    out = kernel(f'%%trace\nimport asyncio\nprint("go", flush=True)\nwhile True:\n    {wait}', interrupt=True)
    assert 'was interrupted' in out['display_data']['text/markdown'] and '`while True:`' in out['display_data']['text/markdown']


@pytest.mark.parametrize('way', [['my shöp/shop.py'], ['-m', 'shop'], ['-c', SHOP]])
def test_shell_runs_the_program_as_python_would(python, tmp_path, way):
    (tmp_path/'my shöp').mkdir()
    for path in (tmp_path/'shop.py', tmp_path/'my shöp/shop.py'): path.write_bytes(SHOP.replace('\n', '\r\n').replace('    ', '\t').encode('utf-8-sig'))
    done = python('-m', 'tracetools', 'run', '--watch', 't * 7', *way, '1', '2', input='typed')
    assert done.returncode == 3 and done.stdout.startswith('3 typed\n') and 't * 7: 7, 21' in done.stdout, done.stderr


def test_shell_keeps_path_arguments_and_traceback(python):
    script = '# coding: utf-8\nimport sys, atexit\natexit.register(print, "bye")\nprint(sys.path[0], sys.argv, __file__, __name__)\n1 / 0'
    plain, traced = python('main.py', '--when', 'x', script=script), python('-m', 'tracetools', 'run', 'main.py', '--when', 'x')
    assert traced.stdout.startswith(plain.stdout + 'main.py raised ZeroDivisionError') and (traced.stderr, traced.returncode) == (plain.stderr, 1)


def test_shell_options(python, tmp_path):
    def run(*args): return python('-m', 'tracetools', *args, script=SHOP, input='')
    assert run('run', '--format', 'json', '--target', 'total', '--when', 'price == 2', '-o', 'out.json', 'main.py', '1', '2').stdout == '3 '
    assert json.loads((tmp_path/'out.json').read_text())[0][1]['t += price'] == [2, {'t': [['int', '3']], 'price': [['int', '2']]}]
    assert '| Source | Hits | Variables |' in run('run', '--format', 'markdown', 'main.py').stdout
    stopped = run('run', '--timeout', '.2', '--max-chars', '90', '-c', 'while True: pass')
    assert stopped.returncode == 124 and 'timed out' in stopped.stdout and len(stopped.stdout) <= 91
    assert 't += price' in run('why', '--name', 't', 'main.py', '5').stdout
    assert 'for price in prices:' in run('diff', 'import main; main.total([1])', 'import main; main.total([])').stdout
    for args, words in [(['missing.py'], 'No such file'), (['--when', '1 +', 'main.py'], 'not a Python expression'),
                        (['-o', 'main.py', 'main.py'], 'overwrite')]:
        assert (refused := run('run', *args)).returncode == 2 and words in refused.stderr and 'Traceback' not in refused.stderr


def test_shell_loses_no_file(python, tmp_path):
    (tmp_path/'out').write_text('earlier')
    python('-m', 'tracetools', 'run', '-o', 'out', '--when', '1 +', 'main.py', script='x = 1')
    assert 'overwrite' in python('-m', 'tracetools', 'diff', '-o', 'main.py', 'main.py', '1').stderr
    assert [(tmp_path/name).read_text() for name in ('out', 'main.py')] == ['earlier', 'x = 1']
    python('-m', 'tracetools', 'run', '-o', 'out', 'main.py')
    assert (tmp_path/'out').read_text().startswith('main.py finished')


def test_shell_diff_runs_files_as_scripts(python, tmp_path):
    for n in (1, 2):
        (folder := tmp_path/f'v{n}').mkdir()
        (folder/'helper.py').write_text(f'def rate(): return {n}')
        (folder/'main.py').write_text('import helper, sys\nassert sys.argv == [__file__[-10:]]\nprint(helper.rate())')
    out = python('-m', 'tracetools', 'diff', 'v1/main.py', 'v2/main.py').stdout
    assert 'B 1 return 2' in out and 'A finished\nB finished' in out


@pytest.mark.parametrize('target, program', [('main.total', 'main.py'), ('total', 'app'), ('\xb5s', 'main.py')])
def test_shell_targets_and_folders(python, tmp_path, target, program):
    (tmp_path/'app').mkdir()
    (tmp_path/'app/__main__.py').write_text(SHOP)
    out = python('-m', 'tracetools', 'run', '-t', target, program, '1', script='def \xb5s(): pass\n\xb5s()\n' + SHOP, input='').stdout
    assert '1 call' in out


def test_shell_keeps_what_a_package_adds_to_the_path(python, tmp_path):
    for name, text in {'app/__init__': 'import sys; sys.path.insert(0, "vendor")', 'app/run': 'import helper', 'vendor/helper': ''}.items():
        (path := tmp_path/f'{name}.py').parent.mkdir(exist_ok=True)
        path.write_text(text)
    assert python('-m', 'tracetools', 'run', '-m', 'app.run').returncode == 0


@pytest.mark.parametrize('broken', ['pyskills', 'toolslm'])
def test_the_skill_works_without_a_healthy_host(python, tmp_path, broken):
    (tmp_path/f'{broken}.py').write_text('raise NameError("out of step with fastcore")')
    done = python(script='from tracetools.skill import *; print(trace_code("6 * 7"))')
    assert done.stdout.startswith('6 * 7 → 42'), done.stderr


def test_a_live_name_sent_as_a_string_gets_a_hint():
    dialog = load(SHOP) | {'__dialog_name': 'chat', 'cart': [1, 2], **TOOL_REGISTRY}
    assert "trace_code('total(cart)')" in eval("tracetool('total', ['cart'])", dialog)
    assert 'trace_code' not in eval("tracetool('total', ['carts'])", dialog)
