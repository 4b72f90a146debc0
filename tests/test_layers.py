"The layers of a torch model are recorded by their paths, with no target."
import gc
import pickle
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tracetools import load, tracetool
from tracetools.core import trace_snippet
from tracetools.recording.layers import alike
from tracetools.recording.types import Layer
from tracetools.tracer import layers as tracer_layers

torch = pytest.importorskip('torch')
nn = torch.nn


@pytest.fixture(autouse=True)
def tool_is_given_back():
    yield
    assert 'tracetools layers' not in map(sys.monitoring.get_tool, range(6))


def mlp(): return nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 1))


def mlp_layers(batch, n_calls=1):
    inner = [('0', 'Linear', 4, 8), ('1', 'ReLU', 8, 8), ('2', 'Linear', 8, 1)]
    layers = [Layer(path, name, [(batch, given)], [(batch, made)], n_calls) for path, name, given, made in inner]
    return Layer('', 'Sequential', [(batch, 4)], [(batch, 1)], n_calls, '', layers)


def apply(model, *args, **kwargs): return model(*args, **kwargs)


def feed(model, batches):
    for x in batches: model(x)


def traced(function, *args, **options): return tracetool(function, list(args), timeout=0, **options)


def layers_of(model, *args): return traced(apply, model, *args).recording.layers


def flat(layers): return [found for layer in layers for found in (layer, *flat(layer.layers))]


def test_a_snippet_and_a_model_need_no_target(dialog):
    dialog.space.update(model=mlp(), x=torch.ones(2, 4))
    traces = dialog(trace_snippet, 'model(x)', target_func=None, when=None, watch=None, timeout=0, max_chars=4000)
    assert traces.recording.layers == [mlp_layers(2)]
    recording = tracetool(mlp(), [torch.ones(2, 4)]).recording
    assert recording.layers == [mlp_layers(2)] and recording.functions[0].name == 'Sequential.forward'


def test_a_program_that_imports_torch(python, tmp_path):
    python('-m', 'tracetools', 'run', '--save', 'run.trace', 'main.py', script='''
        import torch
        torch.nn.Linear(4, 1)(torch.ones(2, 4))''')
    assert load(tmp_path/'run.trace').recording.layers == [Layer('', 'Linear', [(2, 4)], [(2, 1)])]


def test_without_torch_nothing_listens(python):
    done = python(script='''
        import sys
        from tracetools import tracetool
        def tools(): return [sys.monitoring.get_tool(n) for n in range(6)]
        print(*filter(None, tracetool(tools).result), 'torch' in sys.modules)''')
    assert done.stdout == 'tracetools False\n'


def test_training_leaves_one_tree_for_each_size_of_batch(tmp_path):
    def train(model, batches):
        for x in batches: model(x).sum().backward()
    traces = traced(train, mlp(), torch.ones(8003, 4).split(8))
    traces.save(tmp_path/'run.trace')
    for copy in (traces, load(tmp_path/'run.trace'), pickle.loads(pickle.dumps(traces))):
        assert copy.recording.layers == [mlp_layers(8, 1000), mlp_layers(3)] and copy.recording.n_layer_calls_left_out == 0


def test_the_blocks_of_gpt2_are_alike():
    transformers = pytest.importorskip('transformers')
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(n_layer=4, n_embd=16, n_head=2, vocab_size=50))
    top, = traced(lambda ids: model(input_ids=ids), torch.zeros(2, 5, dtype=torch.long)).recording.layers
    assert (top.inputs, top.outputs) == ([(2, 5)], [(2, 5, 50)])
    modules = dict(model.named_modules())
    assert all(type(modules[layer.path]).__name__ == layer.type for layer in flat([top]))
    repeats = [[layer.path for layer in run] for run in alike(top.layers[0].layers) if len(run) > 1]
    assert repeats == [[f'transformer.h.{n}' for n in range(4)]]


def test_tensors_are_found_inside_arguments_and_results():
    state = torch.zeros(1, 2, 6), torch.zeros(1, 2, 6)
    lstm, = layers_of(nn.LSTM(4, 6), torch.ones(5, 2, 4), state)
    assert lstm.inputs == [(5, 2, 4), (1, 2, 6), (1, 2, 6)] and lstm.outputs == [(5, 2, 6), (1, 2, 6), (1, 2, 6)]
    cycle = [{'loss': torch.tensor(1.)}, list(range(10**6))]
    cycle.append(cycle)
    assert set(layers_of(nn.Identity(), cycle)[0].outputs) == {()}


def test_a_mismatch_is_raised_through_the_layers_that_hold_it():
    top, = layers_of(nn.Sequential(nn.Linear(4, 8), nn.Linear(7, 1), nn.ReLU()), torch.ones(2, 4))
    assert (top.raised, top.outputs) == ('RuntimeError', [])
    assert top.layers == [Layer('0', 'Linear', [(2, 4)], [(2, 8)]), Layer('1', 'Linear', [(2, 8)], [], 1, 'RuntimeError')]


def test_shared_and_unregistered_modules():
    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.act = self.again = nn.ReLU()
            self.unlisted = [nn.Sequential(nn.Tanh(), self.act)]
        def forward(self, x): return nn.Softmax(0)(self.unlisted[0](self.again(self.act(x))))
    found = [(layer.path, layer.type, layer.n_calls) for layer in flat(layers_of(Net(), torch.ones(3)))]
    assert found[1:] == [('act', 'ReLU', 2), ('?', 'Sequential', 1), ('?.0', 'Tanh', 1), ('act', 'ReLU', 1), ('?', 'Softmax', 1)]


def test_a_module_that_skipped_its_init_fails_as_it_would_untraced():
    class Net(nn.Module):
        def __init__(self): pass
        def forward(self): pass
    with pytest.raises(AttributeError) as untraced: Net()()
    assert str(traced(lambda: Net()()).exc) == str(untraced.value)


def test_what_finds_no_room_is_counted_and_a_late_failure_is_kept(monkeypatch):
    monkeypatch.setattr(tracer_layers, 'MAX_LAYERS', 10)
    batches = [torch.ones(n, 4) for n in (1, 2, 3, 4, 5, 1)] + [torch.ones(1, 5)]
    recording = traced(feed, mlp(), batches).recording
    *whole, failed = recording.layers
    assert whole == [mlp_layers(1, 2), mlp_layers(2)] and failed.raised == 'RuntimeError'
    assert recording.n_layer_calls_left_out == 3 * 4


def test_later_passes_are_only_counted_unless_they_raise(monkeypatch):
    monkeypatch.setattr(tracer_layers, 'MAX_PASSES', 3)
    recording = traced(feed, nn.Sequential(mlp()), [torch.ones(2, 4)] * 10 + [torch.ones(2, 5)]).recording
    whole, failed = recording.layers
    assert {layer.n_calls for layer in flat([whole])} == {3} and recording.n_layer_calls_left_out == 7 * 5
    found = [(layer.path, layer.inputs, layer.raised) for layer in flat([failed])]
    assert found == [(path, [(2, 5)], 'RuntimeError') for path in ('', '0', '0.0')]


def test_a_mocked_torch_is_left_alone(monkeypatch):
    model, x = mlp(), torch.ones(2, 4)
    monkeypatch.setattr(nn.Module, '_call_impl', lambda module, given: 'mocked')
    traces = traced(apply, model, x)
    assert traces.result == 'mocked' and traces.recording.layers == []


def test_threads_add_up():
    def serve(model):
        with ThreadPoolExecutor(4) as pool: list(pool.map(model, torch.ones(400, 2, 4)))
    assert traced(serve, mlp()).recording.layers == [mlp_layers(2, 400)]


def test_a_trace_inside_a_trace_and_one_of_torch_itself():
    outer = traced(layers_of, mlp(), torch.ones(2, 4))
    assert outer.result == outer.recording.layers == [mlp_layers(2)]
    traces = traced(apply, mlp(), torch.ones(2, 4), target_func=nn.Module._call_impl)
    assert traces.n_calls == 4 and traces.recording.layers == [mlp_layers(2)]


def test_a_timeout_ends_the_layers_that_were_running():
    class Stuck(nn.Module):
        def forward(self):
            while True: pass
    assert tracetool(apply, [Stuck()], timeout=0.3).recording.layers == [Layer('', 'Stuck', raised='Stopped')]


def test_nothing_is_kept_alive():
    def main():
        model, x = mlp(), torch.ones(2, 4)
        made = [weakref.ref(thing) for thing in (model, model[0], x, model(x))]
        with suppress(RuntimeError): model(x.T)
        del model, x
        return [found() for found in made]
    gc.disable()
    try: assert traced(main).result == [None] * 4
    finally: gc.enable()


def test_the_fast_path_of_a_transformer_stays_on():
    model = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 2).eval()
    padding = torch.tensor([[False, False, True], [False, False, False]])
    with torch.no_grad(): top, = traced(lambda: model(torch.ones(2, 3, 8), src_key_padding_mask=padding)).recording.layers
    assert [(layer.path, layer.inputs, layer.layers) for layer in top.layers] == [('layers.0', [(-1,)], []), ('layers.1', [(-1,)], [])]


def test_modes_and_subclasses_see_nothing_more():
    seen = []
    class Noting(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            seen.append(function.__name__)
            return function(*args, **kwargs or {})
    class Odd(torch.Tensor):
        shape = property(lambda self: seen.append('shape'))
    model, inputs = mlp(), [torch.ones(2, 4).as_subclass(Odd)]
    def main():
        with Noting(): feed(model, inputs)
    main()
    untraced, seen[:] = seen[:], []
    assert traced(lambda: main(), target_func=mlp).recording.layers == [mlp_layers(2)] and seen == untraced


def test_meta_fake_and_jagged_tensors():
    from torch._subclasses import FakeTensorMode
    def main(): return mlp()(torch.ones(2, 4))
    for mode in (torch.device('meta'), FakeTensorMode()):
        with mode: assert traced(main).recording.layers == [mlp_layers(2)]
    jagged = torch.nested.nested_tensor([torch.ones(2, 4), torch.ones(3, 4)], layout=torch.jagged)
    assert layers_of(nn.Linear(4, 1), jagged) == [Layer('', 'Linear', [(2, -1, 4)], [(2, -1, 1)])]


@pytest.mark.filterwarnings('ignore::DeprecationWarning', 'ignore::FutureWarning')
def test_jit_builds_the_same_graph():
    def build(): return str(torch.jit.trace(mlp(), torch.ones(2, 4), check_trace=False).code)
    traces = traced(build)
    assert traces.result == build() and traces.recording.layers == []


def test_compile_builds_the_same_graphs():
    def main():
        graphs = []
        def backend(graph, inputs):
            graphs.append(graph.code)
            return graph.forward
        torch.compiler.reset()
        model = torch.compile(mlp(), backend=backend, fullgraph=True)
        for n in (2, 2, 3, 5): model(torch.ones(n, 4))
        return graphs
    traces = traced(main)
    assert traces.result == main()
    found = [(layer.inputs, layer.n_calls, layer.layers) for layer in traces.recording.layers]
    assert found == [([(2, 4)], 2, []), ([(3, 4)], 1, []), ([(5, 4)], 1, [])]
