"""The private parts of Python-Markdown and PyMdown that ashcore relies on."""

from xml.etree.ElementTree import ElementTree, fromstring

from markdown import Markdown

from ashcore.pages.parse import markdown_internals as internals

FENCED = "a\n\n```python\nb = 1\n```"


def test_the_lines_that_were_parsed_lack_fenced_code():
    markdown = Markdown(extensions=["fenced_code"])
    markdown.convert(FENCED)
    assert "a" in internals.lines_parsed(markdown)
    assert "b = 1" not in internals.lines_parsed(markdown)


def test_a_preprocessor_can_be_switched_off():
    markdown = Markdown(extensions=["fenced_code"])
    assert "<pre>" in markdown.convert(FENCED)
    internals.switch_off([markdown.preprocessors["fenced_code_block"]])
    assert "<pre>" not in markdown.reset().convert(FENCED)


def test_the_parser_can_be_replaced():
    markdown = Markdown(extensions=["toc"])
    tree = ElementTree(fromstring("<div><h1>Ours</h1></div>"))
    internals.replace_parser(markdown, lambda lines: tree)
    assert markdown.convert("theirs") == '<h1 id="ours">Ours</h1>'


def test_highlighting_can_be_skipped():
    markdown = Markdown(extensions=["pymdownx.superfences", "pymdownx.inlinehilite"])
    text = f"{FENCED}\n\n`#!python c = 2`"
    assert markdown.convert(text).count('class="highlight"') == 2
    internals.skip_highlighting(markdown)
    html = markdown.reset().convert(text)
    assert "<code>b = 1</code>" in html
    assert "<code>c = 2</code>" in html
