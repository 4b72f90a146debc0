"Workloads from the standard library. Each takes a scale, and at scale 1 runs about two million statements on 3.12."
import configparser
import difflib
import fractions
import heapq
import pprint
import random
import shlex
import textwrap
from tomllib import _parser as toml

WORDS = 'the quick brown fox, "having jumped", sleeps by a well-known river'


def sequence_matcher(scale):
    rng = random.Random(0)
    a, b = ([rng.randrange(30) for _ in range(int(1700 * scale ** .5))] for _ in 'ab')
    return difflib.SequenceMatcher(None, a, b, autojunk=False).ratio()


def wrap(scale): return textwrap.wrap(f'{WORDS} ' * int(14_000 * scale), 40)
def shell_split(scale): return shlex.split(f'{WORDS} ' * int(2_800 * scale))
def merge(scale): return sum(heapq.merge(*(range(n, int(400_000 * scale), 9) for n in range(9))))
def add_fractions(scale): return [fractions.Fraction(n % 7, 12) + fractions.Fraction(1, n % 5 + 1) for n in range(int(250_000 * scale))]
def safe_repr(scale): return pprint.saferepr([{'id': n, 'tags': ['a', 'b'], 'at': (n, 1.5)} for n in range(int(15_000 * scale))])
def toml_values(scale): return toml.loads(''.join(f'k{n} = [1, 2.5, "a", true]\n' for n in range(int(30_000 * scale))))


def ini(scale):
    configparser.ConfigParser().read_string(''.join(f'[s{n}]\na = 1\nb = two\n# note\n' for n in range(int(19_000 * scale))))


# What runs, and the function that is traced.
LIBRARY = [(sequence_matcher, difflib.SequenceMatcher.find_longest_match), (wrap, textwrap.TextWrapper._wrap_chunks),
           (shell_split, shlex.shlex.read_token), (merge, heapq.merge), (add_fractions, fractions.Fraction._add),
           (safe_repr, pprint.PrettyPrinter._safe_repr), (toml_values, toml.parse_value),
           (ini, getattr(configparser.RawConfigParser, '_read_inner', configparser.RawConfigParser._read))]
