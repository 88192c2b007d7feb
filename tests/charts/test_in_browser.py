"""Real text boxes, measured in Chromium."""

from ashcore import Figure
from tests.charts import gallery

# A text's box is a whole line high, so stacked lines may share its empty top and bottom.
FAULTS = """() => [...document.querySelectorAll('svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect(), name = svg.parentNode.id, faults = [];
    const scale = frame.width / svg.viewBox.baseVal.width;
    const shapes = [...svg.children].filter(e => e.getBBox && e.tagName != 'pattern');
    for (const shape of shapes) {
        const box = shape.getBoundingClientRect();
        if (!box.width && !box.height) continue;
        if (box.left < frame.left - 0.5 || box.right > frame.right + 0.5
            || box.top < frame.top - 0.5 || box.bottom > frame.bottom + 0.5)
            faults.push(`${name}: ${shape.tagName} '${shape.textContent}' is clipped`);
    }
    const texts = shapes.filter(e => e.tagName == 'text')
        .map(e => [e.textContent, e.getBoundingClientRect()]);
    texts.forEach(([label, a], index) => texts.slice(index + 1).forEach(([other, b]) => {
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > 1.5 * scale && down > 2.5 * scale)
            faults.push(`${name}: '${label}' overlaps '${other}'`);
    }));
    return faults;
})"""
TEXT_SIZES = """() => [...document.querySelectorAll('svg')].map(svg =>
    svg.getAttribute('font-size')
    * svg.getBoundingClientRect().width / svg.viewBox.baseVal.width)"""


def show(browser, charts, width, colour="black"):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.set_content(
        "<style>svg {max-width: 100%; height: auto}</style>"
        f"<body style='margin: 16px; color: {colour}'>"
        + "".join(f"<div id='{name}'>{Figure(svg).svg}</div>" for name, svg in charts.items())
    )
    return page


def test_nothing_is_clipped_and_no_labels_overlap(browser):
    charts = gallery.everyday() | gallery.awkward()
    for width in (375, 1200):
        assert show(browser, charts, width).evaluate(FAULTS) == []


def test_the_measurement_finds_clipping_and_overlap(browser):
    chart = gallery.bars({"first": 1, "second": 2})
    labels = {label.text: label for label in chart.iter("text")}
    labels["first"].set("x", "-5")
    labels["second"].attrib = labels["0"].attrib
    assert show(browser, {"broken": chart}, 1200).evaluate(FAULTS) == [
        "broken: text 'first' is clipped",
        "broken: text 'second' is clipped",
        "broken: '0' overlaps 'second'",
    ]


def test_text_is_legible_on_a_phone_modest_on_a_desktop_and_in_the_colour_of_the_page(browser):
    charts = gallery.everyday()
    assert min(show(browser, charts, 375).evaluate(TEXT_SIZES)) >= 10
    page = show(browser, charts, 1200, "rgb(1, 2, 3)")
    assert max(page.evaluate(TEXT_SIZES)) <= 16
    fills = page.eval_on_selector_all("text", "all => all.map(e => getComputedStyle(e).fill)")
    assert set(fills) == {"rgb(1, 2, 3)"}
