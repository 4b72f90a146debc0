"Prints the trace of a small function, as a model reads it and as markdown."
from tracetools import fmt_trace, tracetool


def demo(n,m='x'):
    total = 0
    for i in range(n): total += i
    return m*total


traces = tracetool('demo', [5], {'m': 'y'})
print(traces, fmt_trace(traces), sep='\n\n')
