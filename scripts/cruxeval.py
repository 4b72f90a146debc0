"Compare the tracer with the independent counter on CRUXEval (MIT, © 2023 Meta): cruxeval.py FILE.jsonl"
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]/'tests'))
from compare import compare  # noqa: E402

tasks, failed = [json.loads(line) for line in Path(sys.argv[1]).read_text(encoding='utf-8').splitlines()], 0
for task in tasks:
    try: compare(task['code'], f"f({task['input']})")
    except Exception as e: failed += 1; print(task['id'], repr(e))
print(f'Python {sys.version.split()[0]}: {len(tasks) - failed} of {len(tasks)} agree')
sys.exit(bool(failed))
