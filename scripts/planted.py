"""Plant faults in a copy of the standard library's `difflib` and `textwrap`, and ask `trace_why` about the failing test.

A fault is a wrong operator, a wrong variable or a missing call. Ten of each are drawn at random, by the seed given. One counts if
a test then fails, and its statement ran at least two calls below that test, in a function that is not in the traceback.
"""
import ast
import difflib
import random
import re
import sys
import tempfile
import textwrap
import traceback
import warnings
from pathlib import Path
from statistics import mean

from tracetools import trace_why, tracetool

TEXT = 'The quick brown-ish fox -- jumps over\tthe extraordinarily lazy dog.  It barks. Twice!'
OLD, NEW = 'one two three four five six seven eight nine'.split(), 'zero one too three four five six seven ate nine'.split()
CALLS = {difflib: [f'list(lib.unified_diff({OLD}, {NEW}, n=1))', f'list(lib.context_diff({OLD}, {NEW}, n=1))', f'list(lib.ndiff({OLD}, {NEW}))',
                   'lib.get_close_matches("appel", ["ape", "apple", "peach", "puppy"])'],
         textwrap: [f'lib.fill({TEXT!r}, 12, subsequent_indent="> ", fix_sentence_endings=True)', f'lib.shorten({TEXT!r}, 30)',
                    f'lib.fill({TEXT!r}, 14, max_lines=3)']}
SWAPS = {' + ': ' - ', ' - ': ' + ', ' < ': ' <= ', ' <= ': ' < ', ' > ': ' >= ', ' >= ': ' > ', ' == ': ' != ', ' != ': ' == ',
         ' and ': ' or ', ' or ': ' and ', ' += ': ' -= ', '+1': '+2', '-1': '-2', ' = 0': ' = 1', 'min(': 'max(', 'max(': 'min('}
EACH = 10


def wrong_operators(statement, line, function):
    return [line.replace(old, new, 1) for old, new in SWAPS.items() if old in line]


def on_first_line(statement, kind):
    return [node for node in ast.walk(statement) if isinstance(node, kind) and node.lineno == node.end_lineno == statement.lineno]


def wrong_variables(statement, line, function):
    "A local is read in place of the one that was first assigned just before it."
    stored = [node for node in ast.walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    names = list(dict.fromkeys(node.id for node in sorted(stored, key=lambda node: node.lineno) if node.lineno < statement.lineno))
    return [line[:node.col_offset] + names[names.index(node.id) - 1] + line[node.end_col_offset:]
            for node in on_first_line(statement, ast.Name) if isinstance(node.ctx, ast.Load) and node.id in names and names[1:]]


def missing_calls(statement, line, function):
    "`x.strip()` or `f(x)` becomes `x`. A call that is a whole statement would leave no line to find."
    for call in on_first_line(statement, ast.Call):
        if isinstance(statement, ast.Expr) and call is statement.value: continue
        kept = call.args[0] if call.args else getattr(call.func, 'value', None)
        if kept: yield line[:call.col_offset] + ast.unparse(kept) + line[call.end_col_offset:]


KINDS = {'operator': wrong_operators, 'variable': wrong_variables, 'call': missing_calls}


def mutants(library, plant):
    source = Path(library.__file__).read_text(encoding='utf-8')
    lines = source.split('\n')
    for function in ast.walk(ast.parse(source)):
        if not isinstance(function, ast.FunctionDef): continue
        for node in ast.walk(function):
            if not isinstance(node, ast.Assign | ast.AugAssign | ast.If | ast.While | ast.Return | ast.For | ast.Expr): continue
            if isinstance(getattr(node, 'value', None), ast.Constant) and isinstance(node, ast.Expr): continue
            for line in plant(node, lines[node.lineno - 1].partition('#')[0], function):
                yield library, node.lineno, '\n'.join([*lines[:node.lineno - 1], line, *lines[node.lineno:]])


def depths(test, space, path, line):
    "The functions and call depths at which `line` runs."
    found = set()
    def watch(frame, event, arg):
        if event == 'line' and (frame.f_code.co_filename, frame.f_lineno) == (path, line):
            found.add((frame.f_code.co_name, sum(f.f_code.co_filename == path for f, _ in traceback.walk_stack(frame))))
        return watch
    sys.settrace(watch)
    try: exec(test, dict(space))
    except Exception: pass
    finally: sys.settrace(None)
    return found


def run(test, space): exec(test, dict(space))


def trial(library, line, source, path):
    "Whether the report shows the fault, whether the whole chain holds it, and the share of statements shown; `None` if the fault does not qualify."
    path.write_text(source, encoding='utf-8')
    space = {'__dialog_name': '', 'lib': (lib := type(sys)('lib')), 'trace_why': trace_why}
    try: exec(compile(source, str(path), 'exec'), vars(lib))
    except Exception: return None  # it fails on import
    for call in CALLS[library]:
        test = f"assert {call} == {eval(call, {'lib': library})!r}"
        if (outcome := tracetool(run, [test, space], timeout=1)).timed_out: return None
        if outcome.exc is None: continue
        in_traceback = {frame.name for frame in traceback.extract_tb(outcome.exc.__traceback__)}
        if not (found := depths(test, space, str(path), line)) or any(name in in_traceback or depth < 2 for name, depth in found): return None
        report = eval(f'trace_why({test!r})', space)
        listed = re.findall(r'(?m)^ *(\d+) (?!of the )', report)
        in_chain = any(link.statement.line == line and link.body.kind != 'module' for link in report.chain.links)
        return str(line) in listed, in_chain, len(listed) / report.chain.n_ran
    return None


def measure(kind, seed, folder):
    candidates, results = [mutant for library in CALLS for mutant in mutants(library, KINDS[kind])], []
    random.Random(seed).shuffle(candidates)
    for n, (library, line, source) in enumerate(candidates):
        if result := trial(library, line, source, Path(folder)/f'{kind}{n}.py'):
            results.append(result)
            print('found ' if result[0] else 'missed', f'{library.__name__}:{line}', source.split('\n')[line - 1].strip())
        if len(results) == EACH: break
    shown, in_chain, shares = zip(*results)
    print(f'{kind}: of {len(results)} faults, {sum(in_chain)} are in the chain and {sum(shown)} in its report, '
          f'which shows {mean(shares):.0%} of the executed statements')


if __name__ == '__main__':
    warnings.simplefilter('ignore', SyntaxWarning)
    with tempfile.TemporaryDirectory() as temporary:
        for name in KINDS: measure(name, int(sys.argv[1]) if len(sys.argv) > 1 else 0, temporary)
