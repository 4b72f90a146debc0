"`pytest --tracetools`, run as its users run it."
import json
import os
import re
import shlex
import subprocess
import sys
import textwrap
from importlib.util import find_spec

import pytest

SHOP = '''def rate(n):
    r = 0
    if n > 50:
        r = 10
    return r
def label(n): return f'{n} items'
def cost(n): return n - rate(n)
'''
TESTS = '''import shop
def test_fifty():
    shop.label(50)
    assert shop.cost(50) == 40
def test_sixty():
    shop.label(60)
    assert shop.cost(60) == 50
'''
COUNT = "def count(name):\n    with open(name, 'a+') as f:\n        f.write('x'); f.seek(0)\n        return len(f.read())\n"


class Project:
    def __init__(self, folder): self.folder = folder

    def write(self, **files):
        for name, source in files.items(): (self.folder/f'{name}.py').write_text(textwrap.dedent(source))

    def read(self, name): return (self.folder/name).read_text()

    def run(self, *args, plugins=()):
        loaded = [f'-p{plugin}' for plugin in ('tracetools.fronts.pytest_plugin', *plugins)]
        env = os.environ | {'PYTEST_DISABLE_PLUGIN_AUTOLOAD': '1', 'PYTHONDONTWRITEBYTECODE': '1'}
        done = subprocess.run([sys.executable, '-m', 'pytest', *loaded, *args], cwd=self.folder, env=env, capture_output=True,
                              encoding='utf-8', timeout=120)
        assert 'INTERNALERROR' not in done.stdout and 'Traceback' not in done.stderr, done.stdout + done.stderr
        done.sections = re.findall(r'(?s)-+ tracetools -+\n(.*?)\n(?=[-_=]{3,} )', done.stdout)
        done.counts = done.stdout.rstrip().rpartition('\n')[2].strip('= ').rpartition(' in ')[0]
        return done

    def section(self, *args, **options):
        done = self.run('--tracetools', *args, **options)
        assert len(done.sections) == 1, done.stdout
        return done.sections[0]


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.write(shop=SHOP, test_shop=TESTS, runs=COUNT)
    return project


def suspects(section): return re.findall(r'(?m)^(\S+)  \w+\.py:\d', section)


def needs(module):
    if not find_spec(module): pytest.skip(f'{module} is not installed')


def test_a_function_stands_whole_with_the_branch_that_it_did_not_take(project):
    section = project.section()
    assert suspects(section) == ['rate', 'label', 'cost'] and 'with 1 passing test to compare' in section
    assert section.split('\n')[1:7] == [
        'rate  shop.py:2-5  (n=50) → 0', '1 def rate(n):', '2     r = 0', '3     if n > 50:  # false; n: 50', '4         r = 10  # never ran',
        '5     return r  # r: 0']


def test_the_other_functions_are_listed_rarest_first(project):
    project.write(shop=''.join(f'def f{n}(x):\n    return x + {n}\n' for n in range(5)), test_shop='''
        import pytest, shop
        def total(n): return sum(getattr(shop, f'f{k}')(1) for k in range(n))
        @pytest.mark.parametrize('n', range(1, 5))
        def test_some(n): assert total(n)
        def test_all(): assert not total(5)''')
    section = project.section()
    assert suspects(section) == ['f4', 'f3', 'f2', 'f1', 'f0', 'total'] and 'f2  shop.py:6  2 passing tests run it' in section


MANY = 'import pytest\n@pytest.mark.parametrize("n", range(20))\ndef test_other(n): pass'


def test_nothing_is_imported_without_the_flag_or_a_recording(project):
    project.write(test_many=MANY, test_shop='import os, sys\ndef test_light(): assert os.environ["HEAVY"] not in sys.modules')
    for module, args in ('tracetools.tracer.monitor', []), ('tracetools.tracer.record', ['--tracetools']):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv('HEAVY', module)
            assert project.run(*args).counts == '21 passed'


SPY = '''import json
import pytest
def note(*what):
    with open('heard', 'a') as f: print(*what, file=f)
def pytest_runtest_logstart(nodeid): note('start', nodeid)
def pytest_runtest_logreport(report): note(report.nodeid, report.when, report.outcome, report.capstdout)
def pytest_runtest_makereport(item, call):
    with open('made', 'a') as f: print(item.name, call.when, file=f)
'''


@pytest.mark.parametrize('args', [[], ['-x'], ['-s']])
def test_results_are_as_without_the_flag(project, args):
    project.write(conftest=SPY, test_shop='''
        import logging, shop, warnings
        seen = []
        def test_cost():
            seen.append(print('said'))
            logging.warning('logged'); warnings.warn('warned')
            assert shop.cost(50) == 40
        def test_later(): assert len(seen) == 1
        def test_error(): shop.cost(None)''')
    def results(*flag):
        done = project.run('--junitxml=out.xml', '--log-file=log', *args, *flag)
        xml = re.sub(r'time(stamp)?="[^"]*"|0x\w+', '', project.read('out.xml'))
        found = done.returncode, done.counts, done.stdout.count('said\n'), xml, *map(project.read, ('heard', 'made', 'log'))
        for name in ('heard', 'made'): (project.folder/name).unlink()
        return found, done.sections
    (plain, _), (traced, sections) = results(), results('--tracetools')
    assert traced == plain and 'n=50' in sections[0]


def test_a_test_and_its_fixtures_run_once(project):
    project.write(test_shop='''
        import pytest, shop
        @pytest.fixture
        def cart():
            with open('events', 'a', buffering=1) as f:
                f.write('(')
                yield []
                f.write(')')
        class TestCart:
            added = 0
            def test_cost(self, cart, tmp_path):
                cart.append(49); self.added += 1
                (tmp_path/'new').mkdir()
                assert shop.cost(sum(cart) + self.added) == 40''')
    assert 'n=50' in project.section() and project.read('events') == '()'


def test_a_test_runs_in_pytests_process_and_inside_a_conftests_hooks(project):
    project.write(conftest='''
        import os, pytest
        os.environ.update(DB='real', PID=str(os.getpid()))
        @pytest.hookimpl(wrapper=True)
        def pytest_runtest_protocol():
            os.environ['DB'] = 'test'
            try: return (yield)
            finally: os.environ['DB'] = 'real'
        ''', test_shop='''
        import os, pytest, runs, shop
        @pytest.fixture(scope='session')
        def n(): yield shop.rate(1) + 50
        def test_cost(n):
            runs.count(os.environ['DB'] + str(os.environ['PID'] == str(os.getpid())))
            assert shop.cost(n) == 40
        def test_later(n): pass''')
    assert 'n=50' in project.section() and project.read('testTrue') == 'x'
    assert [path.name for path in project.folder.glob('*[TF][ra][ul]*')] == ['testTrue']


def run_again(project, section, **options):
    words = shlex.split(section.partition('For values, run: ')[2])
    assert words[:3] == ['python', '-m', 'pytest']
    return project.run(*words[3:], **options).sections[0]


def test_a_failure_among_many_tests_gets_the_command_for_its_values(project):
    project.write(test_many=MANY)
    section = project.section('-p', 'no:cacheprovider', '.')
    assert suspects(section)[0] == 'rate' and '→' not in section and section.endswith('test_shop.py::test_fifty')
    assert '(n=50) → 0' in run_again(project, section)


def test_among_many_tests_those_that_failed_last_time_are_recorded(project):
    project.write(test_many=MANY)
    assert 'n=50' not in project.section() and 'n=50' in project.section()


def test_every_test_can_be_recorded(project):
    project.write(test_many=MANY)
    assert 'n=50' in project.section('--tracetools-first')


def test_stepwise_goes_on_from_the_failure(project):
    project.write(test_shop='import runs, shop\ndef test_ok(): runs.count("n")\ndef test_cost(): assert shop.cost(50) == 40')
    assert ['n=50' in project.section('--stepwise') for _ in 'ab'] == [True, True] and project.read('n') == 'x'


SLOW = '''import shop, time
def test_slow():
    end = time.monotonic() + 1.2
    while time.monotonic() < end: shop.rate(1)
    assert shop.cost(50) == 40'''


def test_the_timeout_ends_the_recording_and_not_the_test(project):
    project.write(test_shop=SLOW)
    done = project.run('--tracetools-timeout=0.3')
    assert 'assert 50 == 40' in done.stdout and 'reached its time limit' in done.sections[0] and 'n=1' not in done.sections[0]
    assert '(n=50) → 50' in run_again(project, done.sections[0])
    section = project.section('--tracetools-timeout=0.3', '--tracetools-target=shop.rate')
    assert 'The recording ended after 0.3 s' in section and 'not seen to run' in section and 'never ran' not in section


@pytest.mark.parametrize('func_only', [False, True])
def test_a_recording_ends_well_before_the_tests_own_limit(project, func_only):
    needs('pytest_timeout')
    slow = SLOW.replace('1.2', '1.7').replace('def test', f'import pytest\n@pytest.mark.timeout(6, func_only={func_only})\ndef test')
    project.write(test_shop=slow)
    assert 'The recording ended after 1.5 s' in project.section('--tracetools-view=statements', plugins=['pytest_timeout'])


def test_a_hypothesis_test_is_recorded_only_on_request(project):
    project.write(test_shop='import shop\nfrom hypothesis import given, strategies as st\n@given(st.just(50))\ndef test_it(n): assert shop.rate(n)')
    section = project.section('-p', 'no:cacheprovider')
    assert 'n=50' not in section and 'n=50' in run_again(project, section)


def test_a_recording_starts_no_thread(project):
    project.write(test_shop='import sys\ndef test_it(): assert len(sys._current_frames()) == 1')
    assert project.run('--tracetools').counts == '1 passed'


def test_a_target_is_not_imported_ahead_of_the_test(project):
    project.write(shop='import os\nN = int(os.environ["N"])\ndef rate(): return N + 1',
                  test_shop='def test_it(monkeypatch):\n    monkeypatch.setenv("N", "7")\n    import shop\n    assert not shop.rate()')
    assert 'N: 7' in project.section('--tracetools-target=shop.rate')


def test_one_cause_gets_one_explanation(project):
    project.write(test_shop='''
        import pytest, runs, shop
        def test_ok(): shop.cost(60), runs.count('other')
        @pytest.mark.parametrize('n', [48, 49, 50])
        def test_cost(n): runs.count('n'); assert shop.cost(n) == n - 10''')
    first, *others = project.run('--tracetools').sections
    assert project.read('n') == 'xxx' and 'n=48' in first and len(others) == 2
    assert all(other.startswith('Probably the same cause as test_shop.py::test_cost[48]') for other in others)


def test_only_the_first_distinct_failures_get_values(project):
    project.write(test_shop="import shop\ndef test_a(): assert shop.rate(50)\ndef test_b(): assert not shop.label(7)")
    first, second = project.run('--tracetools-failures=1').sections
    assert 'n=50' in first and '→' not in second and suspects(second)[0] == 'label' and 'Only 1 distinct' in second


@pytest.mark.parametrize('args', [['-x'], ['--lf'], ['test_shop.py::test_fifty']])
def test_earlier_coverage_serves_a_partial_run_until_the_file_changes(project, args):
    project.run('--tracetools')
    done = project.run('--tracetools', *args)
    assert 'passed' not in done.counts and 'with 1 passing test to compare' in done.sections[0]
    project.write(shop='# moved\n' + SHOP)
    section = project.section(*args)
    assert 'with 1 passing test to compare' in section and 'no passing test runs' not in section


@pytest.mark.parametrize('damage', ['{', '[]', '{"format": 1, "files": {}, "trails": [], "tests": {"shop.py": [9]}}'])
def test_a_damaged_cache_is_ignored(project, damage):
    project.run('--tracetools')
    (project.folder/'.pytest_cache/d/tracetools/coverage.json').write_text(damage)
    assert 'no passing test to compare' in project.section('-x')


def test_an_edit_since_the_last_commit_comes_first(project):
    for command in ('init', 'add .', '-c user.name=a -c user.email=a@example.com commit -m first'):
        subprocess.run(['git', *command.split()], cwd=project.folder, check=True, capture_output=True)
    project.write(shop=SHOP.replace('n - rate', 'n + 0 - rate'))
    section = project.section()
    assert suspects(section)[:2] == ['cost', 'rate'] and 'line 7 changed since the last commit' in section


def test_the_wrong_part_of_a_text_is_traced_to_its_origin(project):
    project.write(shop='''
        def title(text): return text.title()
        def price(cents): return f'{cents // 100}.{cents % 100}'
        def row(name, cents): return f'<td>{title(name)}</td><td>{price(cents)}</td>'
        def table(items):
            rows = [row(*item) for item in items]
            return '<table>' + ''.join(rows) + '</table>'
        ''', test_shop='''
        import shop
        def test_ok(): assert shop.table([('tea', 250)])
        def test_page():
            page = shop.table([('tea', 250), ('jam', 305), ('egg', 120)])
            assert page == '<table><td>Tea</td><td>2.50</td><td>Jam</td><td>3.05</td><td>Egg</td><td>1.20</td></table>'
        ''')
    section = project.section()
    assert suspects(section)[0] == 'price' and "call 2 of 3 (cents=305) → '3.5'" in section and 'first appears at line 3' in section


def test_the_function_that_raised_comes_first_in_a_long_test(project):
    project.write(shop='''
        def stock(n):
            left = n - 3
            return left
        def busy(n):
            for i in range(n): n += i
        def share(total, n): return total / n
        ''', test_shop='''
        import shop
        def test_ok(): shop.busy(1); shop.share(6, shop.stock(5))
        def test_share():
            n = shop.stock(3)
            shop.busy(20_000)
            shop.share(6, n)''')
    section = project.section()
    assert suspects(section)[0] == 'share' and 'line 7 raised' in section and '(total=6, n=0) raised ZeroDivisionError' in section


@pytest.mark.parametrize('test', ['def test_it(): assert shop.Cart(1) == shop.Cart(2)',
                                  'class T(unittest.TestCase):\n    def test_it(self): self.assertEqual(shop.Cart(1), shop.Cart(2))'])
def test_what_worded_the_message_is_left_out(project, test):
    project.write(test_shop=f'import shop, unittest\n{test}', shop='''
        def describe(n): return f'<Cart of {n}>'
        class Cart:
            def __init__(self, n): self.n = n
            def __eq__(self, other): return self.n == other.n
            def __repr__(self): return describe(self.n)''')
    assert {name for name in suspects(project.section()) if 'test' not in name} == {'Cart.__init__', 'Cart.__eq__'}
    report = project.section('--tracetools-target=shop')
    assert re.findall(r'(\S+)  shop.py:\d+, (\d+) call', report) == [('Cart.__init__', '2'), ('Cart.__eq__', '1')]


def test_comparisons_that_only_word_a_message_are_not_counted(project):
    project.write(test_shop='import shop\ndef test_it(): assert [shop.Cart(), shop.Cart()] == [shop.Cart(), 5]',
                  shop='class Cart:\n    def __eq__(self, other):\n        return type(other) is Cart')
    assert 'Cart.__eq__  shop.py:2, 2 calls' in project.section('--tracetools-target=shop')


KINDS = {
    'unittest': 'class T(unittest.TestCase):\n    def setUp(self): self.n = 50\n    def test_it(self): self.assertEqual(shop.cost(self.n), 40)',
    'class fixture': 'class T(unittest.TestCase):\n    @classmethod\n    def setUpClass(cls): cls.n = [50]\n'
                     '    def test_it(self): self.assertEqual(shop.cost(self.n.pop()), 40)\n    def test_later(self): pass',
    'subTest': 'class T(unittest.TestCase):\n    def test_it(self):\n        for n in (60, 50, 70):\n'
               '            with self.subTest(n=n): assert shop.cost(n) == n - 10',
    'subtests': 'def test_it(subtests):\n    for n in (60, 50, 70):\n        with subtests.test(n=n): assert shop.cost(n) == n - 10',
    'async unittest': 'class T(unittest.IsolatedAsyncioTestCase):\n    async def test_it(self): assert shop.cost(await asyncio.sleep(0, 50)) == 40',
    'setup': '@pytest.fixture\ndef paid(): assert shop.cost(50) == 40\ndef test_it(paid): pass',
    'module setup': '@pytest.fixture(scope="module")\ndef paid(): assert shop.cost(50) == 40\ndef test_it(paid): pass\ndef test_later(): pass',
    'teardown': '@pytest.fixture\ndef paid():\n    yield\n    assert shop.cost(50) == 40\ndef test_it(paid): pass',
    'doctest': 'ns = [49]\ndef example():\n    """\n    >>> ns = ns + [1]\n    >>> shop.cost(sum(ns))\n    40\n    """',
    'thread': 'def test_it(): assert asyncio.run(asyncio.to_thread(shop.cost, 50)) == 40',
    'raises': 'def test_it():\n    with pytest.raises(ValueError): shop.cost(50)'}


@pytest.mark.parametrize('kind', KINDS)
def test_each_kind_of_failure_gets_its_values(project, kind):
    project.write(test_shop=f'import asyncio, pytest, shop, unittest\n{KINDS[kind]}')
    plain, traced = project.run('--doctest-modules'), project.run('--doctest-modules', '--tracetools')
    assert traced.counts == plain.counts and '(n=50) → 0' in ''.join(traced.sections), traced.stdout


def test_expected_failures_get_no_section(project):
    project.write(test_shop="import pytest, runs\n@pytest.mark.xfail\ndef test_it(): assert not runs.count('n')")
    done = project.run('--tracetools')
    assert (done.counts, done.sections, project.read('n')) == ('1 xfailed', [], 'x')


def test_with_xdist(project):
    needs('xdist')
    done = project.run('--tracetools', '-n2', plugins=['xdist.plugin'])
    assert done.counts == '1 failed, 1 passed' and len(done.sections) == 1
    assert 'n=50' in done.sections[0] and all('with 1 passing test' in said for said in (done.sections[0], project.section('--lf')))


@pytest.mark.parametrize('core', ['ctrace', 'sysmon'])
def test_with_pytest_cov(project, core, monkeypatch):
    needs('pytest_cov')
    monkeypatch.setenv('COVERAGE_CORE', core)
    project.write(test_shop="import runs, shop\ndef test_it():\n    if runs.count('n') > 1: shop.cost(60)\n    assert shop.cost(50) == 40")
    assert 'n=50' in project.section('--cov=shop', '--cov-report=json', plugins=['pytest_cov.plugin'])
    assert json.loads(project.read('coverage.json'))['files']['shop.py']['missing_lines'] == [4]


def test_with_pytest_asyncio(project):
    needs('pytest_asyncio')
    project.write(test_shop='''
        import asyncio, pytest, shop
        @pytest.fixture
        async def n(): yield await asyncio.sleep(0, 50)
        async def test_it(n): assert shop.cost(await asyncio.sleep(0.01, n)) == 40
        async def test_later(n): assert await asyncio.sleep(0.01, n) == 50''')
    done = project.run('--tracetools', '--asyncio-mode=auto', plugins=['pytest_asyncio.plugin'])
    assert done.counts == '1 failed, 1 passed' and 'n=50' in done.sections[0]


def test_credentials_stay_out(project):
    project.write(shop="def login(password):\n    api_key = 'abcd-efgh-1234'\n    return f'{password}:{api_key}'",
                  test_shop="import os, shop\ndef test_it(): assert shop.login('correct' + 'horse'.upper()) == 'correct:'")
    for args in [], ['--tracetools-failures=0']:
        section = project.section(*args)
        assert 'login' in section and 'HORSE' not in section and 'efgh' not in section


@pytest.mark.parametrize('args, fact, absent', [
    (['--tracetools-target=shop.rate', '--tracetools-watch=n * 7'], 'n * 7: 350', 'items'),
    (['--tracetools-target=rate', '--tracetools-when=r == 0'], "when='r == 0'", 'items'),
    (['--tracetools-view=calls'], 'label(n=50)', 'Suspect'),
    (['--tracetools-view=why'], 'r = 0', 'items'),
    (['--tracetools-target=shop.rtae'], 'rtae', 'n=50')])
def test_options_choose_what_is_shown(project, args, fact, absent):
    section = project.section(*args)
    assert fact in section and absent not in section


@pytest.mark.parametrize('size', [500, 1000, 4000])
def test_a_section_keeps_to_its_size(project, size):
    body = ''.join(f"    text{i} = text + '{i}' * 90\n" for i in range(30))
    project.write(shop=''.join(f'def step{n}(text):\n{body}    return text29\n' for n in range(9)),
                  test_shop="import shop\ndef test_it(): assert [getattr(shop, f'step{n}')('a') for n in range(9)] == []")
    section = project.section(f'--tracetools-max-chars={size}')
    assert size / 2 < len(section) <= size and 'tracetools show' in section and 'eft out' in section


@pytest.mark.parametrize('option, said', [('when=n >', 'is not an expression'), ('max-chars=5', 'at least 500'), ('timeout=nan', 'finite')])
def test_a_bad_option_is_refused_before_any_test(project, option, said):
    done = project.run(f'--tracetools-{option}')
    assert done.returncode == 4 and said in done.stderr and 'test_shop' not in done.stdout


def test_a_test_that_mocks_files_and_processes_is_explained(project):
    project.write(test_shop="""
        import builtins, shop, subprocess
        def test_it(monkeypatch):
            monkeypatch.setattr(subprocess, 'run', None)
            monkeypatch.chdir('/')
            assert shop.cost(50) == 40""")
    assert '(n=50) → 0' in project.section()


@pytest.mark.parametrize('others, fact', [('', '(n=50) → 0'), (MANY, 'For values')])
def test_the_section_comes_with_the_report_and_calls_no_mock(project, others, fact):
    project.write(test_many=others, conftest="""
        def pytest_runtest_logreport(report):
            if report.failed: print('early:', repr(dict(report.sections)['tracetools']))
        """, test_shop="""
        import pytest, shop
        from unittest import mock
        @pytest.fixture
        def started():
            with mock.patch('subprocess.Popen') as popen, mock.patch('pathlib.Path.write_bytes') as write: yield
            assert not popen.called and not write.called
        def test_it(started): assert shop.cost(50) == 40""")
    done = project.run('--tracetools')
    assert fact in re.search('early: .*', done.stdout)[0] and 'error' not in done.counts


def test_a_test_on_a_fake_file_system_is_explained(project):
    needs('pyfakefs')
    project.write(test_many=MANY, test_shop='import shop\ndef test_it(fs): assert shop.cost(50) == 40')
    first, second = (project.section(plugins=['pyfakefs.pytest_plugin']) for _ in 'ab')
    assert 'if n > 50:' in first and '(n=50) → 0' in second and (project.folder/re.search(r'show (\S+)', second)[1]).exists()


def test_a_fault_in_explaining_does_not_end_the_run(project):
    project.write(conftest='import subprocess\nsubprocess.run = None')
    done = project.run('--tracetools')
    assert done.counts == '1 failed, 1 passed' and 'tracetools could not explain a failure: TypeError' in done.stdout


def test_the_section_says_how_to_ask_the_kept_recording(project, python):
    command = re.search(r'tracetools show \S+', project.section())[0].split()
    assert 'rate(n=50) → 0' in python('-m', *command, '--view', 'calls').stdout
    project.run('--tracetools', '-k', 'sixty')
    assert not (project.folder/command[2]).exists()


def test_tracetool_takes_a_test_id_and_sees_edits(project, monkeypatch):
    from tracetools import tracetool
    monkeypatch.chdir(project.folder)
    monkeypatch.setenv('PYTEST_DISABLE_PLUGIN_AUTOLOAD', '1')
    monkeypatch.setenv('PYTEST_PLUGINS', 'tracetools.fronts.pytest_plugin')
    monkeypatch.setenv('PYTHONDONTWRITEBYTECODE', '1')
    failing = tracetool('test_shop.py::test_fifty', target_func='rate', watch=['n + 1'])
    assert 'AssertionError' in str(failing.exc) and failing[0][1]['r = 0'][1]['n + 1'] == ('int', '51')
    project.write(shop=SHOP.replace('n > 50', 'n >= 50'))
    passing = tracetool('test_shop.py::test_fifty', target_func='rate')
    assert passing.exc is None and passing[0][1]['r = 10'][0] == 1 and 'shop' not in sys.modules
    project.write(shop='def label(n):\n    while True: n += 1')
    assert tracetool('test_shop.py::test_fifty', timeout=1).timed_out
    with pytest.raises(ValueError, match='not found'): tracetool('test_shop.py::test_forty')


def test_both_statements_of_one_line_are_shown(project):
    project.write(shop=SHOP.replace('if n > 50:\n        r = 10', 'if n > 49: r = n // 10'))
    section = project.section('-k', 'fifty')
    assert 'if n > 49: r = n // 10  # true; n: 50; r: 5' in section


def test_work_in_another_process_is_said_to_be_missing(project):
    project.write(test_shop="import subprocess, sys\ndef test_it(): assert subprocess.call([sys.executable, '-c', 'import shop'])")
    assert 'Other processes ran' in project.section()
    section = project.section('--tracetools-target=rate')
    assert 'was seen to run' in section and 'Other processes ran' in section and 'not defined' not in section


def test_a_wrong_part_that_a_library_made_leads_to_a_search_that_names_its_test(project):
    project.write(page='import html\ndef title(name):\n    return html.escape(name)\n', test_page='''
        import page
        def test_plain(): assert page.title('Tea') == 'Tea'
        def test_quote(): assert page.title("it's") == "it's"
    ''')
    command = re.search(r'tracetools find .*', project.section('test_page.py'))[0]
    done = subprocess.run([sys.executable, '-m', *shlex.split(command)], cwd=project.folder, capture_output=True, encoding='utf-8',
                          env=os.environ | {'PYTEST_DISABLE_PLUGIN_AUTOLOAD': '1'})
    answer = done.stdout.partition('-m pytest raised')[2]
    assert 'first appears here' in answer and ', in test_page.py::test_quote\nin escape (html/__init__.py' in answer
    assert 'under title (page.py:3)' in answer and 'pytest_pyfunc_call' not in answer and done.returncode == 1
