"Workloads that each lean on one construct of the language, to find those that cost the tracer most. Each takes a scale."
import asyncio
import functools
import random
import threading


def locks(scale):
    lock, total = threading.Lock(), 0
    for i in range(int(500_000 * scale)):
        with lock:
            total += i


def growing_string(scale):
    out = ''
    for i in range(int(700_000 * scale)):
        out += str(i % 10)
        if len(out) > 3000:
            out = ''


def key_function(scale):
    rng = random.Random(0)
    pairs = [(rng.random(), i) for i in range(200)]
    for _ in range(int(5000 * scale)):
        sorted(pairs, key=lambda pair: pair[0])


def closure(scale):
    total = 0
    def add(x):
        nonlocal total
        total += x
    for i in range(int(600_000 * scale)):
        add(i)


async def successor(x):
    y = x + 1
    return y


def awaits(scale):
    async def main():
        for i in range(int(600_000 * scale)): await successor(i)
    asyncio.run(main())


@functools.cache
def common(a, b):
    if not a or not b:
        return 0
    if a[0] == b[0]:
        return 1 + common(a[1:], b[1:])
    return max(common(a[1:], b), common(a, b[1:]))


def memoised(scale):
    rng = random.Random(1)
    for _ in range(int(12 * scale) or 1):
        common.cache_clear()
        common(*(''.join(rng.choices('abcd', k=200)) for _ in range(2)))


def merged(xs):
    if len(xs) < 2:
        return xs
    a, b, out = merged(xs[:len(xs) // 2]), merged(xs[len(xs) // 2:]), []
    i = j = 0
    while i < len(a) and j < len(b):
        if a[i] < b[j]:
            out.append(a[i])
            i += 1
        else:
            out.append(b[j])
            j += 1
    return out + a[i:] + b[j:]


def slices(scale):
    rng = random.Random(0)
    merged([rng.random() for _ in range(int(35_000 * scale))])


def even(x):
    if x % 2:
        raise ValueError(x)
    return x


def raising(scale):
    for i in range(int(500_000 * scale)):
        try: even(i)
        except ValueError: pass


def dot_products(scale):
    rng, size = random.Random(0), int(110 * scale ** (1 / 3))
    a = [[rng.random() for _ in range(size)] for _ in range(size)]
    for i in range(size):
        for j in range(size):
            sum(a[i][k] * a[k][j] for k in range(size))


def in_order(tree):
    if tree is None:
        return
    yield from in_order(tree[0])
    yield tree[1]
    yield from in_order(tree[2])


def yield_from(scale):
    tree = functools.reduce(lambda below, depth: (below, depth, below), range(15), None)
    for _ in range(int(3 * scale) or 1): sum(in_order(tree))


def both(a, b):
    yield a
    yield b


def closed_early(scale):
    for i in range(int(400_000 * scale)): next(both(i, 1))


def comprehensions(scale):
    total = 0
    for i in range(int(20_000 * scale)):
        xs = [x * i for x in range(50) if x % 3]
        total += len({x % 7 for x in xs})


# What runs, and the function that is traced.
IDIOMS = [(locks, locks), (growing_string, growing_string), (key_function, key_function), (closure, closure), (awaits, successor),
          (memoised, common.__wrapped__), (slices, merged), (raising, even), (dot_products, dot_products), (yield_from, in_order),
          (closed_early, both), (comprehensions, comprehensions)]
