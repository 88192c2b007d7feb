import pytest

from ashcore.engine.schedule.pool import Pool
from ashcore.engine.worker.kernel.ptrace import CHOICE_VARIABLE
from tests.engine.runs import kernel_traces


def _choose(way, monkeypatch):
    if way == "kernel" and not kernel_traces():
        pytest.skip("the kernel does not trace here")
    monkeypatch.setenv(CHOICE_VARIABLE, way)
    return way


@pytest.fixture(params=["kernel", "python"])
def tracing(request, monkeypatch):
    """Runs a test under each way of tracing."""
    return _choose(request.param, monkeypatch)


@pytest.fixture
def kernel(monkeypatch):
    _choose("kernel", monkeypatch)


@pytest.fixture
def python_tracing(monkeypatch):
    _choose("python", monkeypatch)


@pytest.fixture
def kept_pool(book, request):
    """Each `Run` of the book shares one pool, as in a preview, so packages are imported once."""
    for name in {"tracing", "kernel", "python_tracing"}.intersection(request.fixturenames):
        request.getfixturevalue(name)  # A pool chooses its way of tracing as it starts.
    with Pool() as book.pool:
        yield
