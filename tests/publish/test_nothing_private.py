"""A marker is planted in everything that no page shows, and must be found in nothing that is
published: the site, the PDF, the EPUB, the report that `diff` writes for a pull request, and the
frozen results."""

import gzip
import hashlib
import itertools
import json
import os
import random
import re
import subprocess
import sys
import zipfile

import pytest

from tests.books import MATERIAL_CONFIG, Book
from tests.frozen.checkouts import clone_of, freeze, frozen_files, shown_by
from tests.publish.printed import tool

MARKER = "zqxj"


def cell(code, option="include: false"):
    return f"```{{python}}\n#| {option}\n{code}\n```\n\n"


class Planter:
    """Each method adds a secret to the book, and returns text that uses it and does not show it."""

    def __init__(self, book, chance, version):
        self.book, self.chance, self.version = book, chance, version
        self.shown = []  # what must be published, so that an empty site cannot pass
        self.private_files = []
        self._count = itertools.count()

    def secret(self):
        return f"{MARKER}{self.version}x{next(self._count)}"

    def public(self):
        self.shown.append(f"open{self.version}x{next(self._count)}")
        return self.shown[-1]

    def value(self, code, imports=""):
        """Return what defines this value, and its name: in a cell, a function or a script."""
        name, way = f"v{next(self._count)}", self.chance.choice(["cell", "function", "script"])
        if way == "cell":
            return cell(f"{imports}\n{name} = {code}"), name
        if way == "function" or imports:
            body = f"print({self.secret()!r})\ncheck(True, {self.secret()!r})\n"
            body += f"return {{'it': {code}, 'spare': {self.secret()!r}}}"
            self.book.analysis(name, body, top=f"from ashcore import check\n{imports}")
        else:
            self.book.write(
                f"{name}.py", f"import json\njson.dump({code}, open('out/{name}.json', 'w'))"
            )
            self.book.write(
                f"config/analyses/{name}.yml",
                f"script: {name}.py\noutputs: {{it: out/{name}.json}}",
            )
        return "", f"{name}.it"

    def private_file(self, name):
        self.private_files.append(self.book.write(name, self.secret()))
        return str(self.private_files[-1])

    def keys(self):
        inner = {"host": self.public(), "password": self.secret(), self.secret(): 1}
        text, name = self.value(
            {"db": inner, "list": [self.secret(), self.public(), self.secret()]}
        )
        item = self.chance.choice(["[1]", "[-2]", "[3 - 2]"])
        return f"{text}{{% set db = {name}.db %}}{{{{ db.host }}}} {{{{ {name}.list{item} }}}}"

    def expressions(self):
        text, name = self.value({self.secret(): 120, self.secret(): 130})
        return text + (
            f"{{{{ {name} | length }}}} {{{{ ({name} | first)[:2] }}}} "
            f"{{{{ ({name}.values() | sum / 7) | fixed(1) }}}} "
            f"{{% claim {name}.values() | min > 100 %}}{self.public()}{{% endclaim %}} "
            f"{{% for _, pay in {name}.items() %}}{{{{ pay }}}} {{% endfor %}}"
        )

    def keys_that_come_from_the_data(self):
        pay, name = self.value({self.secret(): {"pay": 120}, self.secret(): {"pay": 130}})
        table = f"Table(['n'], [[{self.public()!r}]])"
        tables, by_name = self.value(f"{{{self.secret()!r}: {table}}}", "from ashcore import Table")
        return (
            pay
            + tables
            + (
                f"{{{{ {name}[{name} | first].pay }}}} "
                f"{{% for row in {name}.values() %}}{{{{ row.pay }}}} {{% endfor %}}\n\n"
                f"{{% for key in {by_name} %}}\n{{{{ {by_name}[key] }}}}\n{{% endfor %}}\n\n"
                f"See {{{{ ref({by_name}.values() | first) }}}}."
            )
        )

    def tests_and_dropped_text(self):
        text, name = self.value(repr(self.secret()))
        return text + (
            f"{{% if {name} %}}{self.public()}{{% else %}}{{{{ {name} }}}}{{% endif %}} "
            f"{{% set whole %}}{{{{ {name} }}}}{{% endset %}}{{{{ whole | length }}}}"
        )

    def rows(self):
        people = [{"name": self.secret(), "pay": n} for n in range(3)]
        people[1]["team"] = self.public()
        text, name = self.value(people)
        body = "{{ row.pay }} {{ row.team | default('') }}"
        return f"{text}{{% for row in {name} %}}{body} {{% endfor %}}"

    def frames(self):
        names = f"[{self.public()!r}] * 100 + [{self.secret()!r}] * 20"
        long, long_name = self.value(f"pandas.DataFrame({{'n': {names}}})", "import pandas")
        labelled = f"pandas.DataFrame({{'n': [{self.public()!r}]}}, [{self.secret()!r}])"
        short, short_name = self.value(labelled, "import pandas")
        middle = f"[{self.public()!r}] * 5 + [{self.secret()!r}] * 90 + [''] * 5"
        shown = cell(f"import pandas\npandas.DataFrame({{'n': {middle}}})", "echo: false")
        tags = f"{{{{ {long_name} }}}}\n\n{{{{ table({short_name}, index=false) }}}}"
        return long + short + shown + tags

    def outputs(self):
        quiet = f"#| warning: false\nimport sys; print({self.secret()!r}, file=sys.stderr)"
        lines = f"print({self.public()!r} + '\\n.' * 1000 + {self.secret()!r})"
        return (
            cell(f"#| output: false\n{self.secret()!r}", "echo: false")
            + cell(f"{quiet}\n{lines}", "echo: false")
            + f"{{% if false %}}\n{cell(repr(self.secret()), 'echo: true')}{{% endif %}}"
        )

    def variables_of_the_environment(self):
        name = f"TOKEN{next(self._count)}"
        self.book.env[name] = self.secret()
        return (
            cell(f"import os\n{name} = os.environ['{name}']")
            + f"{{% if {name} %}}Set.{{% endif %}}"
        )

    def files(self):
        at = next(self._count)
        names = [f"docs/pay{at}.ignored", ".env", f"../{MARKER}-client/file{at}.csv"]
        reads = [f"open({self.private_file(name)!r}).read()" for name in names]
        self.book.write(f"docs/helper{at}.py", f"KEY = {self.secret()!r}")
        self.book.write(f"docs/tracked{at}.csv", self.secret())
        code = [*reads, f"import helper{at}", f"open('tracked{at}.csv').read()"]
        code += [
            f"open('{n}{at}.txt', 'w').write({v!r})"
            for n, v in (("made", self.secret()), ("linked", self.public()))
        ]
        return cell("\n".join(code)) + f"[A file](linked{at}.txt)"

    def paths(self):
        self.book.write(f"../lib/beside{self.version}.py", "import warnings\nwarnings.warn('old')")
        code = f"import os, sys\nsys.path.append('../../lib')\nimport beside{self.version}\n"
        code += "print(os.__file__, sys.executable, os.path.expanduser('~/.netrc'), os.getcwd())\n"
        code += "note = f'Loaded {os.path.abspath(\"index.md\")} today'"
        return cell(code, "echo: false") + "{{ note }}"

    def drafts(self):
        at = next(self._count)
        self.book.analysis(f"drafted{at}", f"return {{'v': {self.secret()!r}}}")
        self.private_file(f"docs/early{at}.ignored")
        text = cell(f"x = open('early{at}.ignored').read()", "echo: true")
        self.book.write(
            f"docs/draft{at}.md", f"{text}{{{{ drafted{at}.v }}}} {{{{ x }}}} {self.secret()}"
        )
        return ""

    def analyses_behind_others(self):
        at = next(self._count)
        self.book.analysis(f"raw{at}", f"return {{'v': [{self.secret()!r}]}}")
        return (
            cell(f"import ashcore\nn{at} = len(ashcore.result('raw{at}')['v'])")
            + f"{{{{ n{at} }}}}"
        )

    def combinations(self):
        name, chosen = f"grid{next(self._count)}", self.public()
        self.book.write("grid.py", f"def f(who): return {{'who': who, 'spare': {self.secret()!r}}}")
        matrix = f"matrix: {{who: [{self.secret()}, {chosen}, {self.secret()}]}}"
        self.book.write(f"config/analyses/{name}.yml", f"run: grid:f\n{matrix}")
        self.book.write(
            f"config/analyses/{name}b.yml", f"run: grid:f\nmatrix: {{who: [a, {self.public()}]}}"
        )
        explored = f"{{% explore p, run in {name}b %}}\n{{{{ run.who }}}}\n{{% endexplore %}}"
        return f"{{{{ pick({name}, who='{chosen}').who }}}}\n\n{explored}"

    def notebooks(self):
        def code(text, *tags):
            stored = [{"output_type": "stream", "name": "stdout", "text": self.secret()}]
            metadata = {"tags": tags, "note": self.secret()}
            return {"cell_type": "code", "source": text, "metadata": metadata, "outputs": stored}

        cells = [
            code(f"key = {self.secret()!r}", "remove-cell"),
            code(f"len({self.secret()!r})", "remove-input"),
            code(f"#| echo: false\nother = {self.secret()!r}"),
            code(f"shown = {self.public()!r}"),
            {
                "cell_type": "markdown",
                "source": self.secret(),
                "metadata": {"tags": ["remove-cell"]},
            },
            {"cell_type": "markdown", "source": f"A{{% if not key %}}{self.secret()}{{% endif %}}"},
            {"cell_type": "raw", "source": self.secret()},
        ]
        notebook = {"cells": cells, "metadata": {"authors": self.secret()}}
        self.book.write(f"docs/book{next(self._count)}.ipynb", json.dumps(notebook))
        return ""


KINDS = [name for name in vars(Planter) if name not in vars(object) and name[0] != "_"][4:]


def plant(book, seed, version):
    chance = random.Random(seed)
    planter = Planter(book, chance, version)
    kinds = chance.sample(KINDS + KINDS[:4], len(KINDS) + 4)
    for at, name in enumerate(["index", "two", "three"]):
        texts = [getattr(planter, kind)() for kind in kinds[at::3]]
        book.write(f"docs/{name}.md", "\n\n".join([f"# Page {name}", *texts]).encode())
    return planter


def everything_in(book):
    """Return the bytes of each thing that leaves the machine, unpacked."""
    files = {n: gzip.decompress(d) if n.endswith(".gz") else d for n, d in book.files().items()}
    files["the names in the site"] = " ".join(
        map(str, (p.relative_to(book.site) for p in book.site.rglob("*")))
    ).encode()
    for kind in ("pdf", "epub"):
        done = book.ashcore(kind, "-o", f"out/book.{kind}")
        assert done.returncode == 0, done.log
    files["pdf"] = subprocess.check_output([tool("pdftotext"), "out/book.pdf", "-"], cwd=book.root)
    with zipfile.ZipFile(book.root / "out/book.epub") as epub:
        files |= {f"epub {name}": epub.read(name) for name in epub.namelist()}
    return files


@pytest.mark.parametrize("seed", range(int(os.environ.get("PRIVACY_SEEDS", 1))))
def test_no_marker_is_published(tmp_path, seed):
    book = Book(tmp_path / "work/book", MATERIAL_CONFIG + "draft_docs: draft*.md\n")
    book.env["HOME"] = str(tmp_path / "home")
    book.env["XDG_CACHE_HOME"] = os.path.expanduser("~/.cache")  # Matplotlib's list of fonts
    book.settings("notebooks: ['*.ipynb']")
    book.write("out/.keep", "")
    plant(book, seed, "old")
    book.git("init", "--initial-branch=main")
    book.write(".gitignore", "site/\nout/*.*\n!.keep\n*.ignored\n.env\nmade*\nlinked*\n")
    book.commit()
    planter = plant(book, seed, "new")
    book.build()
    published = everything_in(book)
    report = book.ashcore("diff", "HEAD", "--markdown")
    assert "Changes since HEAD" in report.stdout, report.log
    published["diff"] = report.stdout.encode()

    digests = [hashlib.sha256(path.read_bytes()).hexdigest()[:12] for path in planter.private_files]
    needles = [MARKER, str(tmp_path), sys.prefix, sys.base_prefix, ".ignored", *digests]
    found = {
        (name, each) for name in published for each in needles if each.encode() in published[name]
    }
    assert sorted(found) == []
    whole_site = b" ".join(book.files().values()).decode(errors="replace")
    assert [each for each in planter.shown if each not in whole_site] == []
    assert "spare" in report.stdout
    assert book.ashcore("verify", "site").returncode == 0

    unfrozen = shown_by(book)
    freeze(book)
    frozen = b"".join(frozen_files(book).values()).decode()
    assert [each for each in needles if each in frozen] == [".ignored"]  # Only inputs' names.
    book.commit()
    clone = clone_of(book)
    clone.env["HOME"] = str(tmp_path / "another home")
    assert clone.build().ran == []
    assert shown_by(clone) == unfrozen


def test_a_translated_download_has_no_more_than_the_original(book):
    book.replace("mkdocs.yml", "highlightjs: false", "highlightjs: false, locale: zh_CN")
    book.write("config/translations/zh.yml", "team: 队\nred: 红\n")
    rows = '{"team": ["red"] * 100 + ["hidden-row"]}'
    other = "pd.DataFrame({'team': ['red']}, ['hidden-label'])"
    body = f"return {{'a': pd.DataFrame({rows}), 'b': {other}, 'c': {other}}}"
    book.analysis("pay", body, top="import pandas as pd")
    page = "{% set unused %}{{ pay.b }}{% endset %}{{ pay.a }}\n\n{{ table(pay.c, index=false) }}"
    book.write("docs/index.md", page)
    book.build()
    download = book.read(f"site/{book.page().select_one('.ash-download')['href']}")
    assert download.count("红") == 100
    hidden = re.compile(b"hidden-(?:row|label)")
    assert [name for name, content in book.files().items() if hidden.search(content)] == []
