"What tracing costs on data code: one snapshot of a frame, pandas pipelines, and training loops if torch is installed."
import importlib.util
import platform

import numpy as np
import pandas as pd
from timing import best, heading, ms, row

from tracetools import tracetool
from tracetools.values.capture import Capturer
from tracetools.values.text import text

SIZES = 1000, 200_000, 10_000_000
CUSTOMERS = pd.DataFrame({'customer': range(500), 'region': ['north', 'south', 'east', 'west'] * 125})


def orders_of(n):
    rng = np.random.default_rng(0)
    channels = pd.Series(['web', 'shop', 'phone', None]).take(rng.integers(0, 4, n)).array
    return pd.DataFrame({'order': np.arange(n), 'customer': rng.integers(0, 500, n), 'channel': channels,
                         'amount': rng.random(n) * 9000, 'qty': rng.integers(1, 9, n),
                         'placed': pd.date_range('2024', periods=n, freq='s'), 'is_paid': rng.random(n) < 0.8})


def revenue(orders):
    orders = orders.dropna(subset='channel')
    orders['amount'] = orders['amount'] / 100
    orders['total'] = orders['amount'] * orders['qty']
    joined = orders.merge(CUSTOMERS, on='customer')
    paid = joined.query('is_paid').query('total > 5')
    return paid.groupby(['region', 'channel'])['total'].sum()


def many_small(orders, n):
    for _ in range(n): totals = revenue(orders)
    return totals


def train(model, batches):
    import torch
    optimizer = torch.optim.Adam(model.parameters())
    for x, y in batches:
        predicted = model(x)
        loss = (predicted - y).pow(2).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return loss.item()


def compare(name, function, args, target=None):
    "The traced time includes making the report."
    plain, traced = best(lambda: function(*args), lambda: str(tracetool(function, args, target_func=target, timeout=0)))
    row(name, ms(plain), ms(traced), traced / plain)


def training_loops():
    import torch
    torch.set_num_threads(1)
    for width, batch, steps in (16, 8, 7000), (256, 128, 2000):
        model = torch.nn.Sequential(torch.nn.Linear(width, width), torch.nn.ReLU(), torch.nn.Linear(width, 1))
        batches = [(torch.randn(batch, width), torch.randn(batch, 1)) for _ in range(steps)]
        compare(f'torch, {steps:,} steps of a network {width} wide', train, [model, batches])


if __name__ == '__main__':
    print(f'Python {platform.python_version()}, pandas {pd.__version__}')
    frames = {n: orders_of(n) for n in SIZES}
    heading('One snapshot of a frame of 7 columns, with its text', 'Rows', 'Time')
    for n, frame in frames.items(): row(f'{n:,}', ms(*best(lambda frame=frame: text(Capturer().take(frame)))))
    heading('Data code', 'Workload', 'Untraced', 'Traced', 'Ratio')
    for n, frame in frames.items(): compare(f'pandas pipeline, {n:,} rows', revenue, [frame])
    compare('pandas pipeline, 1,000 rows, 300 times', many_small, [frames[1000], 300], revenue)
    if importlib.util.find_spec('torch'): training_loops()
