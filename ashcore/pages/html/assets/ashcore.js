// The provenance panel: a click or key on a live value, claim, table or figure shows its origin.
(() => {
  "use strict";

  /**
   * @typedef {{kind: string, expression: string, place: string, analyses: string[],
   *   holds: boolean | null, printedAs?: string[], turns?: [string, number][]}} Mark
   * @typedef {{name: string, file: string, command: string, code: string | null, codePlace: string,
   *   inputs: string[], hasMoreInputs: boolean, uses: string[], volatile: string[],
   *   privateInputs: number, computed: string | null, frozen: string | null, details: string,
   *   json: string | null}} About
   * @typedef {Record<string, string>} Words
   * @typedef {{marks: Record<string, Mark>, analyses: Record<string, About>, words: Words,
   *   root: string}} Provenance
   * @typedef {Node | string} Child
   */

  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
   * @param {Child[]} children
   */
  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  const code = (/** @type {string} */ text) => make("code", {}, text);
  const listing = (/** @type {string} */ text) =>
    make("pre", {}, make("code", { tabIndex: 0 }, text));

  /** @param {[string, Child[]][]} rows Those with nothing to say are left out. */
  function facts(rows) {
    const shown = rows.filter(([, value]) => value.length);
    const cells = shown.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, ...value)]);
    return make("dl", {}, ...cells);
  }

  /** @param {string} text @param {Words} words */
  function command(text, words) {
    const line = make("code", { tabIndex: 0 }, text);
    const button = make("button", { type: "button", ariaLive: "polite" }, words.copy);
    const select = () => getSelection()?.selectAllChildren(line);
    line.addEventListener("focus", select);
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(text);
        button.textContent = words.copied;
      } catch {
        select(); // a page served without TLS has no clipboard
        button.textContent = words.selected;
      }
    });
    return make("div", { className: "ash-command" }, line, button);
  }

  /**
   * A matrix has many runs, and the element says which of them it shows.
   * @param {About} about @param {HTMLElement} element @param {string} root
   */
  function asShownBy(about, element, root) {
    const [name, command, results] = JSON.parse(element.dataset.ashRun ?? "[]");
    return name === about.name ? { ...about, command, json: root + results } : about;
  }

  /** @param {About} about @param {Words} words */
  function describeAnalysis(about, words) {
    const link = make("a", { href: about.details }, about.name);
    const json = about.json ? [" · ", make("a", { href: about.json }, words.json)] : [];
    const more = about.hasMoreInputs ? [words.moreInputs] : [];
    return make(
      "section",
      {},
      facts([
        [words.analysis, [link, ...json]],
        [words.definedIn, [code(about.file)]],
        [words.reproduce, [command(about.command, words)]],
        [words.computed, about.computed ? [about.computed] : []],
        [words.frozen, about.frozen ? [about.frozen] : []],
        [words.volatile, about.volatile.length ? [code(about.volatile.join(", "))] : []],
        [words.code, about.code ? [code(about.codePlace), listing(about.code)] : []],
        [words.uses, about.uses.length ? [listing(about.uses.join("\n"))] : []],
        [words.inputs, about.inputs.length ? [listing(about.inputs.join("\n")), ...more] : []],
        [words.privateInputs, about.privateInputs ? [String(about.privateInputs)] : []],
      ]),
    );
  }

  /** @param {Mark} mark @param {HTMLElement} element @param {Provenance} provenance */
  function openPanel(mark, element, { analyses, words, root }) {
    const title = words[`${mark.kind}Title`] ?? words.otherTitle;
    const isClaim = mark.kind === "claim";
    const verdict = mark.holds === null ? words.unchecked : mark.holds ? words.holds : words.fails;
    /** @type {string[]} */
    const names = JSON.parse(element.dataset.ashRun ?? "[]")[3] ?? mark.printedAs ?? [];
    const turns = (mark.turns ?? []).map(([place, turn]) =>
      make("div", {}, words.turn.replace("{n}", String(turn)).replace("{place}", () => place)),
    );
    const close = make("button", { type: "button", ariaLabel: words.close }, "✕");
    const body = make(
      "div",
      { className: "md-typeset" },
      make("header", {}, make("strong", {}, title), close),
      facts([
        [isClaim ? words.test : words.expression, [code(mark.expression)]],
        [words.verdict, isClaim ? [verdict] : []],
        [words.writtenAt, [code(mark.place)]],
        [words.loop, turns],
        [words.printedAs, names.map((name) => make("div", { className: "ash-printed-as" }, code(name)))],
      ]),
      ...mark.analyses.map((name) => describeAnalysis(asShownBy(analyses[name], element, root), words)),
    );
    const panel = make("dialog", { className: "ash-panel", ariaLabel: title, tabIndex: -1 }, body);
    let beganOutside = false; // a selection that is let go outside the panel is a click there too
    panel.addEventListener("pointerdown", (event) => (beganOutside = event.target === panel));
    panel.addEventListener("click", (event) => {
      if ((event.target === panel && beganOutside) || isWithin(event, "header button, a")) panel.close();
    });
    // Themes have shortcuts, such as `n` for the next page.
    panel.addEventListener("keydown", (event) => event.stopPropagation());
    panel.addEventListener("close", () => panel.remove());
    document.body.append(panel);
    panel.showModal();
  }

  /** @param {Event} event @param {string} selector */
  function isWithin({ target }, selector) {
    return target instanceof Element && target.closest(selector) !== null;
  }

  /**
   * What opens a mark's panel. A table or figure gets a button, so that it can be read and selected.
   * @param {HTMLElement} element
   * @param {Words} words
   * @returns {HTMLElement}
   */
  function controlOf(element, words) {
    if (element.tagName === "SPAN") return element;
    const button = make("button", { type: "button", className: "ash-trace" }, words.origin);
    (element.querySelector(":scope > figcaption") ?? element).append(" ", button);
    return button;
  }

  /** @param {HTMLElement} container @param {Provenance} provenance */
  function activate(container, provenance) {
    const seen = new Set();
    for (const element of container.querySelectorAll("[data-ash]")) {
      const id = element.getAttribute("data-ash") ?? "";
      const mark = provenance.marks[id];
      if (!(element instanceof HTMLElement) || !mark || element.closest("a")) continue;
      const control = controlOf(element, provenance.words);
      const open = (/** @type {Event} */ event) => {
        event.preventDefault();
        event.stopPropagation();
        openPanel(mark, element, provenance);
      };
      control.addEventListener("click", (event) => {
        const isSelecting = control === element && event.detail > 0 && isSelectedIn(element);
        if (!isSelecting && !isWithin(event, "a")) open(event);
      });
      if (seen.has(id)) continue; // a claim's later runs of text
      seen.add(id);
      Object.assign(control, { tabIndex: 0, role: "button", ariaHasPopup: "dialog" });
      control.addEventListener("keydown", (event) => {
        if (event.target === control && ["Enter", " "].includes(event.key)) open(event);
      });
    }
    container.querySelectorAll("a.ash-download").forEach(nameDownload);
  }

  /** @param {Element} element */
  function isSelectedIn(element) {
    const selection = getSelection();
    return selection !== null && !selection.isCollapsed && selection.containsNode(element, true);
  }

  /** Many analyses have a `table.csv`, so each is saved under its analysis' name too.
   * @param {Element} link */
  function nameDownload(link) {
    const address = link.getAttribute("href") ?? "";
    const found = /^(?:\.\.\/)*results\/([^/]+)\/([^/]+)$/.exec(address);
    if (found) link.setAttribute("download", decodeURIComponent(`${found[1]}-${found[2]}`));
  }

  const headings = () => [...document.querySelectorAll("article :is(h2, h3, h4, h5, h6)[id]")];

  /**
   * A link to another language keeps the sliders, and the section, which has another id there.
   * @param {Element} link
   */
  function keepPlace(link) {
    if (!(link instanceof HTMLAnchorElement)) return;
    const passed = headings().filter((each) => each.getBoundingClientRect().top < innerHeight / 3);
    link.search = location.search;
    link.hash = passed.length ? `ash-section-${passed.length}` : "";
  }

  for (const link of document.querySelectorAll("a.md-select__link[hreflang]")) {
    link.addEventListener("click", (event) => {
      keepPlace(link);
      event.stopPropagation(); // Material would go to an address of its own making
    });
  }
  const section = headings()[Number(/^#ash-section-(\d+)$/.exec(location.hash)?.[1]) - 1];
  if (section) location.replace(`#${section.id}`);

  // The script runs again for each page that a theme loads without leaving the document.
  // Material then makes the data's element anew, without its class.
  const before = document.currentScript?.previousElementSibling;
  if (before?.textContent?.startsWith('{"marks"')) before.classList.add("ash-provenance");
  for (const data of document.querySelectorAll("script.ash-provenance:not([data-active])")) {
    const container = data.parentElement ?? document.body;
    data.toggleAttribute("data-active");
    container.classList.add("ash-ready");
    const provenance = JSON.parse(data.textContent);
    activate(container, provenance);
    container.addEventListener("ash-changed", ({ target }) => {
      if (target instanceof HTMLElement) activate(target, provenance);
    });
  }
})();
