"An exception is recorded with its message, also when it is caught."
import gc
import gzip
import weakref

import pytest

from tracetools import load, tracetool
from tracetools.recording.files import dumps
from tracetools.values.objects import ABSENT
from tracetools.values.snapshots import Value
from tracetools.values.text import text

NOT_A_NUMBER = '''ValueError("invalid literal for int() with base 10: 'x'")'''


def errors(traces):
    found = {s.text: {name: text(error, 200) for name, error in s.errors.items()} for s in traces.recording.statements}
    return {source: raised for source, raised in found.items() if raised}


def exits(traces):
    ends = traces.recording.bodies[0].exits
    return [(kind, text(value, 200)) for kind, value in zip(ends.kinds, ends.values)]


def total(words):
    found = 0
    for word in words:
        try: found += int(word)
        except (ValueError, TypeError): pass
    return found


def parse(word): return int(word)


def parse_all(words, parse=parse):
    for word in words:
        try: parse(word)
        except Exception: pass


def test_the_first_of_each_type_is_kept_under_the_name_in_ways():
    traces = tracetool(total, [['1', 'x', 'y', None]])
    (source, raised), = errors(traces).items()
    assert source == 'found += int(word)' and raised['ValueError'] == NOT_A_NUMBER and 'NoneType' in raised['TypeError']
    assert traces.recording.statements[3].ways == {'raised ValueError': 2, 'raised TypeError': 1}


@pytest.mark.parametrize('when', [None, 'found == 1', 'found < 0'])
def test_one_that_comes_late_is_kept(when):
    traces = tracetool(total, [['1'] * 150_000 + ['x', 'y']], when=when, timeout=0)
    assert errors(traces) == {'found += int(word)': {'ValueError': NOT_A_NUMBER}}


@pytest.mark.parametrize('when', [None, 'word'])
def test_a_call_that_raises_exits_with_its_exception(when):
    traces = tracetool(parse_all, [['1', 'x', '2']], target_func=parse, when=when)
    assert exits(traces) == [('return', '1'), ('ValueError', NOT_A_NUMBER), ('return', '2')]
    assert traces.recording.bodies[0].exits.results == [1, ABSENT, 2]


def test_many_exceptions_are_copied_within_the_budget_and_alike_each_time():
    def copied():
        traces = tracetool(parse_all, [[f'x{n}' for n in range(100_000)]], target_func=parse, timeout=0)
        return [text(value) for value in traces.recording.bodies[0].exits.values if type(value) is Value]
    first = copied()
    assert 10_000 < len(first) < 30_000 and first == copied()


def test_closing_a_generator_and_a_timeout_are_no_errors():
    def spin():
        def count(): yield 1
        next(count())
        while True: pass
    traces = tracetool(spin, timeout=0.3)
    assert traces.timed_out and errors(traces) == {} and traces.recording.bodies[0].exits.values == [ABSENT]


def test_no_code_of_the_exception_runs_and_it_is_not_kept_alive():
    ran, made = [], []
    class Refused(Exception):
        def __init__(self, why): made.append(weakref.ref(self))
        def __str__(self): return ran.append('str') or ''
        def __repr__(self): return ran.append('repr') or ''
    def refuse(word): raise Refused(word)
    def main():
        parse_all(['no'], refuse)
        return made[0]() is None
    gc.disable()
    try: traces = tracetool(main, target_func=refuse)
    finally: gc.enable()
    assert traces.result is True and ran == [] and exits(traces) == [('Refused', "Refused('no')")]


def test_a_full_stack_has_its_message():
    def down(n): return down(n + 1)
    assert 'maximum recursion depth' in errors(tracetool(down, [0]))['return down(n + 1)']['RecursionError']


@pytest.mark.parametrize('message', ["f'refused {password}'", "'refused ' + password.upper()", 'password[::-1]'])
def test_credentials_in_a_message_are_masked(module, message):
    sample = module(f'def login(password):\n    raise ValueError({message})')
    secrets = ['correct-horse-17', 'battery-staple-42']
    traces = tracetool(lambda: parse_all(secrets, sample.login), target_func=sample.login)
    saved = gzip.decompress(dumps(traces.recording)).decode().lower()
    assert [secret for secret in secrets if secret in saved or secret[::-1] in saved] == []
    assert all('<masked>' in said for _, said in exits(traces)) and '<masked>' in str(errors(traces))


def test_what_a_function_with_a_secret_name_raises_is_no_credential():
    def get_password(user): return {'annabel': 'correct-horse-17'}[user]
    traces = tracetool(parse_all, [['annabel', 'roberta'], get_password], target_func=get_password)
    assert exits(traces) == [('return', "'<masked>'"), ('KeyError', "KeyError('roberta')")]


def test_exceptions_survive_a_file(tmp_path):
    traces = tracetool(parse_all, [['x']], target_func=parse)
    traces.save(tmp_path/'run.trace')
    saved = load(tmp_path/'run.trace')
    assert errors(saved) == {'return int(word)': {'ValueError': NOT_A_NUMBER}} and exits(saved) == exits(traces)
