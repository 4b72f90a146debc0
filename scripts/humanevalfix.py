"Report sizes, and how often the fault is found, on HumanEvalFix (MIT, © 2023 Muennighoff): humanevalfix.py FILE.jsonl"
import contextlib
import difflib
import io
import json
import random
import re
import signal
import sys
from pathlib import Path
from statistics import mean, median

import pysnooper
from tracefunc import tracefunc

from tracetools import trace_diff, trace_why, tracetool

sys.path.insert(0, str(Path(__file__).parents[1]/'tests'))
from compare import load  # noqa: E402

SECONDS = 2  # for the faults that never end


def in_dialog(tool, *code):
    random.seed(0)
    return eval('tool(*code, timeout=SECONDS)', {'__dialog_name': '', 'tool': tool, 'code': code, 'SECONDS': SECONDS})


def changed_lines(old, new):
    "The numbers of the changed lines on each side. Where lines were only added, the other side gets the two around the gap."
    sides = set(), set()
    for tag, *bounds in difflib.SequenceMatcher(None, old.split('\n'), new.split('\n'), autojunk=False).get_opcodes():
        for side, (start, end) in zip(sides, (bounds[:2], bounds[2:])):
            if tag != 'equal': side.update(range(start + 1, end + 1) or (start, start + 1))
    return sides


def peer_size(job):
    "The size of a peer's output, or `None` if it gave none in time."
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, SECONDS, .1)
    try: return len(job())
    except (Exception, KeyboardInterrupt): return None
    finally: signal.setitimer(signal.ITIMER_REAL, 0)


def snooped(space, name):
    out = io.StringIO()
    with contextlib.suppress(Exception): space['check'](pysnooper.snoop(out, color=False)(space[name]))
    return out.getvalue()


def through_tracefunc(space, name):
    def run():
        with contextlib.suppress(Exception): space['check'](space[name])
    return str(tracefunc(run, target_func=space[name]))


def measure(task):
    good, bad = (task['declaration'] + task[key] + task['test'] for key in ('canonical_solution', 'buggy_solution'))
    name, (in_good, in_bad) = task['entry_point'], changed_lines(good, bad)
    space = load(re.sub(r'(?m)^check\(.*', '', bad))
    traces = tracetool(space['check'], [space[name]], target_func=space[name], timeout=SECONDS)
    def ran(line): return set(range(line.line, line.line + line.text.count('\n') + 1)) if line.hits is not None else set()
    spans = {line.line: ran(line) for line in traces.recording.statements}
    faulty = {start for start, lines in spans.items() if lines & in_bad} | {n for n in in_bad if n < min(spans, default=0)}
    head = (whole := in_dialog(trace_diff, good, bad))[:800]
    def named(text, side): return {int(n) for n in re.findall(rf'(?m)^ *(?:{side}|both) +(\d+) ', text)}
    why = in_dialog(trace_why, bad)
    listed, executed = {int(n) for n in re.findall(r'(?m)^ *(\d+) (?!of the )', why)}, {n for n, lines in spans.items() if lines}
    return {'ours': len(str(traces)), 'PySnooper': peer_size(lambda: snooped(space, name)), 'tracefunc': peer_size(lambda: through_tracefunc(space, name)),
            'diff': bool(named(head, 'A') & in_good or named(head, 'B') & (in_bad | faulty)), 'why': bool(listed & faulty) if faulty else None,
            'diff share': len(named(head, 'B') & executed) / max(len(executed), 1), 'why share': len(listed & executed) / max(len(executed), 1),
            'reports': (task['task_id'], in_bad, whole, why)}


results = [measure(json.loads(line)) for line in Path(sys.argv[1]).read_text(encoding='utf-8').splitlines()]
for tool in ('ours', 'PySnooper', 'tracefunc'):
    sizes = [result[tool] for result in results if result[tool] is not None]
    print(f'{tool}: median {median(sizes):,.0f} characters, largest {max(sizes):,}; no answer in {SECONDS} s for {len(results) - len(sizes)}')
for tool in ('diff', 'why'):
    judged = [result for result in results if result[tool] is not None]
    print(f"trace_{tool}: the fault in {sum(r[tool] for r in judged)} of {len(judged)}, showing {mean(r[f'{tool} share'] for r in judged):.0%} "
          f"of the function's executed statements; missed: {[r['reports'][0] for r in judged if not r[tool]]}")
