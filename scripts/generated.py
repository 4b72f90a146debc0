"Compare the tracer with the independent counter on many generated programs: generated.py COUNT [FIRST_SEED]"
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]/'tests'))
from compare import compare  # noqa: E402
from programs import PRELUDE, Writer  # noqa: E402

import tracetools.tracer.dimming  # noqa: E402
import tracetools.tracer.meter  # noqa: E402

count, first = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0
failures = []
sys.unraisablehook = lambda _: None  # some of the programs' generators refuse to close
for seed in range(first, first + count):
    source = Writer(random.Random(seed)).program()
    # Every other program has so few checks, and so little patience, that its probes are dimmed and woken.
    tracetools.tracer.meter.WHOLE_STEPS, tracetools.tracer.dimming.PATIENCE, rounds = (20, 2, 40) if seed % 2 else (250_000, 50, 8)
    try: compare(source, f'drive({rounds})')
    except Exception as e: failures.append((len(source), seed, source, e))
for _, seed, source, error in sorted(failures)[:1]:
    lines = list(enumerate(source.split('\n'), 1))[PRELUDE.count('\n'):]
    print(f'seed {seed}: {error!r}', *(f'{n:3} {line}' for n, line in lines), sep='\n')
print(f'Python {sys.version.split()[0]}: {count - len(failures)} of {count} programs agree')
sys.exit(bool(failures))
