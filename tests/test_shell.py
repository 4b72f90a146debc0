"The `tracetools` command, in real processes."
import json
import os
import py_compile
import shlex
import signal
import subprocess
import sys
import zipapp
from pathlib import Path

import pytest

import tracetools

posix = pytest.mark.skipif(not hasattr(os, 'fork'), reason='needs fork and signals')


@pytest.fixture
def sh(python): return lambda *args, **options: python('-m', 'tracetools', *args, **{'input': ''} | options)


def write(root, files):
    for name, text in files.items():
        (root/name).parent.mkdir(parents=True, exist_ok=True)
        (root/name).write_text(text)


ABOUT = '''import sys
def double(n): return n * 2
print(double(21), sys.argv, sys.path[:2], __name__, globals().get('__file__'), __package__, __spec__ and __spec__.name)
sys.exit(3)
'''


@pytest.mark.parametrize('safe_path', ['', '1'])
@pytest.mark.parametrize('words', [['./plain'], ['app'], ['app.pyz'], ['old.pyc'], ['-'], ['-mapp'], ['-m', 'app.__main__'], [f'-c{ABOUT}'],
                                   pytest.param(['/dev/stdin'], marks=posix)], ids=lambda words: ' '.join(words)[:12])
def test_every_program_that_python_takes(python, sh, tmp_path, words, safe_path):
    write(tmp_path, {'plain': ABOUT, 'app/__main__.py': ABOUT, 'old.py': ABOUT})
    zipapp.create_archive(tmp_path/'app')
    py_compile.compile(tmp_path/'old.py', tmp_path/'old.pyc')
    env = os.environ | {'PYTHONSAFEPATH': safe_path, 'PYTHONPATH': os.pathsep.join([str(tmp_path), os.environ.get('PYTHONPATH', '.')])}
    if words == ['/dev/stdin']: env['PYTHONSAFEPATH'] = '1'  # its folder is named after the process
    plain = python(*words, '-t', '--', 'x', input=ABOUT, env=env)
    traced = sh('run', '--max-chars=900', *words, '-t', '--', 'x', input=ABOUT, env=env)
    assert (traced.returncode, traced.stderr) == (3, '') and traced.stdout.startswith(plain.stdout) and plain.returncode == 3
    assert 'return n * 2' in traced.stdout and traced.stdout.count('__main__') >= 1


def test_a_package_is_traced_from_its_first_line(sh, tmp_path):
    write(tmp_path, {'app/__init__.py': 'def setting(n): return n + 1\nsetting(1)', 'app/__main__.py': 'import app\napp.setting(2)'})
    assert '2 calls' in sh('run', '-m', 'app').stdout


ENDINGS = '''import os, signal, sys, threading, time
def work(n):
    total = n * 7
    {}
try: work(6)
finally: print('finally')
'''


@posix
@pytest.mark.parametrize('ending', [
    'os._exit(5)', 'os.kill(os.getpid(), signal.SIGTERM); time.sleep(9)', 'os.kill(os.getpid(), signal.SIGHUP); time.sleep(9)',
    'threading.Thread(target=os._exit, args=[5]).start(); time.sleep(9)', 'os.execvp("echo", ["echo", "next"])',
    'os.fork() and os.wait()', 'os.fork() and os.wait() or os._exit(0)', 'sys.exit("bye")',
    'signal.signal(signal.SIGTERM, lambda *_: sys.exit(4)); os.kill(os.getpid(), signal.SIGTERM); time.sleep(9)'])
def test_one_report_however_the_program_ends(python, sh, tmp_path, ending):
    plain, traced = python(script=ENDINGS.format(ending)), sh('run', '--format', 'json', '-t', 'work', '-o', 'out', 'main.py')
    assert (traced.stdout, traced.stderr, traced.returncode) == (plain.stdout, plain.stderr, plain.returncode)
    assert json.loads((tmp_path/'out').read_text())[0][1]['total = n * 7'][1]['total'] == ['int', '42']
    assert sh('run', 'main.py').stdout.count('total: 42') >= 1 == sh('run', '--format', 'json', 'main.py').stdout.count('[["')


@posix
def test_sigterm_from_outside_in_a_busy_loop(tmp_path):
    code = 'print("go", flush=True)\nn = 0\nwhile True: n += 1'
    with subprocess.Popen([sys.executable, '-m', 'tracetools', 'run', '-c', code], stdout=subprocess.PIPE, text=True) as traced:
        traced.stdout.readline()
        traced.terminate()
        report = traced.communicate(timeout=60)[0]
    assert traced.returncode == -signal.SIGTERM and 'SIGTERM' in report and "print(\"go\", flush=True)" in report


def test_a_deadlock_ends_at_the_timeout(sh):
    done = sh('run', '--timeout', '.5', 'main.py', script='''
        import threading
        lock = threading.Lock()
        def wait(): lock.acquire()
        wait()
        threading.Thread(target=wait).start()''')
    assert done.returncode == 124 and 'timed out' in done.stdout and 'wait (main.py:4)' in done.stdout


def test_threads_and_atexit_functions_are_part_of_the_run(python, sh):
    script = '''
        import atexit, sys, threading
        def last(word): print(word)
        def late(): threading.main_thread().join(); last('thread')
        atexit.register(last, 'atexit')
        threading.Thread(target=late).start()
        sys.exit(3)'''
    plain, traced = python(script=script), sh('run', '-t', 'last', 'main.py')
    assert traced.stdout.startswith(plain.stdout) and '2 calls' in traced.stdout and traced.returncode == 3


def test_pytest_where_warnings_are_errors(sh, tmp_path):
    "The metadata is that of an installed wheel, whose modules pytest wants to rewrite."
    write(tmp_path, {'pytest.ini': '[pytest]\nfilterwarnings = error', 'test_it.py': 'def test(): assert 6 * 7 == 42',
                     'tracetools-9.dist-info/METADATA': 'Name: tracetools\nVersion: 9',
                     'tracetools-9.dist-info/RECORD': 'tracetools/__init__.py,,',
                     'tracetools-9.dist-info/entry_points.txt': '[pytest11]\ntracetools = tracetools.fronts.pytest_plugin'})
    (tmp_path/'tracetools').symlink_to(tracetools.__path__[0])
    done = sh('run', '-m', 'pytest', '-p', 'no:cacheprovider', '-p', 'no:asyncio', 'test_it.py')
    assert done.returncode == 0 and '1 passed' in done.stdout, done.stderr


SHOP = '''def total(prices):
    t = 0
    for price in prices:
        if price > 100: price -= 10
        t += price
    return t
'''
MAIN = 'import shop\nopen("runs", "a").write("x")\nprint("the sum is", shop.total([20, 100, 200]))'


def test_a_saved_run_answers_without_the_program(sh, tmp_path):
    write(tmp_path, {'shop.py': SHOP, 'main.py': MAIN})
    ran = sh('run', '--save', 'run.trace', 'main.py')
    assert ran.stdout.count('the sum is 310') == 1
    steps = sh('run', '--view', 'steps', '--name', 't', 'main.py').stdout
    for name in ('shop.py', 'main.py'): (tmp_path/name).unlink()
    def show(*args): return sh('show', 'run.trace', *args).stdout
    assert 'true 1, false 2' in show() and 'the sum is 310' in show()
    assert steps.endswith(show('--view', 'steps', '--name', 't')) and '120' in steps
    assert 'total([20, 100, 200])' in show('--view', 'calls').replace('prices=', '') and '310' in show('--view', 'value', '--name', 't')
    assert 't += price' in show('--view', 'why', '--name', 't') and 'import shop' not in show('-t', 'shop.py:3')
    assert '190' in (picked := show('--view', 'steps', '--when', 'price == 190')) and ' 20 ' not in picked
    assert show('--format', 'html').lower().startswith('<!doctype html') and '| Source |' in show('--format', 'markdown')
    assert (tmp_path/'runs').read_text() == 'xx'


@pytest.mark.parametrize('args, words', [
    (['run'], 'program'), (['run', '-m'], 'needs an argument'), (['run', '-m', 'no_such'], 'No module named'), (['run', '.'], '__main__'),
    (['run', '--save', 'main.py', 'main.py'], 'overwrite'), (['run', '--save', 'no/folder', 'main.py'], 'No such file'),
    (['run', '--view', 'calls', '--format', 'json', 'main.py'], '--format'),
    (['run', '--save', 'a', '-o', 'a', 'main.py'], 'overwrite'), (['show', 'main.py'], 'neither'), (['show'], '--tracetools'),
    (['show', 'gone.trace'], 'gone.trace'), (['diff', 'main.py'], 'two'), (['diff', '--rev', 'HEAD', 'main.py'], 'git')])
def test_a_mistake_is_named_before_anything_runs(sh, tmp_path, args, words):
    done = sh(*args, script='print("ran")', env=os.environ | {'GIT_CEILING_DIRECTORIES': str(tmp_path.parent)})
    assert (done.returncode, done.stdout) == (2, '') and words in done.stderr and 'Traceback' not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ['main.py'] and (tmp_path/'main.py').read_text() == 'print("ran")'


def test_trust(sh):
    script = 'class Money:\n    def __repr__(self): return "".join(["4", "2 EUR"])\nprice = Money()'
    assert 'price: 42 EUR' in sh('run', '--trust', 'Money', 'main.py', script=script).stdout
    assert '42 EUR' not in sh('run', 'main.py').stdout


def test_diff_of_two_recordings(sh, tmp_path):
    write(tmp_path, {'shop.py': SHOP, 'main.py': MAIN})
    sh('run', '--save', 'before', 'main.py')
    write(tmp_path, {'shop.py': SHOP.replace('> 100', '>= 100')})
    sh('run', '--save', 'after', 'main.py')
    assert 'if price >= 100:' in sh('diff', 'before', 'after').stdout and (tmp_path/'runs').read_text() == 'xx'


@pytest.fixture
def repository(tmp_path):
    "A project that is imported from `src`, as by an editable install."
    write(tmp_path, {'src/shop/__init__.py': SHOP, 'prices.txt': '20 100 200'})
    git(tmp_path, 'init', 'add .', 'commit -m first')
    return {'env': os.environ | {'PYTHONPATH': os.pathsep.join([str(tmp_path/'src'), os.environ.get('PYTHONPATH', '.')])}}


REPRO = '''import pathlib, random, shop
here = pathlib.Path(__file__ if '__file__' in dir() else 'x').resolve()
noise = [random.random(), list({'a', 'b', 'c'}), input()]
print(shop.total([int(word) for word in open('prices.txt').read().split()]))
'''


@pytest.mark.parametrize('program', [['repro.py'], ['scratch/repro.py'], ['-m', 'repro'], ['-c', REPRO]], ids=lambda words: words[0])
def test_diff_against_a_revision(sh, tmp_path, repository, program):
    write(tmp_path, {'repro.py': REPRO, 'scratch/repro.py': REPRO, 'src/shop/__init__.py': SHOP.replace('> 100', '>= 100')})
    def contents(): return {path: path.read_bytes() for path in tmp_path.rglob('*') if path.is_file()}
    before = contents()
    done = sh('diff', '--rev', 'HEAD', *program, input='typed', **repository)
    first = '\n'.join(done.stdout.split('\n')[:4])
    assert 'if price > 100:' in first and 'if price >= 100:' in first and contents() == before, done.stdout + done.stderr


def test_a_revision_has_its_own_data(sh, tmp_path, repository):
    write(tmp_path, {'repro.py': REPRO})
    def diff(revision='HEAD'): return sh('diff', '--rev', revision, 'repro.py', input='typed', **repository)
    assert 'behave alike' in diff().stdout and "no revision 'nope'" in diff('nope').stderr
    write(tmp_path, {'prices.txt': '20 100 300'})
    assert '410' in diff().stdout


def git(folder, *commands):
    settings = '-c user.name=t -c user.email=t@example.org -c protocol.file.allow=always'
    for command in commands: subprocess.run(['git', *f'{settings} {command}'.split()], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def against_head(sh, tmp_path_factory):
    "Runs `diff --rev HEAD`, with a temporary folder of its own."
    env = os.environ | {'TMPDIR': str(scratch := tmp_path_factory.mktemp('scratch'))}
    def diff(*program, **variables): return sh('diff', '--rev', 'HEAD', *program, env=env | variables)
    diff.scratch = scratch
    return diff


JOB = '''import glob, os, shutil, sys
for name in glob.glob('inbox/*.csv'): shutil.move(name, 'done')
for name in ['results.csv', os.environ['PWD'] + '/log', *(word.split('=')[-1] for word in sys.argv[1:])]:
    with open(name, 'a') as f: f.write({!r})
'''


@pytest.mark.parametrize('inbox', ['folder', pytest.param('link', marks=posix), pytest.param('committed link', marks=posix)])
def test_the_revision_cannot_change_the_working_tree(against_head, tmp_path, tmp_path_factory, inbox):
    write(tmp_path, {'job.py': JOB.format('old')})
    if inbox != 'folder': (tmp_path/'inbox').symlink_to(tmp_path_factory.mktemp('outside'))
    git(tmp_path, 'init', 'add .' if inbox == 'committed link' else 'add job.py', 'commit -m first')
    write(tmp_path, {'job.py': JOB.format('new'), 'inbox/a.csv': 'only copy', 'results.csv': 'mine, '})
    (tmp_path/'done').mkdir()
    done = against_head('job.py', str(tmp_path/'first'), f'--out={tmp_path}/second', PWD=str(tmp_path))
    found = [(tmp_path/name).read_text() for name in ('done/a.csv', 'results.csv', 'log', 'first', 'second')]
    assert found == ['only copy', 'mine, new', 'new', 'new', 'new']
    assert 'A borrowed from the working tree: results.csv, done/, inbox/' in done.stdout


def test_a_file_that_the_revision_moved_in_is_kept(against_head, tmp_path, tmp_path_factory):
    write(tmp_path, {'job.py': 'import glob, shutil, sys\nfor name in glob.glob(sys.argv[1]): shutil.move(name, ".")'})
    git(tmp_path, 'init', 'add .', 'commit -m first')
    against_head('job.py', 'nothing')
    assert list(against_head.scratch.iterdir()) == []
    write(outside := tmp_path_factory.mktemp('outside'), {'a.csv': 'only copy'})
    kept = Path(against_head('job.py', f'{outside}/*.csv').stderr.partition('are kept in ')[2].strip())
    assert {path.name: path.read_text() for path in kept.iterdir()} == {'a.csv': 'only copy'}


@pytest.mark.parametrize('is_added', [False, True])
def test_a_module_that_became_a_package(against_head, tmp_path, is_added):
    write(tmp_path, {'shop.py': SHOP, 'main.py': 'import shop\nprint(shop.total([100]))'})
    git(tmp_path, 'init', 'add .', 'commit -m first')
    (tmp_path/'shop.py').unlink()
    write(tmp_path, {'shop/__init__.py': SHOP.replace('> 100', '>= 100')})
    if is_added: git(tmp_path, 'add .')
    text = against_head('main.py').stdout
    assert 'if price > 100:' in text and 'if price >= 100:' in text and 'borrowed' not in text


@pytest.mark.parametrize('name, is_added, said', [
    ('b.py', False, 'The runs part'), ('b.yaml', True, 'The runs part'), ('b.yaml', False, 'A borrowed from the working tree: rules/b.yaml')])
def test_a_new_file_that_glob_finds(against_head, tmp_path, name, is_added, said):
    write(tmp_path, {'rules/a.py': '', 'main.py': 'import glob\nn = len(glob.glob("rules/*"))'})
    git(tmp_path, 'init', 'add .', 'commit -m first')
    write(tmp_path, {f'rules/{name}': ''})
    if is_added: git(tmp_path, 'add .')
    text = against_head('main.py').stdout
    assert said in text and 'alike' not in text


def test_a_submodule_is_at_its_old_commit(against_head, tmp_path, tmp_path_factory):
    write(library := tmp_path_factory.mktemp('library'), {'shop.py': SHOP})
    git(library, 'init', 'add .', 'commit -m first')
    write(tmp_path, {'main.py': 'from lib import shop\nprint(shop.total([100]))'})
    git(tmp_path, 'init', f'submodule add {library} lib', 'add .', 'commit -m first')
    write(tmp_path, {'lib/shop.py': SHOP.replace('> 100', '>= 100')})
    git(tmp_path/'lib', 'commit -am second')
    text = against_head('main.py').stdout
    assert 'if price > 100:' in text and 'if price >= 100:' in text
    git(tmp_path, 'mv lib vendor')
    done = against_head('main.py')
    assert done.returncode == 2 and 'of a submodule at lib' in done.stderr and list(against_head.scratch.iterdir()) == []


def test_what_is_too_large_to_borrow_is_named(against_head, tmp_path):
    write(tmp_path, {'main.py': 'n = 1'})
    git(tmp_path, 'init', 'add .', 'commit -m first')
    with open(tmp_path/'huge.bin', 'wb') as file: file.truncate(3 * 10**9)
    text = against_head('main.py').stdout
    assert 'too large to copy or unreadable: huge.bin' in text and 'alike' not in text


@posix
@pytest.mark.parametrize('option, said', [('--save', 'x: 42'), ('--output', '')])
def test_a_write_that_fails_keeps_the_earlier_file(sh, tmp_path, option, said):
    write(tmp_path, {'kept': 'earlier'})
    done = sh('run', option, 'kept', '-c', 'from resource import *; x = 6 * 7; setrlimit(RLIMIT_FSIZE, (20, 20))')
    assert done.returncode == 2 and "File too large: " in done.stderr and said in done.stdout and 'show kept' not in done.stdout
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {'kept': 'earlier'}


def test_the_failures_that_pytest_kept(python, sh, tmp_path):
    write(tmp_path, {'shop.py': SHOP, 'test_shop.py': 'import shop\ndef test_sum(): assert shop.total([1, 2]) == 4\ndef test_none(): shop.total([None])'})
    python('-m', 'pytest', '--tracetools')
    first, second = sh('show'), sh('show', 'test_none')
    assert 'test_sum' in first.stdout and first.stderr == 'Also kept: test_shop.py::test_none\n' and 'TypeError' in second.stdout
    assert sh('show', 'test_shop.py::test_sum', '--view', 'value', '--name', 't').stdout.endswith('int: 3\n')
    assert 'test_shop.py::test_sum' in sh('show', 'test_other').stderr


@pytest.mark.parametrize('command', [['run', '-c', 'x = "<b>"'], ['why', '-c', 'x = "<b>"'], ['diff', 'x = "<b>"; x * 2', 'x = "<b>"; x * 3']])
def test_html(sh, command):
    page = sh(command[0], '--format', 'html', *command[1:]).stdout
    assert page.lower().startswith('<!doctype html') and '&lt;b&gt;' in page


def test_hints_are_in_the_words_of_the_shell(sh, tmp_path):
    write(tmp_path, {'shop.py': SHOP, 'main.py': 'import shop\nshop.total(range(500))'})
    report = sh('run', '--save', 'my run', 'main.py').stdout
    hint = report.rpartition('More: ')[2].partition(';')[0]
    assert hint.startswith("tracetools show 'my run' --view") and 'trace_show' not in report
    assert 'price' in sh(*shlex.split(hint)[1:]).stdout


@pytest.mark.parametrize('saving, program', [([], ['long.py']), (['--save', 'long.trace'], [])])
def test_a_cut_chain_names_the_command_that_goes_on(sh, tmp_path, saving, program):
    write(tmp_path, {'long.py': 'v0 = 1\n' + ''.join(f'v{n + 1} = v{n} + 1\n' for n in range(99))})
    first = sh('why', '--max-chars=600', *saving, 'long.py').stdout
    further = sh(*shlex.split(first.partition('More: tracetools ')[2]), *program).stdout
    statement = further.split('\n')[1].rpartition(': ')[2]
    assert statement.endswith(' + 1') and statement not in first


def test_the_hints_of_diff_are_in_the_words_of_the_shell(sh):
    assert 'name it in --target.' in sh('diff', 'abs(-1)', 'abs(-2)').stdout
    code = 'v0 = 1\n' + ''.join(f'v{n + 1} = v{n} + 1\n' for n in range(30)) + 'if v30 > {}: print(1)'
    text = sh('diff', code.format(0), code.format(99)).stdout
    assert 'for the whole chain of B, tracetools why --step 32' in text and ', run ' not in text


@pytest.mark.parametrize('name, start', [('page.html', '<!doctype html>'), ('page.md', '**`'), ('page.json', '[['), ('page.txt', 'main.py finished')])
def test_the_name_of_the_output_gives_its_format(sh, tmp_path, name, start):
    write(tmp_path, {'main.py': 'def double(n): return 2 * n\ndef half(n): return n / 2\ntotal = double(half(21))'})
    sh('run', '--save', 'run.trace', '-o', name, 'main.py')
    sh('show', 'run.trace', '-o', f'again-{name}')
    assert [(tmp_path/file).read_text(encoding='utf-8').startswith(start) for file in (name, f'again-{name}')] == [True, True]


def test_a_page_of_one_function(sh, tmp_path):
    write(tmp_path, {'main.py': 'def double(n): return 2 * n\ndef half(n): return n / 2\ntotal = double(half(21))'})
    sh('run', '--save', 'run.trace', 'main.py')
    page = sh('show', 'run.trace', '-t', 'double', '--format', 'html').stdout
    assert '<code>double</code>' in page and 'half' not in page


def test_two_commands_are_followed_into_a_library_and_the_hints_work_as_typed(sh, tmp_path):
    write(tmp_path, {'main.py': 'import sys, urllib.parse\nprint(urllib.parse.urlsplit(sys.argv[2]).port)\n'})
    both = 'main.py', '-x', '//host:80/a', '--vs', 'main.py', '-x', '//host/a:80'
    first = sh('diff', *both).stdout
    assert '_NetlocResultMixinBase.port: int in A, None in B' in first
    second = sh('diff', *shlex.split(first.partition('statements, add ')[2].partition('\n')[0]), *both).stdout
    assert 'went another way' in second and "hostinfo.partition(':')" in second


def test_each_of_two_commands_has_a_process_of_its_own(sh, tmp_path):
    write(tmp_path, {'state.py': 'seen = []\n'})
    program = '-c', 'import state; state.seen.append(1); print(state.seen)'
    assert sh('diff', *program, '--vs', *program).stdout.startswith('The two runs behave alike')
    assert 'needs a second program' in sh('diff', *program, '--vs').stderr


def test_a_hint_that_repeats_the_command_masks_its_credentials(sh, tmp_path):
    write(tmp_path, {'main.py': 'import argparse\nopts = argparse.Namespace(n=1)\nsame = argparse.ArgumentParser().parse_known_args([], opts)\n'
                                'argparse.Action.__init__(opts, [], "n")\nprint(opts.dest)\n'})
    answer = sh('why', '--name', 'opts.dest', 'main.py', '--password', 'correcthorse').stdout
    assert 'tracetools find --changes opts main.py --password <masked>' in answer


def test_a_search_keeps_the_exit_status_and_can_be_saved(sh):
    done = sh('find', '--value', '-8.88e-16', '--save', 'found.trace', '-c', 'x = 0.1 + 0.2 - 0.3\ny = x * -16\nraise SystemExit(3)')
    assert done.returncode == 3 and 'Stored in y: -8.881784197001252e-16' in done.stdout
    assert 'y = x * -16' in sh('show', 'found.trace', '--step', '1').stdout
    assert 'Ask one question' in sh('find', '-c', 'print(1)').stderr
