"""Running a book's analyses with real workers, but without MkDocs."""

import functools
import json
import subprocess
import sys

from ashcore.engine.schedule.runner import Runner
from ashcore.engine.settings import Settings
from tests.books import ran_in


class Run:
    """It starts a pool of its own, unless it is given one or the book keeps one."""

    def __init__(self, book, workers=None, **options):
        said = []
        options.setdefault("pool", book.pool)
        self.outcomes = Runner(book.root, Settings(workers=workers), said.append, **options).run()
        self.log = "\n".join(said)
        self.ran = ran_in(self.log)
        self.notices = {id_: each.notices for id_, each in self.outcomes.items() if each.notices}
        self.values = {
            id_: each.result.values.get("v") if each.result else each.trouble
            for id_, each in self.outcomes.items()
        }


@functools.cache
def kernel_traces():
    probe = "from ashcore.engine.worker.kernel import ptrace as p; exit(not p.is_available())"
    return subprocess.run([sys.executable, "-c", probe]).returncode == 0


def untraced(book, names):
    """Return what each of these analyses gives in a plain Python."""
    script = (
        "import importlib, json, sys\n"
        "values = {n: importlib.import_module(f'{n}_code').analyse()['v'] for n in sys.argv[1:]}\n"
        "print(json.dumps(values))"
    )
    command = [sys.executable, "-Bc", script, *names]
    return json.loads(subprocess.check_output(command, cwd=book.root))
