"Credentials stay out of every form of a trace, and other values stay in."
import base64
import collections
import gzip
import json
import pickle
import random
import re
import secrets
import textwrap

import pandas as pd
import pytest
from compare import load, snapshots

from tracetools import fmt_trace, trace_code, trace_diff, trace_execution, trace_why, tracetool
from tracetools.recording.files import dumps
from tracetools.values.credentials import is_credential


def test_labelled_credentials_in_pandas():
    assert snapshots(pd.Series({'api_key': 'abcdef'}), 1)[1].count('<masked>') == 1


SECRET = 'tr0ub4dor&3-horse'


class Client:
    def __init__(self, key): self.api_key = key
    def __repr__(self): return f'<Client {self.api_key}>'


def login(user, given):
    early = [given]
    password = given
    url = 'x' * 40 + password + 'y' * 200
    headers, client = {'Authorization': f'Bearer {password}'}, Client(password)
    for _, value in headers.items(): print(value.encode())
    token = 'NUMBER'
    raise ValueError(f'{user} failed with {password}', early, url, client, token)


def test_credentials_stay_out_of_every_form(capsys):
    given = SECRET  # noqa: F841
    traces = tracetool(login, ['ann', SECRET], watch='given * 2')
    traces.exc = None  # the real exception is the program's own
    forms = [str(traces), fmt_trace(traces), json.dumps(traces), str(pickle.dumps(traces)), trace_code('login("ann", given)'),
             trace_why('login("ann", given)'), trace_diff('login("ann", given)', 'login("bob", given)'),
             str(tracetool(login, ['ann', SECRET], when='"url" in dir() or url'))]
    assert [form for form in forms if 'tr0ub' in form or 'horse' in form] == []
    assert 'NUMBER' in forms[0] and SECRET in capsys.readouterr().out


def test_credential_in_the_cut_part_of_a_later_value():
    def records():
        for n in range(6): yield {f'field{i}': n for i in range(15)} | ({'password': SECRET[::-1]} if n == 5 else {}) | dict.fromkeys('uvwxyz', 0)
    def f():
        for record in records():
            for value in record.values(): print(end='', flush=bool(value))
    assert SECRET[::-1] not in str(tracetool(f))


@pytest.mark.parametrize('kind', [list, tuple, collections.deque, lambda secrets: dict(enumerate(secrets))])
def test_both_ends_of_a_long_secret_container(kind):
    def f():
        passwords = kind([f'hidden-{n}-x' for n in range(5000)])
        alias = passwords
        return len(alias)
    assert not re.search(r'hidden-\d', json.dumps(tracetool(f)))


@pytest.mark.parametrize('size, place', [(900, 450), (900, 800), (5000, 20)])
@pytest.mark.parametrize('kind', [list, collections.deque])
def test_credential_in_the_middle_of_many_records(kind, size, place):
    def f(users):
        found = [*users[place + 0 * size].values()][1]
        return len(found)
    users = kind({'name': 'ann', 'password': f'hidden-{n}-x'} for n in range(size))
    assert not re.search(r'hidden-\d', json.dumps(tracetool(f, [users])))


def test_credentials_in_source_environment_and_shapes(monkeypatch):
    monkeypatch.setenv('SERVICE_TOKEN', 'from-the-environment')
    code = (f'import os\ndef connect(**options): return options\nfound = os.environ.get("SERVICE_TOKEN", "")\nkey = "ghp_{"a1" * 18}"\n'
            'if not key: passwd = "never-assigned"\ndsn = "mysql://root:in-a-url@db"\nconnect(password="in-a-call")')
    events = json.dumps(trace_execution(code)['events'])
    for form in (trace_code(code), trace_why(code, name='found'), events):
        assert not re.search('from-the-env|a1a1|never-assigned|in-a-url|in-a-call', form)
    assert '<masked>' in events


def test_thousands_of_credentials_in_a_child_process():
    code = ('def main():\n users = [{"password": f"{n}-hidden-{n}"} for n in range(900)] + [{"api_key": f"{n}-key-{n}"} for n in range(99)]\n'
            ' more = {f"password{n}": f"{n}-more-{n}" for n in range(900)}\n'
            ' for n in range(0, 900, 7): found = [*more.values()][n]\ndef get_password(): return "returned" + "-to-nobody"\nmain(); get_password()')
    assert not re.search(r'\d-(hidden|more)|returned-to', json.dumps(trace_execution(code)['events']))


@pytest.mark.parametrize('kind, masked', [(tuple, True), (list, False), (collections.deque, False)])
def test_two_names_are_not_taken_for_a_header_and_its_value(kind, masked):
    assert ('email' not in snapshots(kind(['password', 'email']), 1)[1]) == masked


@pytest.mark.parametrize('body', [
    "headers = {b'authorization': make().encode()}", "headers = [(b'cookie', make().encode())]", "headers = [['X-Api-Key', make()]]",
    "password = bytearray(make().encode())", "sorted([make()], key=lambda password: 0)", "any(secret < '' for secret in [make()])",
    "list(map(lambda user: user['password'], users()))", "argv = ['mysql', '-h', 'db', '--password', make(), 'shop']", "pw = make()",
    "argv = [*'abcdefghijkl', '--api-key', make(), *'abcdefghijkl']", "command = f'mysql --password {make()} shop'",
    "import numpy; rows = numpy.array([('ann', make())], [('user', 'U9'), ('password', 'U20')])",
    "text = f'[db]\\npassword = {make()}\\n'", "text = f'password: {make()}  # live'", "text = f'<password>{make()}</password>'",
    "text = f'STRIPE_KEY={make()}'", "url = f'https://h/?token={make()}'", "token = make()", "reply = dict(token=make())", "env = dict(SMTP_PASS=make())",
    "dbpassword = make()", "import types; secrets = types.SimpleNamespace(stripe=make())", "headers = dict(Authorization='Token ' + make())",
    "import pandas; rows = pandas.DataFrame(users())"])
def test_other_places_that_name_a_credential(body):
    space = load(f"def make(): return '55kL7wPx18qZ'[::-1]\ndef users(): yield dict(password=make())\ndef f():\n    {body}\n    return make()")
    traces = tracetool(space['f'])
    assert '<masked>' in str(traces) and 'Pw7L' not in str(traces) + json.dumps(traces)


TAKEN = '''def make(): return '55kL7wPx18qZ'[::-1]
def reply(): return dict(access_token=make())
class Client:
    def __getattr__(self, name): return make()
    def get(self, *_): return make()
    getpass = get
def f():
    {}
    return found
'''


@pytest.mark.parametrize('body', ["found = reply()['access_token']", "found = reply().get('access_token')", 'found = Client().api_key',
                                  'return Client().password', "found = getattr(Client(), 'password')", 'found = Client().password.strip()',
                                  "found = None or Client().password", "found = Client().get('db', 'password')", 'found = Client().getpass()',
                                  r"found = f'Host: a\r\nAuthorization: Token {make()}\r\n'"])
def test_what_is_taken_from_a_secret_name(body):
    source = TAKEN.format(body)
    said = [str(tracetool(load(source)['f'])), trace_why(source + 'f()'), json.dumps(trace_execution(source + 'f()'))]
    assert [('<masked>' in text, 'Pw7L' in text) for text in said] == [(True, False)] * 3


@pytest.mark.parametrize('text', ['password: too short', 'Password: required', 'cookies: 120000', 'password_length: 12chars',
                                  'use --password to set it', ['--password', '--verbose'], ['--no-password', 'db1'], ['--password-stdin', 'db1'],
                                  'Basic JavaScript course', 'http://host:8080/a@b', {'authorization_status': 'APPROVED'}, {'LPAREN_TOKEN': '('},
                                  {'token': 'conv2d_3x3_layer'}, 'http://[::1]:8080/users/@ann', "add('password', 'at least 8 letters')",
                                  {'next_token': 'Zq8vLm3Rt7Wx'}])
def test_prose_about_credentials_is_left_alone(text): assert snapshots(text, 1)[1] == repr(text)


def test_a_series_named_as_a_credential():
    assert 'hunter2' not in snapshots(pd.DataFrame({'password': ['hunter2'] * 9})['password'], 1)[1]
    for series in (pd.Series({'token': 'aB3dE5fG7hJ9kL1m'}), pd.Series(['aB3dE5fG7hJ9kL1m'] * 9, name='token')):
        assert 'aB3d' not in snapshots(series, 1)[1]
    assert "'while'" in snapshots(pd.Series(['while'], name='token'), 1)[1]


def test_a_verdict_on_a_credential_is_shown():
    def check_password(password): return 'too short'
    def f(): verdict = check_password('abc'); return verdict
    assert "verdict: 'too short'" in str(tracetool(f))


@pytest.mark.parametrize('code', ["users = [('ann', make())]\n[len(password) for _, password in users]",
                                  "users = [('ann', make())]\nsum(len(password) for _, password in users)",
                                  "import os\nkey = os.getenv('MY_API_KEY', 'Zq81xPw7Lk55')\nkey", "key = {}.get('api_key', 'Zq81xPw7Lk55')\nkey",
                                  "password = make()\nassert not password, password[:9] + '...' + password[-2:]"])
def test_credentials_in_every_tool(code):
    code = "def make(): return '55kL7wPx18qZ'[::-1]\n" + code
    said = [trace_code(code), trace_why(code), trace_diff(code, code + '\n1'), json.dumps(trace_execution(code)['events'])]
    assert [text for text in said if 'Pw7L' in text] == [] and '<masked>' in said[1]


@pytest.mark.parametrize('password', ['p@ss1234', 'pa/ss1234'])
def test_a_password_with_punctuation_in_a_url(password):
    assert snapshots(f'postgres://ann:{password}@db/shop', 1)[1] == "'postgres://ann:<masked>@db/shop'"


def test_a_header_as_httpx_keeps_it():
    assert 'abc123' not in snapshots([(b'X-Api-Key', b'x-api-key', b'abc123def456')], 1)[1]
    assert snapshots(('password', 'secret', 'cookie'), 1)[1] == "('password', 'secret', 'cookie')"


def test_a_user_and_key_for_basic_authentication():
    def sign_in(key):
        auth = 'ann', key
        return auth
    assert 'Zq8v' not in str(tracetool(sign_in, ['Zq8vLm3Rt7WxKp2n'])) and 'Zq8v' not in snapshots({'auth': ('ann', 'Zq8vLm3Rt7WxKp2n')}, 1)[1]
    assert snapshots({'auth': ('basic', 'required')}, 1)[1] == "{'auth': ('basic', 'required')}"


def every_form(code):
    "What each tool says of a program, with the saved recording."
    traces = tracetool(load('def f():\n' + textwrap.indent(code, '    '))['f'])
    return [str(traces), traces.show('steps'), json.dumps(traces), gzip.decompress(dumps(traces.recording)).decode(), trace_code(code), trace_why(code + '\n1'),
            json.dumps(trace_execution(code)['events'])]


MADE = "import base64, codecs, hashlib, urllib.parse\ndef make(): return '55kL7wPx&18qZ'[::-1]\npassword = make()\n"


@pytest.mark.parametrize('code, leak', [
    ('low = password.lower()', 'zq81'), ('back = password[::-1].swapcase()', '5Kl7'), ('start = password[:6]', 'Zq81'),
    ('parts = password.split("&")', 'xPw7'), ('code = base64.b64encode(f"ann:{password}".encode())', 'YW5uOlpx'),
    ('pair = f"ann:{password}"\nheader = {"X": base64.b64encode(pair.encode()).decode()}', 'YW5uOlpx'),
    ('url = "https://h/" + urllib.parse.quote(password)', 'xPw7'), ('digits = password.encode().hex()', '5a7138'),
    ('turned = codecs.encode(password, "rot13")', 'kCj7'), ('def shout(word): return word.upper()\nloud = shout(password)', 'XPW7'),
    ('def show(word): return len(word)\nn = show(password.upper())', 'XPW7'), ('out = []\nout.append(password.upper())', 'XPW7'),
    ('ok = any(c.isspace() for c in password)', "'[ZqPw]'"), ('given = password\nok = [c for c in given if c.isalpha()]', "'[ZqPw]'"),
    ('for c in password:\n    kind = c.isdigit()', "'[ZqPw]'"), ('for n, c in enumerate(password): pair = n, c.lower()', "'[zqpw]'"),
    ('out = []\nfor c in password: out.append(c)', "'[ZqPw]'"), ('out = ""\nfor c in password: out += c', "'Zq?8?'"),
    ('def is_odd(letter): return letter > "a"\nfor c in password: is_odd(c)', "'[ZqPw]'"), ('letters = sorted(password)', "'[ZqPw]'"),
    ('for byte in password.encode(): odd = byte % 2', r'byte\W+(90|113)\b')])
def test_text_that_is_made_from_a_credential(code, leak):
    assert [n for n, form in enumerate(every_form(MADE + code)) if re.search(leak, str(form))] == []


@pytest.mark.parametrize('code, kept', [
    ('def ask(prompt, api_key): return prompt.title() + ", says the model."\nreply = ask("good day", password)', 'Good Day, says the model.'),
    ('verdict = "".join(["too ", "short"]) if len(password) < 20 else ""', "'too short'"),
    ('order = "a1B2c3D4e5F6g7H8"[::-1]\npair = order, password', '8H7g6F5e4D3c2B1a'),
    ('url = "https://example.com/v1/" + "users?key=" + password', 'https://example.com/v1/users?key=<masked>'),
    ('for letter in "Zq"[::-1]: pass', "'q'")])
def test_text_that_is_only_made_beside_a_credential(code, kept):
    assert kept in trace_code(MADE + code)


def test_a_key_named_for_its_service():
    def ask(openai_key, weather_key, sort_key): return len(openai_key + weather_key + sort_key)
    said = str(tracetool(ask, ['not-shaped-like-one', 'f3a9c1d7e5b2a8c4', 'a1b2c3d4e5f6a7b8']))
    assert 'not-shaped' not in said and 'f3a9' not in said and 'a1b2c3d4e5f6a7b8' in said


def test_every_made_up_token_is_masked():
    def issue(n):
        for _ in range(n): token = secrets.token_urlsafe(16)
        return len(token)
    assert {row['token'] for row in tracetool(issue, [300]).steps() if 'token' in row} == {"'<masked>'"}
    made_up = random.Random(1)
    tokens = [base64.urlsafe_b64encode(made_up.randbytes(16)).decode().rstrip('=') for _ in range(2000)]
    assert sum(not is_credential('token', token) for token in tokens) < 20  # where only the value can tell


def test_a_table_of_keywords_holds_no_credential():
    table = {'PASSWORD': ('Keyword',), 'SELECT': ('Keyword', 'DML')}
    def kind(table): return table['PASSWORD'][0], table['SELECT']
    assert '<masked>' not in str(tracetool(kind, [table]))
    for form in ({'password': 'letmein', 'confirm': 'letmein'}, {'password': ['letmein'], 'confirm': ['letmein']}):
        assert 'letmein' not in snapshots(form, 1)[1]


def test_sqlparse_is_not_blinded():
    keywords = pytest.importorskip('sqlparse.keywords')
    def kinds(tables): return [table[word] for table in tables for word in ('PASSWORD', 'AUTHORIZATION', 'SELECT') if word in table]
    said = str(tracetool(kinds, [[keywords.KEYWORDS, keywords.KEYWORDS_COMMON, keywords.KEYWORDS_PLPGSQL]]))
    assert 'Keyword' in said and '<masked>' not in said


def test_a_weak_password_is_masked_only_under_its_name():
    said = trace_code("def connect(port, password): return {'port': port, 'password': password}\nfound = connect(str(1), password='1')")
    assert "{'port': '1', 'password': '<masked>'}" in said and not re.search(r"password\W+1", said)


def test_a_folder_in_pwd():
    assert snapshots({'pwd': '/home/ann/shop', 'db_pwd': 'hunter2'}, 1)[1] == "{'pwd': '/home/ann/shop', 'db_pwd': '<masked>'}"


def test_a_credential_that_changes_is_not_promised_constant():
    def f(given):
        for password in given: size = len(password)
        return size
    assert tracetool(f, [['hunter2', 'letmein']])[0][1]['size = len(password)'][1]['password'] == [('str', "'<masked>'")] * 2


def test_a_credential_deep_in_a_long_text():
    settings = 'a = 1\n' * 5000 + 'db_password = "hunter2-x"\n' + 'b = 2\n' * 5000
    assert 'hunter2' not in tracetool(lambda text: text, [settings]).show('value', name='text', max_chars=100_000)


def test_a_request_keeps_its_address_and_loses_its_credentials():
    httpx = pytest.importorskip('httpx')
    def fetch(password):
        transport = httpx.MockTransport(lambda request: httpx.Response(200, json={'id': 'msg_' + '01XyZ9aBcD3fGh'}))
        with httpx.Client(transport=transport, auth=('ann', password), cookies={'sid': 'c00kie'[::-1]}) as client:
            return client.get('https://example.com/' + 'v1').json()
    saved = gzip.decompress(dumps(tracetool(fetch, ['Zq81xPw7Lk55'], target_func='httpx').recording)).decode()
    assert not re.search('Pw7L|YW5uOlpx|eik00c', saved) and '"https://example.com/v1"' in saved and '"msg_01XyZ9aBcD3fGh"' in saved


def test_only_what_is_assigned_takes_the_name_of_its_origin():
    said = trace_code("def get_password(): return 'terces'[::-1] + '!'\nform = {'user': 'ann smith'.title()}\nform['p'] = get_password()\nform")
    assert "{'user': 'Ann Smith', 'p': '<masked>'}" in said


def test_each_of_many_passwords_is_followed():
    def shout(users):
        for _, password in users: loud = password.upper()
        return len(loud)
    users = [(n, f'{n * 7919:x}-word-{n}') for n in range(500)]
    assert '-WORD-' not in json.dumps(tracetool(shout, [users]).steps())


def test_a_credential_in_a_growing_string():
    space = load("def write():\n    text = 'x' * 600\n    for n in range(4): text += (' pass' 'word=' + '55kL7wPx18qZ'[::-1] if n == 1 else ' ' + '.' * 600)")
    traces = tracetool(space['write'])
    assert 'Pw7L' not in traces.show('value', name='text') + traces.show('steps') and '<masked>' in traces.show('value', name='text')


PIN = 48151623


@pytest.mark.parametrize('settings', [{'password': PIN}, pd.DataFrame({'password': [PIN]}), f'user: ann\npassword: {PIN}\n'], ids=type)
def test_a_password_of_digits(settings):
    def connect(settings):
        given = 4815 * 10**4 + 1623
        return [given], f'ann:{given}@db'
    traces = tracetool(connect, [settings])
    assert str(PIN) not in str(traces) + gzip.decompress(dumps(traces.recording)).decode() and 'given: <masked>' in str(traces)


def test_a_password_of_digits_in_source():
    code = f'password = {PIN}\ncopy = password + 0'
    assert str(PIN) not in trace_code(code) + json.dumps(trace_execution(code)['events'])


def test_numbers_that_only_tell_of_credentials_are_shown():
    def same(settings): return settings
    settings = {'n_passwords': 12345, 'SESSION_COOKIE_AGE': 1209600, 'secret': 42}
    assert repr(settings) in str(tracetool(same, [settings]))


@pytest.mark.parametrize('query, is_masked', [('key=0f3a9c71d2e4', True), ('q=1&key=AbCdEfGhIjKlMnOpQrStUv', True),
                                              ('X-Amz-Signature=9f86d081884c', True), ('key=name', False), ('monkey=12345678', False)])
def test_a_key_in_a_url(query, is_masked):
    def fetch(url): return url
    assert (query.rpartition('=')[2] not in str(tracetool(fetch, [f'https://maps.example/api?{query}']))) == is_masked


@pytest.mark.parametrize('name', ['Access-Control-Allow-Credentials', 'with_credentials'])
def test_a_switch_is_no_credential(name):
    def allowed(headers): return 'true'
    assert '<masked>' not in str(tracetool(allowed, [{name: 'true'}]))


def test_a_column_called_password_does_not_hide_the_others():
    def quote_all(columns):
        quoted = {'password': '"password"'}
        for column in columns:
            sql = quoted.setdefault(column, f'"{column}"')
            label = sql.upper()
        return label
    text = str(tracetool(quote_all, [['password', 'codename', 'username']]))
    assert '"codename"' in text and '"USERNAME"' in text
