"""Installed packages are inputs. Python's own hooks record imports under both ways of tracing."""

import sysconfig
import venv

from tests.books import part_of_the_real_book
from tests.support import ON_WINDOWS


def test_installed_packages_are_inputs(book, tmp_path):
    venv.create(tmp_path / "venv", symlinks=not ON_WINDOWS)
    (packages,) = (tmp_path / "venv").rglob("site-packages")
    (packages / "ours.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    )
    (packages / "thing.py").write_text("V = 1")
    (packages / "thing-1.0.dist-info").mkdir()
    (packages / "thing-1.0.dist-info/RECORD").write_text("thing.py,,\n")
    book.python = tmp_path / ("venv/Scripts/python.exe" if ON_WINDOWS else "venv/bin/python")
    book.analysis("a", "import thing\nreturn {'v': thing.V}")
    book.analysis("b", "return {}")
    book.build()
    (packages / "thing-1.0.dist-info").rename(packages / "thing-1.1.dist-info")
    done = book.build()
    assert done.ran == ["a"]
    assert "the package thing changed from 1.0 to 1.1" in done.log
    (packages / "thing.py").write_text("V = 22")
    assert "running a: <site>/thing.py changed" in book.build().log


def test_ashcores_own_modules_are_inputs(tmp_path):
    book = part_of_the_real_book(tmp_path, [], ["feedback", "delay", "variance"])
    book.build()
    for file, ran in [
        ("chapters/delay.py", ["delay"]),
        ("games/feedback.py", ["delay", "feedback"]),
        ("story/__init__.py", []),
    ]:
        book.write(f"ashcore/{file}", (book.read(f"ashcore/{file}") + "EDITED = True\n").encode())
        assert book.build().ran == ran
