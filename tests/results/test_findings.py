import pytest

from ashcore import check, warn
from ashcore.results import recording


def test_checks_and_warnings_are_recorded():
    with recording() as found:
        assert (check([0], "has rows"), check(0, "no")) == (True, False)
        warn("code", "message")
    assert [each[:2] for each in found] == [(True, "has rows"), (False, "no"), ("code", "message")]


def test_outside_a_build_a_false_check_raises():
    with pytest.raises(AssertionError, match="no"):
        check(False, "no")


@pytest.mark.parametrize("test", [iter([False]), [False], "swapped", float("nan"), len])
def test_a_check_that_could_never_fail_is_refused(test):
    with pytest.raises(TypeError, match="one test that can be false"):
        check(test, "message")
