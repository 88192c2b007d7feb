"""Small books in temporary folders, built and served by the real MkDocs."""

import functools
import http.server
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import textwrap
import threading
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from bs4 import BeautifulSoup

from tests.support import ROOT, run_module, start_module

PLAIN_CONFIG = """\
site_name: Test
theme: {name: mkdocs, highlightjs: false}
plugins: [ashcore]
markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - footnotes
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.superfences
  - pymdownx.tabbed: {alternate_style: true}
"""
MATERIAL_CONFIG = PLAIN_CONFIG.replace("mkdocs, highlightjs", "material, font").replace(
    "[ashcore]", "[search, ashcore]"
)
_PATIENCE_SECONDS = 60
# pytest, readline, scikit-learn and Polars set these, which would make `make book`'s results stale.
_SET_BY_THE_TEST_RUN = ("PYTEST_", "COLUMNS", "LINES", "KMP_", "_RJEM_")


class Book:
    def __init__(self, root, config=PLAIN_CONFIG):
        self.root = Path(root)
        self.site = self.root / "site"
        self.python = sys.executable
        self.pool = None
        self.env = {"NO_MKDOCS_2_WARNING": "1", "SOURCE_DATE_EPOCH": "1700000000"}
        if config:
            self.write("mkdocs.yml", config)
            self.write("docs/index.md", "# Home\n")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def replace(self, name, old, new):
        text = self.read(name)
        assert old in text
        self.write(name, text.replace(old, new).encode())

    def settings(self, text):
        self.write("mkdocs.yml", f"{self.read('mkdocs.yml')}extra: {{ashcore: {{{text}}}}}\n")

    def analysis(self, name, body, extra="", top=""):
        """An analysis whose function has this body, in a module of its own."""
        function = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
        self.write(f"{name}_code.py", f"{textwrap.dedent(top)}\ndef analyse():\n{function}\n")
        self.write(f"config/analyses/{name}.yml", f"run: {name}_code:analyse\n{extra}\n")

    def environment(self):
        own = {k: v for k, v in os.environ.items() if not k.startswith(_SET_BY_THE_TEST_RUN)}
        return own | self.env

    def run(self, module, *arguments):
        done = run_module(
            module, *arguments, cwd=self.root, env=self.environment(), python=self.python
        )
        done.log = done.stdout + done.stderr
        done.ran = ran_in(done.log)
        return done

    def start(self, module, *arguments, log=os.devnull):
        return start_module(module, *arguments, cwd=self.root, env=self.environment(), log=log)

    def ashcore(self, *arguments):
        return self.run("ashcore", *arguments)

    def try_build(self, *options):
        return self.run("mkdocs", "build", *options)

    def build(self, *options):
        done = self.try_build(*options)
        assert done.returncode == 0, done.log
        return done

    def failed_build(self, *options):
        done = self.try_build(*options)
        assert done.returncode != 0, done.log
        return done.log

    def page(self, name=""):
        """The main content of a built page."""
        path = self.site / name / "index.html"
        path = path if path.exists() else self.site / f"{name}.html"
        return content_of(path.read_text(encoding="utf-8"))

    def text(self, name=""):
        return words(self.page(name))

    def files(self):
        paths = (path for path in self.site.rglob("*") if path.is_file())
        return {path.relative_to(self.site).as_posix(): path.read_bytes() for path in paths}

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "--initial-branch=main")
            self.write(".gitignore", "site/\n__pycache__/\nout/\n")
        self.git("add", "--all")
        self.git("commit", "--message=Change")

    @contextmanager
    def serve(self, *options, wait=True):
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "log")
            log.touch()
            server = Server(self, options, log)
            try:
                if wait:
                    server.wait_for_log("Serving on")
                yield server
            finally:
                server.process.terminate()
                server.process.wait()


def part_of_the_real_book(root, pages, analyses):
    """A copy of this project's code and config with only some pages and analyses."""
    half_written = shutil.ignore_patterns("*.pyc.*")  # Whole bytecode saves compiling the copy.
    for folder in ("ashcore", "config", "hooks"):
        shutil.copytree(ROOT / folder, root / folder, ignore=half_written)
    for file in (root / "config/analyses").iterdir():
        if file.stem not in analyses:
            file.unlink()
    config = (ROOT / "mkdocs.yml").read_text(encoding="utf-8")
    config = re.sub(r"(?ms)^(nav|validation):.*?(?=^\S|\Z)", "", config)
    if not any(page.endswith(".zh.md") for page in pages):  # a second edition takes seconds
        config = re.sub(r"(?ms)^plugins:.*?(?=^\S)|^  - hooks/(?!live)\w+.py\n", "", config)
    book = Book(root, config + "\nvalidation: {links: {not_found: info}}\n")
    for page in pages:
        book.write(f"docs/{page}", (ROOT / "docs" / page).read_bytes())
    return book


def ran_in(log):
    return sorted(re.findall(r"running ([\w-]+):", log))


def content_of(html):
    soup = BeautifulSoup(html, "html.parser")
    return soup.select_one("article, [role=main]")


def words(element):
    return " ".join(element.get_text().split())


def eventually(probe, describe=lambda: ""):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (found := probe()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.05)
    return found


class Server:
    def __init__(self, book, options, log):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.url = f"http://{address}/"
        self._log = log
        self.process = book.start("mkdocs", "serve", "--dev-addr", address, *options, log=log)

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8", errors="replace")

    def wait_for_log(self, text):
        eventually(lambda: text in self.log, lambda: self.log)

    def text(self, name=""):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(self.url + name, timeout=_PATIENCE_SECONDS) as response:
                return words(content_of(response.read().decode()))
        except urllib.error.URLError as error:
            return str(error)

    def wait_for(self, expected, name=""):
        def shown():
            text = self.text(name)
            return expected in text and text

        return eventually(shown, lambda: f"{self.text(name)}\n{self.log}")

    def builds(self):
        return self.log.count("Building documentation...")


@contextmanager
def static_server(folder):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    handler = functools.partial(Quiet, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
