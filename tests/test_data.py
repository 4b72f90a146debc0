"One default call shows the fact that decides a fault in data code, against the real libraries."
import gc
import json
import re
import sys
import tracemalloc
import warnings
import weakref

import numpy as np
import pandas as pd
import pytest
from compare import snapshots

from tracetools import register_formatter, trace_diff, tracetool
from tracetools.values.capture import Capturer
from tracetools.values.changes import change
from tracetools.values.snapshots import anomaly, differs, from_data, to_data
from tracetools.values.text import text, whole


def report(function, *args):
    traces = tracetool(function, list(args))
    assert traces.exc is None and len(str(traces)) <= 4000
    return str(traces)


def row(said, source): return next(line for line in said.splitlines() if source in line and re.match(r' *\d+ ', line))


def shown(value, width=160): return text(Capturer().take(value), width)


def changed(before, after): return change(*map(Capturer().take, (before, after)), 160)


def orders_of(n):
    return pd.DataFrame({'customer': np.arange(n) % 40, 'channel': np.resize(['web', 'shop', 'web', 'Phone'], n),
                         'amount': np.arange(n) % 1000 * 10, 'status': np.resize(['paid', 'open'], n)})


@pytest.fixture
def torch(): return pytest.importorskip('torch')


def test_a_merge_that_duplicates_rows():
    def revenue(orders, customers):
        orders['amount'] = orders['amount'] / 100
        joined = orders.merge(customers, on='customer')
        return joined.groupby('region')['amount'].sum()
    said = report(revenue, orders_of(1000), pd.DataFrame({'customer': [*range(40), 7], 'region': ['north', 'south'] * 20 + ['north']}))
    assert '+25 rows (1000 → 1025); +region' in row(said, 'joined =')
    assert 'amount: int64 → float64, [0, 0.1, …, 99.9]' in row(said, '/ 100')


def test_the_link_of_a_chain_that_drops_every_row():
    def paid(orders):
        return orders.query('amount > 360').query("status == 'Paid'").groupby('channel').agg({'amount': 'sum'})
    said = report(paid, orders_of(1000))
    assert re.search(r"Paid'\"\)[^;]*963[^;]*→ 0\b", said) and "'paid' | 'open'" in said


def test_a_map_that_nulls_a_column_of_a_large_frame():
    def clean(orders):
        orders['channel'] = orders['channel'].map({'web': 'online', 'shop': 'store', 'phone': 'phone'})
        return orders.groupby('channel').size()
    said = report(clean, orders_of(200_000))
    assert 'channel: 0 → 50000 null' in row(said, '.map(')


def test_a_polars_cast_that_makes_nulls():
    pl = pytest.importorskip('polars')
    def total(stock):
        stock = stock.with_columns(pl.col('qty').cast(pl.Int64, strict=False))
        return stock['qty'].sum()
    stock = pl.DataFrame({'sku': range(5000), 'qty': ['1,200' if n % 50 == 7 else str(n) for n in range(5000)]})
    assert 'qty: String → Int64, 0 → 100 null' in row(report(total, stock), '.cast(')


def test_a_column_against_a_row_inside_a_loss():
    def loss(inputs, weights, y):
        p = inputs @ weights
        return ((p - y) ** 2).mean()
    assert 'p - y broadcasts (50, 1) with (50,) to (50, 50)' in report(loss, np.ones((50, 3)), np.ones((3, 1)), np.arange(50.))
    assert 'broadcasts' not in report(loss, np.ones((50, 3)), np.ones(3), np.arange(50.))


def test_an_alignment_that_drops_coordinates():
    xr = pytest.importorskip('xarray')
    def departure(observed, normal):
        difference = observed - normal
        return float(difference.mean())
    observed = xr.DataArray(np.ones((365, 4)), coords={'time': pd.date_range('2024', periods=365), 'lat': [10., 20, 30, 40]})
    normal = xr.DataArray(np.ones(4), coords={'lat': [10., 20.0001, 30, 40.0001]})
    assert '(time: 365, lat: 4) → (time: 365, lat: 2)' in row(report(departure, observed, normal), 'difference =')


def test_a_detached_gradient(torch):
    model = torch.nn.ModuleDict({'encoder': torch.nn.Linear(4, 8), 'head': torch.nn.Linear(8, 1)})
    def step(model, x, y):
        hidden = model['encoder'](x).relu()
        features = hidden.detach()
        loss = (model['head'](features) - y).pow(2).mean()
        loss.backward()
    assert 'grad_fn ReluBackward0 → no grad' in row(report(step, model, torch.randn(32, 4), torch.randn(32, 1)), '.detach()')
    assert shown(model) == ('ModuleDict(encoder: Linear 8×4, head: Linear 1×8; 49 parameters, train, '
                            '.grad None for encoder.weight, encoder.bias)')


def test_one_infinity_late_in_a_training_loop(torch):
    def train(batches):
        w = torch.zeros(16, requires_grad=True)
        optimizer = torch.optim.SGD([w], lr=0.01)
        for x in batches:
            z = x.log()
            loss = ((z * w).sum(1) - 1).pow(2).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        return loss.item()
    batches = torch.rand(3500, 8, 16) + 0.5
    batches[2999, 2, 5] = 0
    traces = tracetool(train, [batches], timeout=0)
    step = re.search(r'First inf at step (\d+), .*: z = x\.log\(\)\n.*1 -inf.*\b3000\b', str(traces))
    found = traces.recording.step(int(step[1]))
    assert found.statement.hit_number(found.at) == 3000 and len(str(traces)) <= 4000


@pytest.mark.parametrize('value, expected', [
    (pd.DataFrame({'a': [1, 2], 'b': ['x', None]}, index=['p', 'q']), "DataFrame((2, 2)) {a: int64 [1, 2]; b: str ['x', nan]} index ['p', 'q']"),
    (np.array([[1, np.nan], [np.inf, 4]]), 'array((2, 2) float64, 1 NaN, 1 inf) [[1, nan], [inf, 4]]'),
    (np.r_[np.zeros(50), 0.7, np.zeros(49)], 'array((100,) float64, 0 to 0.7, mean 0.007) [0, 0, 0, 0, …, 0, 0]'),
    (np.ma.array([1, -999, 3], mask=[0, 1, 0]), 'MaskedArray((3,) int64, 1 masked) [1, None, 3]'),
    (np.zeros(3_000_000), 'array((3000000,) float64, range unknown, not checked for NaN) [0, 0, 0, 0, …, 0, 0]'),
    (pd.Series([1.5, 2], index=pd.to_datetime(['2024-01-01', '2024-01-02']), name='t'), "Series('t' (2,) float64) ['2024-01-01': 1.5, '2024-01-02': 2]"),
    (orders_of(9).groupby('status'), "DataFrameGroupBy(by='status', rows=9)")], ids=range(7))
def test_summaries(value, expected): assert shown(value) == expected


def test_nulls_name_their_column_at_any_size_and_width():
    frame = pd.DataFrame(np.ones((20_000, 7)), columns=list('abcdefg'))
    frame.loc[100:578, 'e'] = np.nan
    assert all('e: ' in shown(frame, width) and '479 NaN' in shown(frame, width) for width in range(0, 300, 7))


def test_a_frame_that_was_not_searched_does_not_look_clean():
    frame = pd.DataFrame({'x': np.ones(3_000_000), 'y': np.ones(3_000_000)})
    frame.loc[5, 'x'] = np.nan
    assert all('checked' in shown(frame, width) for width in range(0, 300, 7))
    frame['y'] = np.nan
    assert re.search(r'y: .*≥\d+ NaN', shown(frame))


def test_what_changed_in_a_frame():
    before = orders_of(100)
    edited = before.copy()
    edited.loc[70, 'amount'] = -1
    assert changed(before, before.drop(columns='status')) == '-status'
    assert changed(before, before.head(4)) == '-96 rows (100 → 4)'
    assert changed(before, edited) == 'amount[70]: 700 → -1'
    assert changed(before, before.astype({'amount': str})) == "amount: int64 → str, ['0', '10', …, '990']"
    assert changed(before, before.copy()) == ''


def test_the_value_view_shows_the_head_of_a_large_frame():
    def count(orders): return len(orders)
    said = tracetool(count, [orders_of(50_000)]).show('value', name='orders')
    assert re.search(r"\n +3 +3 +'Phone' +30 +'open'\n", said) and '… 49985 more rows' in said and 'amount: int64, 0 to 9990' in said


def as_polars(frame): return pytest.importorskip('polars').DataFrame(frame.to_dict('list'))


def as_arrow(frame): return pytest.importorskip('pyarrow').table(frame.to_dict('list'))


def as_xarray(frame): return pytest.importorskip('xarray').Dataset({name: ('row', np.array(frame[name].tolist())) for name in frame})


@pytest.fixture(params=[pd.DataFrame, as_polars, as_arrow, as_xarray, lambda frame: frame.to_records(index=False)])
def table_of(request): return lambda **columns: request.param(pd.DataFrame(columns))


def test_every_kind_of_table_shows_its_columns(table_of):
    snapshot = Capturer().take(table_of(n=range(100), x=[0.5, 2.5, np.inf, np.nan] * 25))
    assert re.search(r'n: \w+ 0 to 99; x: \w+ 0.5 to 2.5, 25 NaN, 25 inf', text(snapshot, 160)) and anomaly(snapshot) == 'NaN'
    copy, = from_data(json.loads(json.dumps(to_data([snapshot]), allow_nan=False)))
    assert whole(copy, 2000) == whole(snapshot, 2000) and not differs(copy, snapshot)


def test_every_kind_of_table_masks_a_column_of_credentials(table_of):
    said = snapshots(table_of(user=['ann', 'bob'], password=['hunter2', 'letmein']), 1)[1]
    traces = tracetool(lambda users: users, [table_of(user=['ann', 'bob'], password=['hunter2', 'letmein'])])
    said += traces.show('value', name='users')
    assert not re.search('hunter2|letmein', said) and "'ann'" in said and '<masked>' in said


def test_nothing_lazy_is_computed():
    pl = pytest.importorskip('polars')
    ran = []
    lazy = pl.LazyFrame({'a': [1]}).map_batches(lambda frame: ran.append(1) or frame)
    assert shown(lazy) == '<LazyFrame, not collected>' and ran == []


def test_an_xarray_that_is_not_loaded_stays_so():
    xr = pytest.importorskip('xarray')
    class OnDisk(xr.backends.BackendArray):
        shape, dtype = (9,), np.dtype(float)
        def __getitem__(self, key): pytest.fail('it was loaded')
    array = xr.DataArray(xr.Variable('x', xr.core.indexing.LazilyIndexedArray(OnDisk())))
    assert shown(array) == 'DataArray((x: 9) float64, not checked for NaN)' and not Capturer().anomaly(array)


def test_a_sparse_array():
    sparse = pytest.importorskip('scipy.sparse')
    assert shown(sparse.csr_array(np.diag([1, np.nan, 3]))) == 'csr_array((3, 3) float64, 1 NaN, 3 stored) [1, nan, 3]'


def test_reading_warns_of_nothing_and_keeps_nothing_alive():
    array = np.full(10, 1e308)
    alive, capturer = weakref.ref(array), Capturer()
    with warnings.catch_warnings(action='error'), np.errstate(all='raise'):
        assert text(capturer.take([array, pd.DataFrame({'a': array})]), 400).count('1e+308') == 20
    del array
    gc.collect()
    assert alive() is None


def test_no_library_is_imported(python):
    done = python(script='''
        import sys, numpy
        from tracetools import tracetool
        def double(x): return x * 2
        print(tracetool(double, [numpy.ones(3)]), {'pandas', 'polars', 'pyarrow', 'scipy', 'torch', 'xarray'} & sys.modules.keys())''')
    assert '[2, 2, 2]' in done.stdout and done.stdout.endswith('set()\n')


def test_a_formatter_for_a_frame():
    register_formatter(pd.DataFrame, lambda frame: f'{len(frame)} orders')
    try: assert shown([orders_of(9)]) == '[9 orders]'
    finally: register_formatter(pd.DataFrame, None)


def test_tensors(torch):
    weights = torch.ones(2, requires_grad=True)
    assert shown(weights) == 'tensor((2,) float32, .grad None) [1, 1]'
    (weights * 3).sum().backward()
    assert shown(weights) == 'tensor((2,) float32, |.grad| ≤ 3) [1, 1]'
    assert shown(torch.arange(6).reshape(2, 3).T) == 'tensor((3, 2) int64) [[0, 3], [1, 4], [2, 5]]'
    assert shown(torch.tensor(0.25)) == 'tensor(0.25, no grad)'
    assert shown(torch.empty(3, 4, device='meta')) == 'tensor((3, 4) float32, not checked for NaN, on meta, no grad)'
    assert not Capturer().anomaly(torch.empty(3, device='meta'))


def test_reading_a_tensor_is_harmless(torch):
    from torch.utils._python_dispatch import TorchDispatchMode
    ran = []
    class Counting(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None): return ran.append(function) or function(*args, **kwargs)
    class Logged(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None): ran.append(function)
    plain, capturer = torch.tensor([1, torch.nan]), Capturer()
    logged, state = plain.as_subclass(Logged), torch.get_rng_state()
    with Counting(): texts = [(text(capturer.take(value)), capturer.anomaly(value)) for value in (plain, logged)]
    assert ran == [] and all('1 NaN' in said for said, _ in texts) and torch.equal(state, torch.get_rng_state())
    assert plain.resize_(100).shape == (100,)


def test_a_credential_from_the_middle_of_a_frame():
    def longest(users):
        for cells in users.to_numpy().tolist(): size = len(cells[1])
        return size
    users = pd.DataFrame({'password': [f'{n}-hidden' for n in range(900)], 'again': ['x'] * 900})[['again', 'password']]
    traces = tracetool(longest, [users])
    assert 'hidden' not in json.dumps(traces.steps()) and '… 885 more rows' in traces.show('value', name='users')


def test_the_next_layer_is_not_the_last_one_changed(torch):
    def forward(blocks, x):
        for block in blocks: x = block(x)
    said = row(report(forward, [torch.nn.Linear(4, 4) for _ in range(2)], torch.ones(4)), 'for block')
    assert '⟨' not in said and said.count('with .weight = ') == 2


def test_tied_weights_count_once_and_a_mixed_mode_is_told(torch):
    model = torch.nn.Sequential(torch.nn.Linear(4, 4, bias=False), torch.nn.Dropout(), torch.nn.Linear(4, 4, bias=False)).eval()
    model[2].weight = model[0].weight
    assert '16 parameters, eval, ' in shown(model)
    model[1].train()
    assert '16 parameters, eval but 1 in train, ' in shown(model)


@pytest.mark.parametrize('dtype', ['float8_e4m3fn', 'uint16'])
def test_a_tensor_that_torch_can_only_store(torch, dtype):
    said = shown(torch.ones(2, 3).to(getattr(torch, dtype)))
    assert said.startswith(f'tensor((2, 3) {dtype}') and said.endswith('[[1, 1, 1], [1, 1, 1]]')


def test_both_sides_of_a_diff_draw_the_same_tensor(torch, dialog):
    dialog.space['torch'], before = torch, torch.get_rng_state()
    assert 'behave alike' in dialog(trace_diff, *['x = torch.rand(3)'] * 2) and torch.equal(before, torch.get_rng_state())


def test_one_odd_cell_leaves_the_rest():
    pl = pytest.importorskip('polars')
    frame = pl.DataFrame({'day': pl.Series([0, 4_000_000]).cast(pl.Date), 'n': [1, 2]})
    assert shown(frame) == 'DataFrame((2, 2)) {day: Date [1970-01-01, <unreadable>]; n: Int64 [1, 2]}'


@pytest.mark.parametrize('is_pandas', [False, True])
def test_a_lazy_index_is_not_built(is_pandas):
    xr, size = pytest.importorskip('xarray'), 5_000_000
    lazy = {'x': pd.RangeIndex(size)} if is_pandas else xr.Coordinates.from_xindex(xr.indexes.RangeIndex.arange(0., size, 1., dim='x'))
    dataset = xr.Dataset(coords=lazy)
    values = dataset, dataset['x']
    tracemalloc.start()
    try: texts, peak = list(map(shown, values)), tracemalloc.get_traced_memory()[1]
    finally: tracemalloc.stop()
    assert all(f'x: {size}' in said for said in texts) and peak < size


@pytest.mark.skipif(sys.platform == 'win32', reason='a mapped file cannot shrink there')
@pytest.mark.parametrize('value, said', [
    ('np.memmap("data", "f8", "r", offset=65536)', 'memmap((41808,) float64'), ('np.memmap("data", "f8", "r")[9000:]', 'memmap((41000,) float64'),
    ('np.frombuffer(mmap.mmap(os.open("data", os.O_RDWR), 0))', 'array((50000,) float64'),
    ('pd.Series(np.memmap("data", "f8", "r"), copy=False)', 'Series((50000,) float64')])
def test_an_array_whose_file_has_shrunk(python, value, said):
    done = python(script=f'''
        import mmap, os, numpy as np, pandas as pd, tracetools
        np.ones(50_000).tofile('data')
        def keep(a): return a
        a = {value}
        os.truncate('data', 350_000)
        print(tracetools.tracetool(keep, [a]))''')
    assert done.returncode == 0 and f'a: {said}' in done.stdout, done.stdout
