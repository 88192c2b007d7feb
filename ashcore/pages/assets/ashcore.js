// The provenance panel: a click or key on a live value, claim, table or figure shows its origin.
(() => {
  "use strict";

  const TITLES = {
    value: "Where this value comes from",
    claim: "How this claim was checked",
  };
  const VERDICTS = { true: "true in this build", false: "false in this build", null: "not checked" };

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  const code = (text) => make("code", {}, text);
  const listing = (text) => make("pre", {}, make("code", { tabIndex: 0 }, text));

  function facts(rows) {
    const shown = rows.filter(([, value]) => value);
    const cells = shown.flatMap(([name, ...value]) => [make("dt", {}, name), make("dd", {}, ...value)]);
    return make("dl", {}, ...cells);
  }

  function describeAnalysis(name, about) {
    const link = make("a", { href: about.details }, name);
    const json = about.json ? [" · ", make("a", { href: about.json }, "results as JSON")] : [];
    return make(
      "section",
      {},
      facts([
        ["Analysis", link, ", defined in ", code(about.file), ...json],
        ["Reproduce", code(about.command)],
        ["Volatile", about.volatile.length && code(about.volatile.join(", "))],
        ["Code", about.code && code(about.codePlace), listing(about.code ?? "")],
        ["Inputs", listing(about.inputs.join("\n"))],
      ]),
    );
  }

  function openPanel(mark, analyses) {
    const title = TITLES[mark.kind] ?? "Where this comes from";
    const close = make("button", { type: "button", ariaLabel: "Close" }, "✕");
    const body = make(
      "div",
      { className: "md-typeset" },
      make("header", {}, make("strong", {}, title), close),
      facts([
        [mark.kind === "claim" ? "Test" : "Expression", code(mark.expression)],
        ["Verdict", mark.kind === "claim" && VERDICTS[mark.holds]],
        ["Written at", code(mark.place)],
      ]),
      ...mark.analyses.map((name) => describeAnalysis(name, analyses[name])),
    );
    const panel = make("dialog", { className: "ash-panel", ariaLabel: title }, body);
    panel.addEventListener("click", ({ target }) => {
      if (target === panel || target.closest("header button, a")) panel.close();
    });
    panel.addEventListener("close", () => panel.remove());
    document.body.append(panel);
    panel.showModal();
  }

  /** The element that takes the keyboard's focus for a mark. */
  function controlOf(element) {
    if (element.tagName === "SPAN") {
      return Object.assign(element, { tabIndex: 0, role: "button" });
    }
    const button = make("button", { type: "button", className: "ash-trace" }, "origin");
    (element.querySelector(":scope > figcaption") ?? element).append(" ", button);
    return button;
  }

  function activate(container, { marks, analyses }) {
    const seen = new Set();
    for (const element of container.querySelectorAll("[data-ash]")) {
      const id = element.dataset.ash;
      if (!marks[id] || element.closest("a")) continue;
      const open = (event) => {
        event.preventDefault();
        event.stopPropagation();
        openPanel(marks[id], analyses);
      };
      element.addEventListener("click", (event) => {
        const isSelecting = event.detail > 0 && !getSelection().isCollapsed;
        if (!isSelecting && !event.target.closest("a, button:not(.ash-trace)")) open(event);
      });
      if (seen.has(id)) continue; // a claim's later runs of text
      seen.add(id);
      const control = controlOf(element);
      control.ariaHasPopup = "dialog";
      control.addEventListener("keydown", (event) => {
        if (event.target === control && ["Enter", " "].includes(event.key)) open(event);
      });
    }
  }

  // The script runs again for each page that a theme loads without leaving the document.
  for (const data of document.querySelectorAll("script.ash-provenance:not([data-active])")) {
    data.dataset.active = "";
    data.parentElement.classList.add("ash-ready");
    activate(data.parentElement, JSON.parse(data.textContent));
  }
})();
