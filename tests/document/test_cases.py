"""Each output's handlers, run on the HTML in cases.yml with no build."""

import re
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import get_args

import pytest
import yaml

from ashcore.document.nodes import Kind, Node
from ashcore.document.reader import read_fragment
from ashcore.languages.words import Words
from ashcore.pages.model.latex import Typesetter
from ashcore.publish.printing.for_print import PageForPrint
from ashcore.publish.printing.manuscript import Division
from ashcore.publish.printing.pictures import Pictures
from ashcore.publish.printing.typst_book import TypstWriter
from ashcore.publish.printing.xhtml import xhtml_of
from ashcore.review.pages import reading

CASES = yaml.safe_load(Path(__file__).with_name("cases.yml").read_text(encoding="utf-8"))
each_case = pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])


def chapter(html, site):
    (site / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1"/>')
    page = PageForPrint("c1", "", "", Pictures(site), Words("en", {}), Typesetter({}))
    return Division("chapter", "c1", 1, Node("heading"), page.body(html), page.footnotes)


def without_digests(text):
    return re.sub(r"[0-9a-f]{64}", "DIGEST", re.sub(r"[0-9a-f]{16}\.svg", "PICTURE", text))


@each_case
def test_typst(case, tmp_path):
    division = chapter(case["html"], tmp_path)
    made = TypstWriter(division, (), 400, True).blocks(division.body)
    assert without_digests(made) == case["typst"]


@each_case
def test_xhtml(case, tmp_path):
    blocks = map(xhtml_of, chapter(case["html"], tmp_path).body.children)
    made = "".join(ET.tostring(each, encoding="unicode") for each in blocks)
    assert without_digests(made) == case["xhtml"]


@each_case
def test_blocks_for_a_review(case):
    blocks = reading.read_fragment(case["html"])
    assert [[each.kind, without_digests(each.text)] for each in blocks] == case["blocks"]


def test_every_kind_of_node_has_a_case():
    seen = {node.kind for case in CASES for node in read_fragment(case["html"]).walk()}
    assert seen == {kind for group in get_args(Kind) for kind in get_args(group)}


@pytest.mark.parametrize("tag", ["<div>", "<span>", "<table><tr><td>", "<blockquote>", "<ul><li>"])
def test_very_deep_markup_keeps_its_text(tag, tmp_path):
    html = tag * 2000 + "deep"
    assert reading.read_fragment(html)[-1].text.strip() == "deep"
    assert chapter(html, tmp_path).body.plain_text() == "deep"


def test_each_part_of_a_divided_table_repeats_all_the_labels_of_its_rows(tmp_path):
    numbers = '<td class="ash-numeric">123456789' * 12
    rows = "".join(f"<tr><td>{a}<td>{b}{numbers}" for a in ("old", "new") for b in ("hen", "cow"))
    division = chapter(f"<table>{rows}</table>", tmp_path)
    parts = TypstWriter(division, (), 400, True).blocks(division.body).split("#grid-of")[1:]
    assert len(parts) > 1
    assert {(part.count('"old"'), part.count('"hen"')) for part in parts} == {(2, 2)}
