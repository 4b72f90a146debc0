"""What `tracetools why` costs: against `chronotrace record`, and on five million steps.

Each figure is the CPU time of a command, less that of the same command on a program that does nothing.
"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from timing import heading, ms, row

PROGRAMS = {
    'sieve (loops)': '''
def primes(n):
    flags, found = [True] * n, 0
    for i in range(2, n):
        if flags[i]:
            found += 1
            for j in range(i * i, n, i):
                flags[j] = False
    return found
result = primes(20_000)''',
    'collatz (loops)': '''
def longest(limit):
    best = 0
    for start in range(1, limit):
        n, length = start, 1
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            length += 1
        if length > best:
            best = length
    return best
result = longest(600)''',
    'partitions (recursion)': '''
def partitions(n, largest):
    if n == 0:
        return 1
    if n < 0 or largest == 0:
        return 0
    return partitions(n - largest, largest) + partitions(n, largest - 1)
result = partitions(26, 26)''',
    'merge sort (recursion)': '''
def sort(xs):
    if len(xs) < 2:
        return xs
    left, right = sort(xs[:len(xs) // 2]), sort(xs[len(xs) // 2:])
    out, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            out.append(left[i])
            i += 1
        else:
            out.append(right[j])
            j += 1
    return out + left[i:] + right[j:]
result = sort([n * 7919 % 1009 for n in range(1500)])''',
    'bank (objects)': '''
class Account:
    def __init__(self, number):
        self.number = number
        self.balance = 100
    def withdraw(self, amount):
        if amount > self.balance:
            return 0
        self.balance -= amount
        return amount
    def deposit(self, amount):
        self.balance += amount
def simulate(n):
    accounts = [Account(number) for number in range(50)]
    for day in range(n):
        payer, payee = accounts[day * 7 % 50], accounts[day * day % 50]
        payee.deposit(payer.withdraw(day % 30))
    return max(account.balance for account in accounts)
result = simulate(10_000)''',
    'search tree (objects)': '''
class Node:
    def __init__(self, key):
        self.key = key
        self.left = self.right = None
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
def height(node):
    return 0 if node is None else 1 + max(height(node.left), height(node.right))
def build(n):
    root = Node(500)
    for i in range(n):
        insert(root, i * 7919 % 2003)
    return height(root)
result = build(1500)''',
}
LONG = '''
def count(n):
    total = 0
    for i in range(n):
        total += i % 7
    return total
result = count(2_500_000)'''
BIN = Path(sys.executable).parent
TOOLS = {'why': [sys.executable, '-m', 'tracetools', 'why', '--name', 'result'], 'chronotrace': [str(BIN/'chronotrace'), 'record']}


def run(command, source, folder):
    "The CPU seconds, peak megabytes and output of a command."
    (folder/'program.py').write_text(source)
    with subprocess.Popen([*command, 'program.py'], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0 and 'timed out' not in output, output
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def seconds(command, source, folder, rounds=3): return min(run(command, source, folder)[0] for _ in range(rounds))


def main(folder):
    start_up = {tool: seconds(command, 'result = 0', folder) for tool, command in TOOLS.items()}
    heading('`tracetools why` and `chronotrace record`', 'Program', 'why', 'chronotrace', 'Ratio')
    ratios = []
    for name, source in PROGRAMS.items():
        ours = seconds(TOOLS['why'], source, folder) - start_up['why']
        theirs = seconds(TOOLS['chronotrace'], source, folder, rounds=2) - start_up['chronotrace']
        ratios.append(ours / theirs)
        row(name, ms(ours), ms(theirs), f'{ratios[-1]:.3f}')
    row('geometric mean', '', '', f'{geometric_mean(ratios):.3f}')
    time, memory, output = run(TOOLS['why'], LONG, folder)
    assert 'total += i % 7' in output, output
    print(f'\nFive million steps: {time:.1f} s and {memory:.0f} MB, start-up included.')


if __name__ == '__main__':
    with tempfile.TemporaryDirectory() as temporary: main(Path(temporary))
