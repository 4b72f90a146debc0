"""See what Python code really did: exact counts and values for each statement, for models and people

Modules:

- `tracetools.skill`: See what Python code really did: hit counts, branches and values for each statement, where a value came from, and where two runs part."""

__version__ = "0.2.0"

# Written by hand. Each name is imported on first use, so that a traced child process and pytest load only what they need.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from .core import trace_code, tracetool, tracing
    from .diff import trace_diff
    from .execution import trace_execution
    from .find import trace_find
    from .fronts.magic import load_ipython_extension
    from .repair import diff_iterations, inspect_function, run_snippet
    from .toolbox import TOOL_REGISTRY, call_tool, tool_schemas
    from .traces import Traces, fmt_trace, load, trace_show
    from .values.adapters import register_formatter
    from .why import trace_why

__all__ = ['tracetool', 'fmt_trace', 'Traces', 'trace_code', 'tracing', 'register_formatter', 'trace_why', 'trace_diff',
           'trace_execution', 'run_snippet', 'inspect_function', 'diff_iterations', 'TOOL_REGISTRY', 'call_tool',
           'tool_schemas', 'load_ipython_extension', 'trace_show', 'load', 'trace_find']

_MODULES = {'core': 'tracetool trace_code tracing', 'traces': 'Traces fmt_trace load trace_show', 'values.adapters': 'register_formatter',
            'why': 'trace_why', 'find': 'trace_find', 'diff': 'trace_diff', 'execution': 'trace_execution', 'fronts.magic': 'load_ipython_extension',
            'repair': 'run_snippet inspect_function diff_iterations', 'toolbox': 'TOOL_REGISTRY call_tool tool_schemas'}

def __getattr__(name: str) -> object:
    from importlib import import_module
    for module, names in _MODULES.items():
        if name in names.split(): return globals().setdefault(name, getattr(import_module(f'.{module}', __name__), name))
    raise AttributeError(f'module {__name__!r} has no attribute {name!r}')

def __dir__() -> list[str]: return sorted({*globals(), *__all__})

# Without this mark, pytest warns of a plugin's package that was imported before it, as under `tracetools run -m pytest`.
__doc__ = f'{__doc__}\n\nPYTEST_DONT_REWRITE'
