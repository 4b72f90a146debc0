"Wide targets: a whole library, and a file of thousands of functions. Each figure is from a new process, so no plan is cached."
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import heading, row

SYMPY = '''
import time
from sympy import Symbol, exp, integrate, sin
from sympy.core.cache import clear_cache
from tracetools import trace_why
x = Symbol('x')
code = 'integrate(2 * x * exp(x) + sin(x)**2, x)'
eval(code)  # for its imports
for job in eval, lambda code: trace_why(code, target_func='sympy', timeout=0):
    clear_cache()
    start = time.perf_counter()
    job(code)
    print(time.perf_counter() - start)
'''

DJANGO = '''
import django
from django.conf import settings
from django.core.management import call_command
from django.template import Context, Template
settings.configure(INSTALLED_APPS=['django.contrib.contenttypes', 'django.contrib.auth'],
                   DATABASES={'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': ':memory:'}},
                   TEMPLATES=[{'BACKEND': 'django.template.backends.django.DjangoTemplates'}])
django.setup()
call_command('migrate', verbosity=0)
from django.contrib.auth.models import User
for i in range(20): User.objects.create(username=f'u{i}')
n = User.objects.filter(username__startswith='u1').count()
page = Template('{% for u in users %}{{ u.username|upper }} {% endfor %}').render(Context({'users': User.objects.order_by('id')[:n]}))
'''


def run(folder, *arguments):
    "The seconds that Python takes, and what it prints."
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, done.stdout


def command(folder, name, source, *options):
    (folder/'script.py').write_text(source)
    plain, _ = run(folder, 'script.py')
    traced, _ = run(folder, '-m', 'tracetools', *options, '--timeout', '0', 'script.py')
    row(name, f'{plain:.2f} s', f'{traced:.1f} s')


def many_functions(n):
    functions = ''.join(f'def f{i}(x):\n    y = x + {i}\n    return y\n' for i in range(n))
    return functions + 'x = 0\n' + ''.join(f'x = f{i}(x)\n' for i in range(n))


if __name__ == '__main__':
    heading('Wide targets', 'Case', 'Untraced', 'Traced')
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plain, traced = map(float, run(folder, '-c', SYMPY)[1].split())
        row("`trace_why` of an integral, `target_func='sympy'`", f'{plain:.2f} s', f'{traced:.1f} s')
        command(folder, '`why -t django`: migrate, query and render', DJANGO, 'why', '-t', 'django')
        for n in (500, 4000): command(folder, f'`run` on a file of {n:,} functions', many_functions(n), 'run')
