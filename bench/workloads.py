"Workloads for the benchmarks. Each takes a scale, and at scale 1 runs about two million statements."
import asyncio
import random


def loop(scale):
    total = 0
    for i in range(int(700_000 * scale)):
        square = i * i
        total += square % 7
    return total


def collatz(scale):
    longest = 0
    for start in range(1, int(6_000 * scale)):
        n, steps = start, 0
        while n != 1:
            if n % 2: n = 3 * n + 1
            else: n //= 2
            steps += 1
        longest = max(longest, steps)
    return longest


def edit_distance(scale):
    size = int(720 * scale ** .5)
    a, b = ('kitten' * size)[:size], ('sitting' * size)[:size]
    table = [[i + j for j in range(size + 1)] for i in range(size + 1)]
    for i in range(1, size + 1):
        for j in range(1, size + 1):
            cost = a[i-1] != b[j-1]
            best = min(table[i-1][j], table[i][j-1]) + 1
            table[i][j] = min(best, table[i-1][j-1] + cost)
    return table[size][size]


def fib(n):
    if n < 2:
        return n
    return fib(n - 1) + fib(n - 2)


def recursion(scale): return [fib(18) for _ in range(int(120 * scale) or 1)]


def descend(n):
    if n == 0:
        return 0
    below = descend(n - 1)
    return below + 1


def deep_recursion(scale): return [descend(800) for _ in range(int(850 * scale) or 1)]


def tokenize(scale):
    text, tokens, i = 'price_2 = (12.5 + count) * "a b" ; ' * int(12_000 * scale), [], 0
    while i < len(text):
        start, char = i, text[i]
        i += 1
        if char.isspace():
            continue
        if char.isalpha():
            while text[i].isalnum() or text[i] == '_':
                i += 1
        elif char.isdigit():
            while text[i] in '0123456789.':
                i += 1
        elif char == '"':
            i = text.index('"', i) + 1
        tokens.append(text[start:i])
    return len(tokens)


def running_means(n):
    total = 0
    for i in range(1, n):
        total += i
        yield total / i


def generators(scale): return sum(running_means(int(700_000 * scale)))


async def count_up(n):
    total = 0
    for i in range(n):
        total += i
        if i % 100 == 0:
            await asyncio.sleep(0)
    return total


def coroutines(scale):
    async def main(): return await asyncio.gather(*(count_up(int(140_000 * scale)) for _ in range(5)))
    return asyncio.run(main())


class Body:
    def __init__(self, rng): self.x, self.speed, self.bounces = rng.random(), rng.random() / 10, 0


def objects(scale):
    rng = random.Random(0)
    bodies = [Body(rng) for _ in range(100)]
    for _ in range(int(6_500 * scale)):
        for body in bodies:
            body.x += body.speed
            if not 0 <= body.x <= 1:
                body.speed = -body.speed
                body.bounces += 1
    return sum(body.bounces for body in bodies)


def exceptions(scale):
    bad = 0
    for text in ['12', 'x', '7', '3'] * int(150_000 * scale):
        try:
            int(text)
        except ValueError:
            bad += 1
    return bad


def numpy_and_pandas(scale):
    "Few statements, each on large arrays."
    import numpy as np
    import pandas as pd
    frame, total = pd.DataFrame({'a': np.arange(200_000.), 'b': np.arange(200_000) % 7}), 0
    for i in range(int(100 * scale) or 1):
        part = frame[frame['b'] == i % 7]
        values = np.sqrt(part['a'].to_numpy())
        total += values.mean()
    return total


def long_function_source():
    steps = ''.join(f'        if x % {n % 7 + 2}:\n            x += {n}\n        total += x % 3\n' for n in range(667))
    return f'def long_function(scale):\n    x = total = 0\n    for _ in range(int(1100 * scale)):\n{steps}    return total\n'


# What runs, and the function that is traced.
LONG = [(loop, loop), (collatz, collatz), (edit_distance, edit_distance), (recursion, fib), (deep_recursion, descend),
        (tokenize, tokenize), (generators, running_means), (coroutines, count_up), (objects, objects), (exceptions, exceptions)]
