import pytest
from hypothesis import given
from hypothesis import strategies as st

from ashcore import InputError
from ashcore.games.ashdeck.spec import Spec, load_spec
from ashcore.games.web.inline import KERNEL, kernel_within, playable_page, web_file
from ashcore.games.web.markup import outside_references, spec_within
from tests.games.reference import SPEC, spec_data

REFERENCE = load_spec(SPEC)
PIECES = ["</script>", "<!--", "<script>", "$spec", "\\", '"', "&amp;", "重", "\u2028", "\0", "\r"]


def test_the_page_holds_the_kernel_untouched_and_names_no_other_file():
    page = playable_page(REFERENCE, "deck.json")
    assert kernel_within(page) == web_file(KERNEL)
    assert outside_references(page) == []
    assert outside_references(f"<script>{web_file(KERNEL)}</script>") == []


@given(st.lists(st.sampled_from(PIECES), max_size=5))
def test_any_card_name_comes_back_whole(pieces):
    name = f"a{''.join(pieces)}z"
    spec = Spec.model_validate(spec_data(cards=[{"id": name, "count": 1, "cost": 0}]))
    assert spec_within(playable_page(spec, name))["cards"][0]["id"] == name


@pytest.mark.parametrize("text", ["</script>", "</SCRIPT ", "<!--"])
def test_a_kernel_that_would_end_its_script_is_refused(text):
    with pytest.raises(InputError, match=r"kernel\.js holds '<"):
        playable_page(REFERENCE, "deck.json", f"// {text}")


@pytest.mark.parametrize(
    "html",
    [
        '<img src="other">',
        "<LINK HREF=other>",
        '<svg><use xlink:href="other"/></svg>',
        '<p style="background: url(other)">',
        '<style>@import "other";</style>',
        "<style>@font-face { src: url('other') }</style>",
        '<script type="module">import { a } from "other";</script>',
        '<script type="module">import "other";</script>',
        "<script>import('other')</script>",
        "<script>fetch(`other`)</script>",
    ],
)
def test_an_outside_reference_is_found(html):
    assert outside_references(html) == ["other"]


def test_what_stays_inside_the_file_is_no_reference():
    html = '<a href="#top">url(a)</a><img src="data:,"><script>// from "b"\n</script>'
    assert outside_references(html) == []
