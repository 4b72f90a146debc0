"Objects read as people know them, without running the program's code or showing its credentials."
import ast
import collections.abc
import dataclasses
import email.headerregistry
import email.policy
import enum
import gzip
import http.cookies
import inspect
import logging
import operator
import os
import random
import time
import typing
import urllib.parse
from unittest import mock

import httpx
import packaging.version
import pydantic
import pytest

from tracetools import load, trace_code, tracetool
from tracetools.recording.files import dumps
from tracetools.values.capture import Capturer
from tracetools.values.changes import change, contrast
from tracetools.values.snapshots import differs, from_data, to_data
from tracetools.values.text import text, untrusted, whole

take = Capturer().take
ran = []


class Loud:
    def __repr__(self): return ran.append('repr') or 'loud'


class Nosy(type):
    def __getattr__(cls, name):
        ran.append(name)
        raise AttributeError(name)


class Model(pydantic.BaseModel):
    a: int = 1


def connect(host: str, /, *ports: int, key=len, retries: list[int] | None = None, **options) -> dict[str, Model]: pass


def with_default(default, name='x', **options):
    return inspect.Signature([inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, **options)])


@pytest.mark.parametrize('value', [
    inspect.signature(connect), inspect.signature(connect).parameters['key'], inspect.signature(connect).bind('a', 1), list[int],
    int | None, collections.abc.Callable[[int], str], typing.Literal['a'], typing.TypeVar('T'), typing.Annotated[int, 'cm'],
    with_default(enum.Enum('Color', 'RED').RED), logging.getLogger('shop.cart'), operator.itemgetter(1), os.stat('.'), str.upper,
    urllib.parse.urlsplit('http://a.test/b'), email.headerregistry.Address('Ann', 'ann', 'a.test'), httpx.URL('http://a.test/b?c=1'),
    httpx.Response(404), httpx.Request('GET', 'http://a.test'), packaging.version.Version('1.2rc1')], ids=lambda value: type(value).__name__)
def test_a_familiar_value_reads_as_its_repr(value):
    assert (text(take(value), 300), untrusted(take(value))) == (repr(value), '')


def test_a_named_tuple_shows_its_public_attributes_alone():
    class Point(collections.namedtuple('Point', 'x y')): pass
    point = Point(1, 2)
    point.unit, point._cache = 'cm', 3
    assert text(take(point), 300) == "Point(x=1, y=2, unit='cm')"
    before = take(point)
    point._cache = 4
    assert contrast(before, take(point), 300)[1] == "Point(x=1, y=2, unit='cm') with ._cache = 4"


def test_values_that_show_what_they_hold():
    assert text(take(ast.parse('a', mode='eval').body)) == "Name(id='a', ctx=Load())"
    assert text(take(http.cookies.SimpleCookie('a=1; Path=/'))) == "SimpleCookie({'a': Morsel(a='1', path='/')})"
    assert text(take(email.policy.default.header_factory('To', 'Ann <a@a.test>'))) == "'Ann <a@a.test>'"
    assert text(take(time.gmtime(0))).startswith('struct_time(tm_year=1970, tm_mon=1')
    with open(__file__, encoding='utf-8') as file: assert text(take(file), 400) == repr(file) and not take(file).complete


def patched_logger():
    logger = logging.Logger('patched')
    logger.getEffectiveLevel = lambda: ran.append('level')
    return logger


@pytest.mark.parametrize('value', [
    with_default(Loud()), with_default([{'k': Loud()}]), with_default(1, annotation=Loud()), with_default(1).bind(x=Loud()), list[Loud()],
    list[Nosy('Odd', (), {})], typing.Annotated[int, Loud()], with_default(enum.Enum('Odd', {'A': Loud()}).A), operator.itemgetter(Loud()),
    logging.Logger(Loud()), patched_logger(), type('Mine', (httpx.URL,), {'__str__': Loud.__repr__})('http://a.test')], ids=range(12))
def test_a_part_that_would_run_code_leaves_the_fields(value):
    ran.clear()
    assert not take(value).label and untrusted(take(value)) and ran == []


def test_a_patched_repr_is_not_called():
    with mock.patch.object(httpx.URL, '__repr__', Loud.__repr__):
        assert 'loud' not in text(Capturer().take(httpx.URL('http://a.test')))


@pytest.mark.parametrize('default', ['x' * 10**7, list(range(10**6)), 10**9000], ids=range(3))
def test_a_huge_part_is_not_formatted(default):
    assert text(take(with_default(default))).startswith('Signature(')


def test_change_is_judged_on_the_value_and_not_on_its_text_or_its_caches():
    logger, version = logging.Logger('a'), packaging.version.Version('1.0')
    before = take(logger), take(version)
    assert logger.isEnabledFor(20) and hash(version) and version > packaging.version.Version('0.9')
    assert not any(map(differs, before, (take(logger), take(version))))
    logger.propagate = False
    assert change(before[0], take(logger), 16) == '.propagate: True → False'
    assert differs(take(httpx.URL('http://u:one@a.test')), take(httpx.URL('http://u:two@a.test')))


def test_the_whole_of_a_response_has_its_body():
    assert "b'hello'" in whole(take(httpx.Response(200, text='hello')), 2000)


@pytest.mark.parametrize('make', [
    lambda secret: with_default(secret, 'api_key', annotation=str | None), lambda secret: with_default([secret], 'password'),
    lambda secret: with_default(secret, 'api_key', annotation=Loud()), lambda secret: with_default(1, 'password').bind(password=secret),
    lambda secret: httpx.URL(f'http://u:{secret}@a.test'), lambda secret: httpx.Request('GET', f'http://u:{secret}@a.test'),
    lambda secret: httpx.URL(f'http://a.test?api_key={secret}'), lambda secret: urllib.parse.urlparse(f'http://u:{secret}@a.test'),
    lambda secret: http.cookies.SimpleCookie(f'access_token={secret}')], ids=range(9))
def test_credentials_stay_masked(make):
    traces = tracetool(lambda value: value, [make('hunter' + 'two')])
    assert 'huntertwo' not in str(traces) + traces.show('value', name='value') + gzip.decompress(dumps(traces.recording)).decode()


def test_a_parameter_named_password_keeps_its_name():
    assert "<Signature (*, password=None)>" in str(tracetool(lambda value: value, [with_default(None, 'password')]))


def test_a_formula_means_what_its_expression_does():
    sympy = pytest.importorskip('sympy')
    x, y = sympy.symbols('x y')
    choose = random.Random(1).choice
    atoms = [x, y, x, y, *map(sympy.S, ('2', '-1', '-3', '1/2', '-1/2', '-2/3', 'pi', 'I'))]
    operations = [operator.add, operator.sub, operator.mul, operator.truediv, lambda a, b: a**choose(atoms), lambda a, b: sympy.exp(a)]
    def expression(depth): return choose(operations)(expression(depth - 1), expression(depth - 1)) if depth else choose(atoms)
    point = {x: 0.37, y: 1.9}
    for made in (expression(3) for _ in range(150)):
        if made.has(sympy.zoo, sympy.nan): continue
        said = text(take(made), 1000)
        assert complex(sympy.sympify(said).subs(point)) == pytest.approx(complex(made.subs(point))), said
        assert all(len(text(take(made), width)) <= width or made.is_Atom for width in (20, 30, 50))


def test_sympy_is_left_as_it_was():
    sympy = pytest.importorskip('sympy')
    class Mine(sympy.Function):
        def _sympystr(self, printer): return ran.append('printed')
    huge = made = Mine(sympy.Symbol('fresh')) + 1
    for _ in range(40): huge = sympy.Tuple(huge, huge)
    ran.clear()
    before = dict(made._assumptions), sympy.Expr.sort_key.cache_info()
    assert text(take(made)) == 'Mine(fresh) + 1' and len(text(take(huge))) <= 80 and len(whole(take(huge), 2000)) <= 2000
    assert ran == [] and before == (dict(made._assumptions), sympy.Expr.sort_key.cache_info())


def test_the_name_to_trust_works_and_survives_saving(tmp_path):
    headers = httpx.Headers({'a': 'b'})
    saved = from_data(to_data(map(take, [headers, [1, headers], {'k': headers}])))
    assert list(map(untrusted, saved)) == ['httpx.Headers'] * 3
    trusted = Capturer(['httpx.Headers']).take(headers)
    assert (text(trusted), untrusted(trusted)) == (repr(headers), '')
    tracetool(lambda value: value, [headers]).save(tmp_path/'a.trace')
    assert untrusted(load(tmp_path/'a.trace').recording.result[0]) == 'httpx.Headers'


def test_no_name_to_trust_where_it_would_not_help():
    attrs = pytest.importorskip('attrs')
    classes = dataclasses.make_dataclass('A', ['a']), attrs.make_class('A', ['a']), collections.namedtuple('A', 'a'), ValueError
    values = [1, 'a', [], Model(), type('Plain', (), {})(), iter('a'), slice(1), *(cls(1) for cls in classes)]
    assert [value for value in values if untrusted(take(value))] == []
    assert untrusted(take(dataclasses.make_dataclass('A', ['a'], namespace={'__repr__': Loud.__repr__})(1))).endswith('.A')


def test_a_signature_in_a_report():
    assert 'found: <Signature (obj, /)>' in trace_code('import inspect\nfound = inspect.signature(len)')
