# Each case gives some HTML of a page, and what each output makes of it.
# `blocks` lists the kind and the text of each block that a review compares.

- name: styles and spaces
  html: "<p>A <b>bold</b>\n <i>word</i>.<br>Next</p>"
  typst: '#par[#"A "#strong[#"bold"]#" "#emph[#"word"]#"."#linebreak()#"Next"]'
  xhtml: "<p>A <strong>bold</strong>\n <em>word</em>.<br />Next</p>"
  blocks: [[text, A bold word. Next]]

- name: markup in text stays text
  html: '<p>#eval("1") &lt;b&gt;</p>'
  typst: '#par[#"#eval(\u{22}1\u{22}) <b>"]'
  xhtml: '<p>#eval("1") &lt;b&gt;</p>'
  blocks: [[text, '#eval("1") <b>']]

- name: a heading without its permanent link
  html: '<h2 id="a">Title<a class="headerlink" href="#a">¶</a></h2>'
  typst: '#section(1, 1, true, [#anchor("c1-a")], ([#"Title"], []))'
  xhtml: '<h2 id="c1-a">Title</h2>'
  blocks: [[text, Title]]

- name: a live value
  html: '<p><span class="ash-value" data-ash="0">42</span></p>'
  typst: '#par[#value[#"42"]]'
  xhtml: '<p><span class="value">42</span></p>'
  blocks: [[text, "42"]]

- name: hidden elements and table rows
  html: '<p hidden>a</p><p style="visibility: hidden">b</p><table><tr hidden><td>c</table><p>d</p>'
  typst: '#par[#"d"]'
  xhtml: <p>d</p>
  blocks: [[table, ""], [text, d]]

- name: bullets
  html: <ul><li>a<li>b</ul>
  typst: '#whole[#list(..([#par[#"a"]],[#par[#"b"]],))]'
  xhtml: <ul><li><p>a</p></li><li><p>b</p></li></ul>
  blocks: [[text, a], [text, b]]

- name: a numbered list
  html: <ol start="3"><li>a</ol>
  typst: '#whole[#enum(start: 3, numbering: "1.", ..([#par[#"a"]],))]'
  xhtml: <ol start="3"><li><p>a</p></li></ol>
  blocks: [[text, a]]

- name: definitions
  html: <dl><dt>a<dd>b</dl>
  typst: "#title-line[#\"a\"]\n\n#pad(left: 1.2em)[#par[#\"b\"]]"
  xhtml: <dl><dt>a</dt><dd><p>b</p></dd></dl>
  blocks: [[text, a], [text, b]]

- name: a quotation and a rule
  html: <blockquote>a</blockquote><hr>
  typst: "#aside(\"quote\", false)[#par[#\"a\"]]\n\n#rule"
  xhtml: <blockquote><p>a</p></blockquote><hr />
  blocks: [[text, a]]

- name: an admonition
  html: <div class="admonition note"><p class="admonition-title">a</p><p>b</p></div>
  typst: "#aside(\"note\", true)[#title-line[#\"a\"]\n\n#par[#\"b\"]]"
  xhtml: <aside class="note"><p class="title">a</p><p>b</p></aside>
  blocks: [[text, a], [text, b]]

- name: tabs
  html: >-
    <div class="tabbed-set"><div class="tabbed-labels"><label>a</label></div><div
    class="tabbed-content"><div class="tabbed-block">b</div></div></div>
  typst: "#aside(\"tab\", true)[#title-line[#\"a\"]\n\n#par[#\"b\"]]"
  xhtml: <aside class="tab"><p class="title">a</p><p>b</p></aside>
  blocks: [[text, a], [text, b]]

- name: a listing with the name of its file
  html: >-
    <div class="highlight"><span class="filename">a.py</span><pre><code><span
    class="k">if</span> x</code></pre></div>
  typst: "#file-line[#\"a.py\"]\n\n#listing(false, ((0, [#ink(\"k\")[#\"if\"]#\" x\"]),))"
  xhtml: <div class="listing"><p class="file">a.py</p><pre><span class="k">if</span> x</pre></div>
  blocks: [[text, a.py], [code, if x]]

- name: a table under its caption
  html: >-
    <figure><figcaption>c</figcaption><table><thead><tr><th>h</thead><tr><td
    class="ash-numeric">1</table></figure>
  typst: >-
    #exhibit(false)[#caption(above: true)[#"c"]#grid-of(9.0pt, 1, 1, (table.cell(x: 0, y: 0,
    colspan: 1, rowspan: 1, align: left, strong[#"h"]),), (table.cell(x: 0, y: 1, colspan: 1,
    rowspan: 1, align: right, [#"1"]),), true)]
  xhtml: >-
    <figure><figcaption>c</figcaption><table><thead><tr><th><p>h</p></th></tr></thead><tbody><tr><td
    class="right"><p>1</p></td></tr></tbody></table></figure>
  blocks: [[text, c], [table, "h\n1"]]

- name: a numbered equation
  html: >-
    <div class="ash-equation"><math><mn>1</mn></math><span class="ash-equation-number">(2)</span></div>
  typst: '#equation([], "(2)", [#"1"])'
  xhtml: >-
    <div class="equation"><math xmlns="http://www.w3.org/1998/Math/MathML"><mn>1</mn></math><span
    class="number">(2)</span></div>
  blocks: [[text, 1(2)]]

- name: a footnote
  html: >-
    <p>a<sup><a class="footnote-ref" href="#n">1</a></sup></p><div class="footnote"><ol><li
    id="n">b</ol></div>
  typst: '#par[#"a"#footnote[#"b"]#label("c1-n")]'
  xhtml: '<p>a<a class="note" href="#c1-n" epub:type="noteref">1</a></p>'
  blocks: [[text, a^1], [text, b]]

- name: an explorable passage
  html: >-
    <div class="ash-explore"><form class="ash-controls"><label class="ash-control" data-name="m.n"
    data-values="[1, 2]"><span>n</span> <input type="range" value="1"> <output>2</output></label></form>a</div>
  typst: "#remark-line[#\"Shown with n = 2. On the book's site you can choose other values.\"]\n\n#par[#\"a\"]"
  xhtml: <p class="remark">Shown with n = 2. On the book's site you can choose other values.</p><p>a</p>
  blocks: [[text, "n [range 1] 2"], [text, a], [passage, ""]]

- name: a frame and a script
  html: <iframe src="game.html"></iframe><script>play(3)</script>
  typst: >-
    #aside("elsewhere", true)[#par[#"This cannot be printed. It is on the book's site: "#mono[#"game.html"]]]
  xhtml: >-
    <aside class="elsewhere"><p>This cannot be printed. It is on the book's site: <code>game.html</code></p></aside>
  blocks: [[picture, game.html], [script, "3"]]

- name: an image from the site
  html: <img src="dot.svg" alt="A dot" width="100">
  typst: '#picture[#drawn("PICTURE", "A dot", 58.0pt, 0.5000)]'
  xhtml: <p class="picture"><img src="PICTURE" alt="A dot" width="100" height="50" /></p>
  blocks: [[picture, dot.svg]]

- name: a drawing in the page
  html: <svg width="200" height="100" aria-label="A chart"><text>a</text></svg>
  typst: '#picture[#drawn("PICTURE", "A chart", 116.0pt, 0.5000)]'
  xhtml: <p class="picture"><img src="PICTURE" alt="A chart" width="200" height="100" /></p>
  blocks: [[picture, DIGEST]]

- name: a scikit-learn model without its message for viewers that have no styles
  html: <div class="sk-text-repr-fallback"><p>Ridge()</p><b>Please rerun this cell.</b></div>
  typst: '#par[#"Ridge()"]'
  xhtml: <p>Ridge()</p>
  blocks: [[text, Ridge()]]

- name: a negated relation that has no character of its own
  html: "<p><math><mo>≪\u0338</mo></math></p>"
  typst: '#par[#math.equation((math.class("relation", math.cancel([#symbol("≪")], angle: 25deg))))]'
  xhtml: "<p><math xmlns=\"http://www.w3.org/1998/Math/MathML\"><mo>≪\u0338</mo></math></p>"
  blocks: [[text, "≪\u0338"]]

- name: a box with a link to its solution
  html: >-
    <div class="ash-box" data-box="exercise"><p class="ash-box-title">E</p><p
    class="ash-to-solution">S</p></div>
  typst: "#theorem(\"exercise\", true)[#title-line[#\"E\"]\n\n#pointer-line[#\"S\"]]"
  xhtml: <div class="box exercise"><p class="title">E</p><p class="pointer">S</p></div>
  blocks: [[text, E], [text, S]]

- name: panels, one of them at half width
  html: >-
    <div class="ash-panels" style="--columns: 2"><p>a</p><div style="width: 50%"
    class="ash-picture"><img src="dot.svg" width="100"></div></div>
  typst: '#panels(2, ([#par[#"a"]],[#picture[#drawn("PICTURE", "", 50.0%, 0.5000)]],))'
  xhtml: >-
    <div class="panels" style="--columns: 2"><p>a</p><p class="picture"><img src="PICTURE" alt=""
    width="100" height="50" style="width: 50%" /></p></div>
  blocks: [[text, a], [picture, dot.svg]]

- name: an index
  html: <div class="ash-index"><p>a<span class="ash-index-places">, 2.1</span></p></div>
  typst: '#book-index[#par[#"a"#pages-of(())]]'
  xhtml: <div class="index"><p>a<span class="places">, 2.1</span></p></div>
  blocks: [[text, "a, 2.1"]]
