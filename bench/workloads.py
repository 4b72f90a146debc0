"Workloads for the benchmarks. Each takes a scale, and at scale 1 runs about two million statements."
import asyncio
import heapq
import random
from collections import defaultdict
from dataclasses import dataclass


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


def dijkstra(scale):
    size = int(290 * scale ** .5)
    best, heap = {(0, 0): 0}, [(0, (0, 0))]
    while heap:
        cost, (x, y) = heapq.heappop(heap)
        if cost > best[x, y]:
            continue
        for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            node = x + dx, y + dy
            if 0 <= node[0] < size and 0 <= node[1] < size:
                new = cost + (node[0] * 7 + node[1] * 13) % 9 + 1
                if new < best.get(node, 1e9):
                    best[node] = new
                    heapq.heappush(heap, (new, node))
    return len(best)


def place_queens(n, row, columns):
    if row == n:
        return 1
    found = 0
    for column in range(n):
        if all(c != column and abs(c - column) != row - r for r, c in enumerate(columns)):
            columns.append(column)
            found += place_queens(n, row + 1, columns)
            columns.pop()
    return found


def queens(scale): return [place_queens(8, 0, []) for _ in range(int(22 * scale) or 1)]


def word_counts(scale):
    lines = [f'The quick brown fox {n % 500} jumps over the lazy dog, {n % 37} times.' for n in range(int(40_000 * scale))]
    counts = defaultdict(int)
    for line in lines:
        for word in line.split():
            word = word.strip('.,').lower()
            if len(word) > 2:
                counts[word] += 1
    return len(counts)


class Machine:
    def __init__(self): self.stack, self.pc, self.names = [], 0, {'i': 0}

    def run(self, program):
        while self.pc < len(program):
            op = program[self.pc]
            self.pc += 1
            match op:
                case ('push', value): self.stack.append(value)
                case ('load', name): self.stack.append(self.names[name])
                case ('store', name): self.names[name] = self.stack.pop()
                case ('add',): self.stack.append(self.stack.pop() + self.stack.pop())
                case ('below', target):
                    if self.stack.pop() > self.stack.pop(): self.pc = target


def interpreter(scale):
    Machine().run([('load', 'i'), ('push', 1), ('add',), ('store', 'i'), ('load', 'i'), ('push', int(40_000 * scale)), ('below', 0)])


@dataclass
class Node:
    key: float
    left: 'Node | None' = None
    right: 'Node | None' = None


def insert(root, key):
    node = root
    while True:
        if key < node.key:
            if node.left is None:
                node.left = Node(key)
                return
            node = node.left
        else:
            if node.right is None:
                node.right = Node(key)
                return
            node = node.right


def search_tree(scale):
    rng, root = random.Random(0), Node(.5)
    for _ in range(int(30_000 * scale)): insert(root, rng.random())


def records(scale):
    rows = [{'id': n, 'city': 'abcde'[n % 5], 'price': n % 97 * 1.5, 'tags': ['x', 'y']} for n in range(1000)]
    totals = {}
    for _ in range(int(520 * scale)):
        for row in rows:
            if row['price'] > 10:
                city = row['city']
                totals[city] = totals.get(city, 0) + row['price']
    return totals


def insertion_sort(scale):
    rng = random.Random(0)
    xs = [rng.random() for _ in range(int(1630 * scale ** .5))]
    for i in range(1, len(xs)):
        j = i
        while j and xs[j-1] > xs[j]:
            xs[j-1], xs[j] = xs[j], xs[j-1]
            j -= 1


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
        (tokenize, tokenize), (generators, running_means), (coroutines, count_up), (objects, objects), (exceptions, exceptions),
        (dijkstra, dijkstra), (queens, place_queens), (word_counts, word_counts), (interpreter, Machine.run), (search_tree, insert),
        (records, records), (insertion_sort, insertion_sort)]
