"Random programs that use every kind of statement, with bodies both indented and on one line."

PRELUDE = '''
import contextlib
class Guard:
    def __init__(self, mode): self.mode = mode
    def __enter__(self):
        if self.mode == 3: raise KeyError('enter')
        return (1, 2) if self.mode < 4 else ()
    def __exit__(self, *error):
        if self.mode == 2: raise ValueError('exit')
        return self.mode == 1 and error[0] is not GeneratorExit
    async def __aenter__(self): await Pause(); return self.__enter__()
    async def __aexit__(self, *error): await Pause(); return self.__exit__(*error)
def pause():
    try: yield
    except KeyError:
        if roll(2): raise
        if roll(2): yield
class Pause:
    def __await__(self): return pause()
async def ticks(n):
    for i in range(n):
        await Pause()
        if i == 3: raise KeyError(i)
        yield i
state = [0, 0]
def roll(n):
    state[0] = (state[0] * 1103515245 + 12345) % 2**31
    return (state[0] >> 8) % n
def fuel():
    state[1] += 1
    return state[1] < 40
def risky():
    kind = roll(8)
    if kind < 3: raise (ValueError(), KeyError(), ExceptionGroup('g', [ValueError(), KeyError()]))[kind]
    return kind
def drive(rounds):
    results = []
    for seed in range(rounds):
        state[:] = seed, 0
        try:
            value = f(seed % 5, 2)
            for step in range(500 if hasattr(value, 'send') else 0):
                if seed % 3 == 0 or step != seed % 5: results.append(value.send(None))
                elif seed % 3 == 1: results.append(value.throw(KeyError()))
                else:
                    with contextlib.suppress(RuntimeError): value.close()
            results.append(value)
        except (Exception, GeneratorExit, BaseExceptionGroup) as e: results.append((type(e).__name__, getattr(e, 'value', None)))
    return repr(results)
'''


class Writer:
    def __init__(self, random):
        self.random, self.pick = random, random.choice
        self.kind = self.pick(['plain', 'plain', 'generator', 'coroutine'])

    def program(self):
        head = 'async def' if self.kind == 'coroutine' else 'def'
        return PRELUDE + '\n'.join(self.block(f'{head} f(a, é):', 0, set(), at_least=2)) + '\n'

    def value(self):
        return self.pick(['a', 'é', '1', 'roll(4)', 'risky()', 'a + 1', 'len("ü→")', '(a if roll(2) else é)', '(a or é)',
                          'len([x for x in range(roll(4)) if x != a])', 'sum(x * y for x in range(3) if x for y in range(x))',
                          'len({x: [y for y in range(x)] for x in range(roll(4))})', '(lambda q: q + 1)(a)',
                          'any(x > 1 for x in range(roll(5)))', 'len({risky() for a in range(2)})', 'max(a,\n 2)',
                          'len([y for x in range(2) for y in [x]])', 'len([1 for p, q in [(1, 2), (3,)][:roll(3)]])',
                          'all(risky() < 9 for x in range(roll(4))) + any(y for y in (0, a))', 'next((x for x in range(4) if roll(2)), 0)',
                          'sum(max(y for y in range(x + 1)) for x in range(roll(3)))', 'len(list(len([y for y in range(x) if y]) for x in (1, 3)))',
                          'sum(p for p, q in [(1, 2), (3,)][:roll(3)] if 1)', 'next(iter(x for x in range(roll(4)) if x != 1), 0)',
                          *(['len([x async for x in ticks(roll(5))])', '(await Pause() or 1)'] * (self.kind == 'coroutine'))])

    def test(self, depth=0):
        if depth < 2 and self.random.random() < .35:
            a, b = self.test(depth + 1), self.test(depth + 1)
            return self.pick([f'{a} and {b}', f'({a} or {b})', f'not {a}', f'({a} if roll(2) else {b})'])
        return self.pick(['roll(2)', 'roll(3)', 'a', 'a < é', '0 < roll(4) < 3', 'a in (1, 2)', 'a is None', 'True', '0',
                          '(roll(2) or None) is not None', '(roll(2) or None) is None', 'a not in [1]', self.value()])

    def simple(self, context):
        options = ['pass', 'pass', '...', f'a = {self.value()}', f'é = {self.value()}', 'a = é', 'é = a', 'a += 1', 'risky()', 'a',
                   f'assert {self.test()}', 'a, é = é, a', 'z: int', 'z: int = 3', '[].append(a)', 'import math']
        if self.random.random() < .4:
            options += ['raise ValueError', *(['raise'] * ('handler' in context))]
            if 'star' not in context: options += ['return', 'return 1', 'return a', f'return {self.value()}']
        if 'loop' in context: options += ['break', 'continue'] * 2
        options += {'generator': ['yield a', 'yield from range(2)', 'yield from pause()', 'yield from f(a, é) if roll(3) == 0 and fuel() else ()'],
                    'plain': ['roll(3) or not fuel() or f(a, é)'], 'coroutine': ['await Pause()']}.get(self.kind, [])
        return self.pick(options)

    def line(self, context): return '; '.join(self.simple(context) for _ in range(self.pick([1, 1, 1, 2, 3])))

    def block(self, header, depth, context, at_least=0, lead=None):
        if not at_least and self.random.random() < .45:
            return [f"{header} {lead + '; ' if lead else ''}{self.line(context)}"]
        body = [lead] if lead else []
        for _ in range(self.random.randint(at_least or 1, 3)): body += self.statement(depth + 1, context)
        return [header, *('    ' + line for line in body)]

    def statement(self, depth, context):
        if depth > 3 or self.random.random() < .3: return [self.line(context)]
        def block(header, extra=(), without=(), **kw): return self.block(header, depth, (context | set(extra)) - set(without), **kw)
        def maybe(header, **kw): return block(header, **kw) if self.random.random() < .35 else []
        asynchronous = self.kind == 'coroutine' and self.random.random() < .5
        match self.pick(['if', 'if', 'for', 'for', 'while', 'try', 'try', 'with', 'match', 'def']):
            case 'if': return block(f'if {self.test()}:') + maybe(f'elif {self.test()}:') + maybe('else:')
            case 'for':
                header = self.pick(['for i in range(roll(4)):', 'for a in (1, 2):', 'for i, j in [(1, 2), ()][:roll(3)]:'])
                return block('async for i in ticks(roll(5)):' if asynchronous else header, ['loop']) + maybe('else:')
            case 'while':
                if self.random.random() < .7: return block(f'while fuel() and {self.test()}:', ['loop']) + maybe('else:')
                return block(self.pick(['while True:', 'while 1:', 'while a < 99:']), ['loop'], lead='assert fuel()')
            case 'try':
                lines, style = block('try:'), self.pick(['except', 'except', 'star', 'finally'])
                if style == 'finally': return lines + block('finally:')
                if style == 'star':
                    for name in self.random.sample(['ValueError', 'KeyError as e'], self.pick([1, 2])):
                        lines += block(f'except* {name}:', ['star'], ['loop'])
                else:
                    lines += maybe('except KeyError as e:', extra=['handler'])
                    lines += block(self.pick(['except ValueError:', 'except Exception as e:', 'except:']), ['handler'])
                return lines + maybe('else:') + maybe('finally:')
            case 'with':
                items = self.pick(['Guard(roll(5))', 'Guard(roll(5)) as (i, j)', 'Guard(roll(3)), Guard(roll(5)) as g'])
                return block(f"{'async ' * asynchronous}with {items}:")
            case 'match':
                patterns = self.random.sample(['0', '1 | 2', '[i, j]', '[1, *j]', 'int(i) if i > 1', 'None', '{"k": i}',
                                               f'_ if {self.test()}'], self.pick([1, 2, 3])) + self.pick([[], ['_'], ['i']])
                cases = [line for pattern in patterns for line in block(f'case {pattern}:')]
                return ['match [a, None, [1, a], {"k": 1}][roll(4)]:', *('    ' + line for line in cases)]
        return self.pick([['def g(n):', '    "Doc."', '    for k in range(n): pass', '    return n', 'g(roll(3))'],
                          ['class C: x = [k for k in range(2)]; pass'], ['def h(): pass', 'h(); h()'],
                          ['@contextlib.contextmanager', 'def c(): yield', 'with c(): risky()']])
