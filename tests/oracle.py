"""An independent counter: it rewrites the tree so that the program counts its own hits.

It shares no code with the tracer. A row is identified by its kind and position, and the
rows are listed in source order, so that the two can be compared as lists.
"""
import ast
import copy
from collections import Counter

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def call(helper, node, *args):
    place = node.pattern if isinstance(node, ast.match_case) else node
    key = (place.lineno, place.col_offset, isinstance(node, COMPREHENSIONS))
    return ast.Call(ast.Name(helper, ast.Load()), [ast.Constant(key), *args], [])


class Rewriter(ast.NodeTransformer):
    def visit(self, node):
        docstring = isinstance(node, (*DEFINITIONS, ast.Module)) and ast.get_docstring(node) is not None
        kept = [node.body.pop(0)] if docstring else []
        self.generic_visit(node)
        if kept: node.body[:0] = kept
        return self.counted(node)

    def counted(self, node):
        match node:
            case ast.Global() | ast.Nonlocal() | ast.AnnAssign(value=None): pass
            case ast.If() | ast.While(): node.test = ast.BoolOp(ast.And(), [call('_hit', node), node.test])
            case ast.For(): node.iter = call('_requests', node, node.iter)
            case ast.AsyncFor(): node.iter = call('_async_requests', node, node.iter)
            case ast.ExceptHandler():
                node.type = ast.BoolOp(ast.And(), [call('_hit', node), node.type or ast.Name('BaseException', ast.Load())])
            case ast.match_case():
                never = ast.UnaryOp(ast.Not(), call('_hit', node))
                return [ast.match_case(ast.MatchAs(), never, [ast.Pass()]), node]
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                node.generators[-1].ifs.insert(0, call('_hit', node))
            case ast.stmt(): return [ast.Expr(call('_hit', node)), node]
        return node


class Oracle:
    def __init__(self): self.counts = Counter()

    def hit(self, key):
        self.counts[key] += 1
        return True

    def requests(oracle, key, iterable):
        iterator = iter(iterable)
        class Counted:
            def __iter__(self): return self
            def __next__(self): return oracle.hit(key) and next(iterator)
        return Counted()

    def async_requests(oracle, key, iterable):
        iterator = aiter(iterable)
        class Counted:
            def __aiter__(self): return self
            def __anext__(self): return oracle.hit(key) and anext(iterator)
        return Counted()

    def run(self, tree, namespace):
        "Execute a counting copy of `tree` in `namespace`."
        namespace.update(_hit=self.hit, _requests=self.requests, _async_requests=self.async_requests)
        exec(compile(ast.fix_missing_locations(Rewriter().visit(copy.deepcopy(tree))), '<oracle>', 'exec'), namespace)
        self.counts.clear()
        return namespace

    def hits(self, function):
        "`(line, hits)` for each row that ran inside the `def` node `function`, in source order."
        first, last = (function.body[0].lineno, function.body[0].col_offset), function.end_lineno
        first = min([first, *((d.lineno, 0) for d in getattr(function.body[0], 'decorator_list', ()))])
        return sorted((line, n) for (line, column, _), n in self.counts.items() if first <= (line, column) and line <= last)
