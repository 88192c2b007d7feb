// How the book looks. Its text follows this file, as calls of these functions.

#let given = json("book.json")
#let words = given.words
#let accent = rgb("#1d4f91")
#let faint = luma(95)
#let hairline = 0.4pt + luma(170)

#let with-cjk(latin, cjk) = {
  let first = if given.is_cjk { (name: latin, covers: "latin-in-cjk") } else { latin }
  (first, ..cjk, latin)
}
#let mono-fonts = ("DejaVu Sans Mono", ..given.cjk_sans)

#set document(title: given.title, author: given.authors, description: given.description)
#set text(
  font: with-cjk("Libertinus Serif", given.cjk_serif),
  size: 10.5pt,
  lang: given.language,
  region: given.region,
  costs: (hyphenation: 300%),
)
#set par(justify: true, leading: if given.is_cjk { 0.8em } else { 0.62em }, spacing: 1.15em)
#set list(indent: 0.4em, spacing: 0.75em)
#set enum(indent: 0.4em, spacing: 0.75em)
#show math.equation: set text(font: ("STIX Two Math", ..given.cjk_serif), size: 0.96em)
#show link: it => if type(it.dest) == str { text(fill: accent, hyphenate: false, it) } else { it }
#show heading: set text(hyphenate: false)
#show heading: set par(justify: false)

// References

#let anchor(id) = [#metadata(none)#label(id)]
#let page-of(id) = context str(locate(label(id)).page())
#let on-page(pattern, id) = {
  let (before, after) = pattern.split("{page}")
  [#before#page-of(id)#after]
}
#let refer(id, is-far, body) = link(label(id), body + if is-far { on-page(words.on_page, id) })
#let pages-of(ids) = context {
  for id in ids.dedup(key: id => locate(label(id)).page()) [, #link(label(id), page-of(id))]
}
#let cited-on(ids) = context {
  let place(id) = locate(label(id)).page()
  let back(id) = link(label(id), box(text(fill: faint, size: 0.9em, on-page(words.cited_on, id))))
  ids.dedup(key: place).sorted(key: place).map(back).join(" ")
}

// Pages

#let running-head = context {
  let now = here().page()
  let begun = query(<opening>).filter(each => each.location().page() <= now)
  if begun != () and begun.last().location().page() < now {
    set text(size: 8.5pt, fill: faint)
    set par(justify: false)
    block(stroke: (bottom: hairline), inset: (bottom: 5pt), grid(
      columns: (1fr, 2fr), align: (left + bottom, right + bottom), column-gutter: 1em,
      smallcaps(given.title), emph(begun.last().value),
    ))
  }
}
#set page(
  width: given.width * 1pt,
  height: given.height * 1pt,
  margin: (x: given.margin * 1pt, top: 70pt, bottom: 62pt),
  numbering: "1",
  header: running-head,
  footer: context align(center, text(size: 9pt, str(here().page()))),
)

#let opening(title) = [#metadata(title)<opening>]
#let titled(level, size, (body, notes), style: it => it, ..options) = {
  show heading: it => block(text(size: size, it.body + notes))
  let body = style(body)
  heading(level: level, body, ..options)
}
#let part(depth, ids, title, body, _) = page(header: none, footer: none, {
  opening(title)
  ids.map(anchor).join()
  v(30%)
  align(center, { titled(depth, 24pt, body); v(0.6em); line(length: 20%, stroke: 1pt + accent) })
})
// A group's name stands above the title of its first chapter.
#let group(depth, ids, title, body, starts-page) = {
  if starts-page { pagebreak(weak: true) }
  place(top, dy: (depth - 1) * 11pt, {
    ids.map(anchor).join()
    text(fill: accent, titled(depth, 11pt, body, style: smallcaps))
  })
}
#let chapter(depth, ids, title, body, starts-page) = {
  if starts-page { pagebreak(weak: true) }
  opening(title)
  ids.map(anchor).join()
  v(calc.max(depth, 3) * 11pt)
  block(below: 1.6em, titled(depth, 21pt, body))
}
#let section(depth, rank, is-listed, anchors, body) = block(
  sticky: true, breakable: false, above: if rank == 1 { 1.7em } else { 1.3em }, below: 0.85em,
  anchors + titled(
    depth + rank, (13.5pt, 11.5pt).at(rank - 1, default: 10.5pt), body,
    outlined: is-listed, bookmarked: true,
  ),
)

// Text

#let value = text.with(hyphenate: false)
#let mono = text.with(font: mono-fonts, size: 0.8em, hyphenate: false, ligatures: false)
#let key(body) = box(stroke: hairline, radius: 2pt, inset: (x: 2pt), outset: (y: 2pt), mono(body))
#let whole = block.with(width: 100%, breakable: false)
#let lead-in(body) = block(sticky: true, width: 100%, par(body))
#let title-line(body) = block(sticky: true, below: 0.7em, strong(body))
#let remark-line(body) = block(sticky: true, text(size: 0.9em, fill: faint, body))
#let file-line(body) = block(sticky: true, below: 0.45em, text(size: 0.85em, fill: faint, mono(body)))
#let rule = align(center, line(length: 30%, stroke: hairline))
#let checks(..items) = {
  set par(justify: false, hanging-indent: 1em)
  set text(size: 0.92em)
  list(marker: none, indent: 0pt, body-indent: 0pt, spacing: 0.65em, ..items)
}
#let references(..items) = {
  set par(justify: false, hanging-indent: 1.8em)
  for item in items.pos() { block(breakable: false, item) }
}
#let aside(kind, is-small, body) = {
  let colour = if kind in ("warning", "caution", "attention") { rgb("#c77700") }
    else if kind in ("danger", "failure", "error", "bug") { rgb("#b3261e") }
    else if kind in ("tip", "success", "hint", "example") { rgb("#1b6b3a") }
    else if kind in ("quote", "tab", "ash-fold", "") { luma(150) }
    else { accent }
  if kind == "elsewhere" {
    set par(justify: false)
    block(width: 100%, stroke: hairline, inset: 14pt, radius: 3pt, breakable: false, align(center, body))
  } else {
    block(
      width: 100%, stroke: (left: 1.5pt + colour), inset: (left: 10pt, y: 3pt), spacing: 1.2em,
      breakable: not is-small, text(size: 0.95em, body),
    )
  }
}
#let pointer-line(body) = block(above: 0.7em, width: 100%, align(right, text(size: 0.9em, fill: faint, body)))
#let theorem(kind, is-small, body) = block(
  width: 100%, spacing: 1.3em, breakable: not is-small,
  ..if kind == "proof" { (:) }
    else if kind == "solution" { (stroke: (left: 1.5pt + luma(150)), inset: (left: 10pt, y: 3pt)) }
    else if kind in ("exercise", "example", "remark", "algorithm") { (stroke: hairline, inset: 9pt, radius: 2pt) }
    else { (fill: accent.lighten(93%), inset: 9pt, radius: 2pt) },
  body + if kind == "proof" { block(above: 0.4em, width: 100%, align(right, $square$)) },
)
#let book-index(body) = columns(2, {
  set text(size: 0.92em)
  set par(justify: false, hanging-indent: 1.5em, spacing: 0.6em)
  set list(marker: none, indent: 0pt, body-indent: 0pt, spacing: 0.6em)
  show list: it => { show list: pad.with(left: 1em); it }
  show strong: it => pad(top: 0.6em, it)
  body
})

// Code

#let ink(token, body) = text(fill: rgb(given.colours.at(token)), body)
#let listing(is-output, lines) = {
  set text(font: mono-fonts, size: given.code_size * 1pt, hyphenate: false, ligatures: false)
  set text(top-edge: 0.8em, bottom-edge: -0.2em)
  set par(justify: false, leading: 0.3em, spacing: 0.3em, linebreaks: "simple")
  set align(left)
  block(
    width: 100%, inset: 6pt, radius: 2pt, spacing: 10pt,
    fill: if not is-output { luma(246) }, stroke: if is-output { hairline },
    for (at, (indent, body)) in lines.enumerate() {
      let line = par(hanging-indent: (indent + 4) * 0.602em, if body == [] { " " } else { body })
      // No page gets fewer than three lines of it.
      let is-held = at < lines.len() - 1 and (at < 2 or at >= lines.len() - 3)
      if is-held { block(sticky: true, spacing: 0.3em, line) } else { line }
    },
  )
}

// Figures, tables and equations

#let exhibit(is-long, body) = block(width: 100%, breakable: is-long, spacing: 1.4em, body)
// Typst lays the book out several times. In the first, every figure floats. One that found room on
// the page of its place in the text, or above it, then returns to that place, and any other heads a later page.
// Both ways take nearly the same room, so the pages soon stop changing.
#let floating(id, body) = place(anchor(id + "-place")) + context {
  let pages(name) = query(label(name)).map(each => each.location().page())
  let shown = anchor(id) + body
  if not given.figures_return { place(bottom, float: true, clearance: 1.6em, whole(shown)) }
  else if pages(id) != () and pages(id) <= pages(id + "-place") { whole(above: 1.5em, shown) }
  else { place(top, float: true, clearance: 1.6em, whole(shown)) }
}
// One that may be too long to float is measured first.
#let floating-if-short(id, body) = context {
  let height = measure(body, width: (given.width - 2 * given.margin) * 1pt).height
  if height < (given.height - 180) * 1pt { floating(id, body) } else { exhibit(true, body) }
}
#let panels(count, parts) = grid(columns: (1fr,) * count, gutter: 10pt, ..parts)
#let caption(above: false, body) = {
  set par(justify: false)
  block(width: 100%, sticky: above, spacing: 0.8em, align(center, text(size: 9pt, body)))
}
#let picture(body) = block(width: 100%, spacing: 0.8em, align(center, body))
#let icon(name) = box(baseline: 15%, image(name, height: 1em))
#let drawn(name, alt, width, shape) = box(layout(room => {
  let tallest = (given.height - 230) * 1pt
  let width = if type(width) == ratio { width * room.width } else { width }
  image(name, alt: alt, width: calc.min(width, room.width, tallest / shape))
}))
#let grid-of(size, columns, heads, head, body, is-short) = {
  set text(size: size, hyphenate: false, number-width: "tabular")
  set par(justify: false, leading: 0.5em)
  align(center, block(breakable: not is-short, stroke: (y: 0.7pt), spacing: 9pt, table(
    columns: columns,
    inset: (x: 0.5em, y: 0.45em),
    stroke: (_, y) => (top: if y == 0 { none } else if y == heads { 0.5pt } else { 0.2pt + luma(200) }),
    ..if head != () { (table.header(..head),) },
    ..body,
  )))
}
#let point = $&$.body
#let displayed(body) = math.equation(math.display(body))
// Typst lets a formula reach into the gap between two lines, so two tall ones would overlap there.
#let with-room(formula) = context {
  let whole = text(top-edge: "bounds", bottom-edge: "bounds", formula)
  if measure(whole).height > 1.45em.to-absolute() { whole } else { formula }
}
// This has no width, and makes a row of a formula taller by `gap`.
#let raised(gap, body) = context box(height: measure(displayed(body)).height / 2 + 0.3em + gap)
#let multline(lines) = context {
  let widest = calc.max(..lines.map(each => measure(displayed(each)).width))
  let side(at) = if at == 0 { left } else if at == lines.len() - 1 { right } else { center }
  let rows = lines.enumerate().map(((at, each)) => align(side(at), box(displayed(each))))
  box(baseline: 40%, grid(columns: widest + 4em, row-gutter: 0.9em, ..rows))
}
#let boxed(body) = context box(stroke: 0.5pt, inset: 3pt, math.equation(math.display(body)))
#let equation(anchors, number, body) = block(width: 100%, breakable: false, layout(room => {
  let shown = math.equation(block: true, body)
  let free = room.width - if number == "" { 0pt } else { 60pt }
  let natural = measure(shown).width
  if natural > free / 0.75 {
    // Too long to shrink, so it runs on over several lines where it can.
    let lines = block(width: free, par(justify: false, leading: 1em, math.equation(math.display(body))))
    let can-break = measure(lines).height > 1.5 * measure(shown).height
    if can-break { (shown, natural) = (align(center, lines), free) }
  }
  // It must fit one page, with room for a box's title and padding.
  let (tall, most) = (measure(shown).height, calc.max(room.height - 60pt, 200pt))
  if natural > free or tall > most {
    let factor = calc.min(free / natural, most / calc.max(tall, most))
    shown = align(center, scale(factor * 100%, reflow: true, box(width: natural, shown)))
  }
  anchors + shown + place(right + horizon, number)
}))

// Title page and contents

#page(header: none, footer: none, {
  set par(justify: false)
  set text(hyphenate: false)
  v(24%)
  text(size: 30pt, weight: "bold", given.title)
  v(0.2em)
  line(length: 25%, stroke: 1.5pt + accent)
  v(0.6em)
  text(size: 13pt, style: "italic", given.description)
  v(3em)
  text(size: 14pt, given.authors.join())
})
#{
  show outline.entry.where(level: 1): it => block(above: 0.95em, strong(it))
  set outline.entry(fill: repeat(gap: 0.35em, text(fill: faint, weight: "regular", ".")))
  opening(words.contents)
  block(below: 1.4em, titled(1, 21pt, (words.contents, []), outlined: false, bookmarked: true))
  outline(title: none, indent: 1.2em)
}
