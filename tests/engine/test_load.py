"""`ashcore.load` gives one task the very objects that another made."""

import shutil

from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.objects import writing as objects
from tests.engine.runs import Run

MODEL = """\
class Model:
    def __init__(self, slope): self.slope = slope
    def predict(self, x): return self.slope * x
"""
BLOB = """\
import mmap, pickle
class Blob:  # Its memory is never touched, so it costs nothing.
    def __reduce__(self): return bytes, (pickle.PickleBuffer(mmap.mmap(-1, {})),)
"""
FRAME = (
    "pd.DataFrame({'kind': pd.Categorical(['a', 'b']), 'n': pd.array([1, None], 'Int8')},"
    " index=pd.date_range('2020', periods=2, tz='UTC'))"
)


def test_frames_and_models_arrive_whole_between_builds_and_are_never_published(book):
    top = f"import ashcore, pandas as pd\n{MODEL}"
    returned = f"{{'frame': {FRAME}, 'fit': {{'model': Model('t3rc3s'[::-1]), 'score': 0.5}}}}"
    book.analysis("clean", f"return {returned}", "publish: all", top)
    book.write("docs/index.md", "{{ clean.fit.score }}")
    book.build()
    test = f"got = ashcore.load('clean')\npd.testing.assert_frame_equal(got['frame'], {FRAME})\n"
    book.analysis("user", test + "return {'v': len(got['fit']['model'].predict(2))}", top=top)
    book.write("docs/index.md", "{{ clean.fit.score }} {{ user.v }}")
    assert book.build().ran == ["user"]
    assert book.text() == "0.5 12"
    assert not [name for name, data in book.files().items() if b"s3cr3t" in data]
    assert book.ashcore("verify", "site").returncode == 0
    assert "ashcore.load" in book.ashcore("run", "clean").stdout
    book.commit()
    book.write("docs/index.md", "Nothing.")
    book.replace("clean_code.py", "'score': 0.5", "'score': object(), 'new': Model(1)")
    for options in ([], ["--json"]):
        assert "fit.new" in book.ashcore("diff", "HEAD", *options).stdout
    book.git("checkout", ".")
    book.write("docs/index.md", "\n{{ clean.fit.model }}\n{{ clean.fit.values() | join }}")
    log = book.failed_build()
    assert all(f"index.md:{line}: 'fit.model' is a Model" in log for line in (2, 3))


def test_a_change_that_only_the_objects_show_reruns_those_who_load_them(book, kept_pool):
    book.write("models.py", MODEL)
    book.analysis(
        "loads", "return {'v': ashcore.load('fit')['m'].predict(1)}", top="import ashcore"
    )
    book.analysis("reads", "return {'v': ashcore.result('fit')['n']}", top="import ashcore")
    for slope, ran in [(2, ["fit", "loads", "reads"]), (3, ["fit", "loads"]), (2, [])]:
        book.analysis("fit", f"return {{'m': Model({slope}), 'n': 1}}", top="from models import *")
        run = Run(book)
        assert (run.values["loads"], run.ran) == (slope, ran)
    for lost in book.root.glob(".ashcore/results/fit/*.pickle"):
        lost.unlink()
    shutil.rmtree(book.root / ".ashcore/results/loads")
    assert Run(book).values["loads"] == 2


def test_a_named_page_gives_its_own_classes_and_says_what_could_not_be_kept(book, kept_pool):
    code = f"{MODEL}import sqlite3\nmodel, link = Model(2), sqlite3.connect(':memory:')"
    page = Task("fit", "docs/fit.md", "", cells=[(code, False), ("model.slope += 1", False)])
    for name, use in {"good": "['model'].predict(2)", "bad": "['link']"}.items():
        book.analysis(name, f"return {{'v': ashcore.load('fit'){use}}}", top="import ashcore")
    values = Run(book, tasks=[page]).values
    assert values["good"] == 6
    assert "'link' of 'fit' could not be kept: cannot pickle" in values["bad"]


def test_the_limit_holds_for_each_object(book, kept_pool):
    limit = objects.MAX_GIGABYTES * 2**30
    book.analysis("big", "return {'over': Blob(), 'v': 1}", top=BLOB.format(limit + 1))
    book.analysis(
        "user",
        "got = ashcore.load('big')\nreturn {'v': got['v'] and got['over']}",
        top="import ashcore",
    )
    assert (
        "'over' of 'big' could not be kept: it is larger than the limit of 2 GB"
        in Run(book).values["user"]
    )


def test_a_huge_frame_is_kept_for_loading_and_not_converted_for_pages(book, kept_pool):
    top = "import ashcore, numpy as np, pandas as pd"
    book.analysis("big", "return {'frame': pd.DataFrame(np.ones((300_000, 4))), 'v': 1}", top=top)
    for name, function in [("loads", "load"), ("reads", "result")]:
        book.analysis(name, f"return {{'v': len(ashcore.{function}('big')['frame'])}}", top=top)
    values = Run(book).values
    assert (values["big"], values["loads"]) == (1, 300_000)
    assert "more than 1,000,000 values" in values["reads"]


def test_verify_looks_for_the_cause_in_the_analysis_whose_objects_were_loaded(book):
    book.write("slope.txt", "2")
    book.analysis("fit", "return {'m': Model(int(open('slope.txt').read()))}", top=MODEL)
    book.analysis("user", "return {'v': ashcore.load('fit')['m'].predict(1)}", top="import ashcore")
    book.write("docs/index.md", "{{ user.v }}")
    book.build()
    book.write("slope.txt", "3")
    assert "but a private one may" in book.ashcore("verify", "site").stdout


def test_a_formula_model_keeps_the_values_and_functions_that_its_formula_named(book):
    top = """\
import numpy as np, pandas as pd, statsmodels.formula.api as smf
data = pd.DataFrame({'x': range(1, 9), 'y': [1, 2, 1, 9, 8, 9, 7, 9], 'g': list('abababab')})
def after(x): return x > 3
"""
    fit = "smf.ols('y ~ I(x > start) + after(x + 2) + center(np.log(x)) + C(g)', data).fit()"
    guess = "{}.predict(pd.DataFrame({{'x': [5], 'g': ['a']}}))[0].round(6)".format
    scope = {}
    exec(f"{top}start = 3\nmodel = {fit}", scope)
    book.analysis("fit", f"start = 3\nreturn {{'model': {fit}}}", top=top)
    cell = f"```{{python}}\n{top}start = 3\nmodel = {fit}\n```\n"
    book.write("docs/a.md", f"---\nashcore: {{name: page}}\n---\n{cell}")
    loads = "a, b = (ashcore.load(name)['model'] for name in ('fit', 'page'))"
    cell = f"```{{python}}\n#| echo: false\nimport ashcore, pandas as pd\nstart = 7\n{loads}\n```\n"
    book.write("docs/index.md", f"{cell}{{{{ {guess('a')} }}}} {{{{ {guess('b')} }}}}")
    book.build()
    assert book.text().split() == [str(eval(guess("model"), scope))] * 2
