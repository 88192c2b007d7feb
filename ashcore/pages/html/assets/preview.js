// Under `mkdocs serve` only: keeps the reader's place over a reload, and marks what changed.
(() => {
  "use strict";

  const KEY = `ashcore ${location.pathname}`;
  const MARKED_MS = 2500;
  const content = document.querySelector("article, [role=main]") ?? document.body;
  const errors = content.querySelector(".ash-errors");
  const isCutShort = errors !== null || content.querySelector(".ash-pending") !== null;
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  /** @type {{values?: Record<string, string>, place?: [string, number][], marked?: string[]}} */
  const kept = visit?.type === "reload" ? JSON.parse(sessionStorage.getItem(KEY) ?? "{}") : {};
  const blocks = [...content.querySelectorAll("h1, h2, h3, h4, p, li, pre, figcaption")];
  /** Digits are left out, so that a sentence is still known when its numbers have moved. */
  const nameOf = (/** @type {Element} */ block) => block.textContent.replace(/[\d.,]+/g, "").slice(0, 120);

  /** @returns {[string, Element][]} Each live thing, by its expression and which use of it it is. */
  function liveElements() {
    const data = content.querySelector("script.ash-provenance")?.textContent ?? '{"marks": {}}';
    const { marks } = JSON.parse(data);
    /** @type {Record<string, number>} */
    const uses = {};
    return [...content.querySelectorAll("[data-ash]:not(.ash-claim)")].map((element) => {
      const expression = marks[element.getAttribute("data-ash") ?? ""]?.expression;
      uses[expression] = (uses[expression] ?? 0) + 1;
      return [`${expression} ${uses[expression]}`, element];
    });
  }

  /** @param {Element} element */
  function shownBy(element) {
    const drawing = element.querySelector("svg")?.innerHTML.replace(/ash\w+/g, "") ?? "";
    const text = (element.querySelector("table, pre, .ash-rich") ?? element).textContent;
    const hash = (/** @type {number} */ sum, /** @type {string} */ c) => (sum * 31 + c.charCodeAt(0)) | 0;
    return String([...(drawing || text)].reduce(hash, 0));
  }

  const live = liveElements();
  const values = Object.fromEntries(live.map(([name, element]) => [name, shownBy(element)]));
  for (const [name, element] of live) {
    const isChanged = kept.values?.[name] !== undefined && kept.values[name] !== values[name];
    if (!isChanged && !kept.marked?.includes(name)) continue;
    element.classList.add("ash-just-changed");
    setTimeout(() => element.classList.remove("ash-just-changed"), MARKED_MS);
  }

  function returnToPlace() {
    for (const [name, top] of kept.place ?? []) {
      const same = blocks.filter((block) => nameOf(block) === name);
      if (same.length !== 1) continue;
      scrollBy({ top: same[0].getBoundingClientRect().top - top, behavior: "instant" });
      history.scrollRestoration = "manual";
      return;
    }
  }

  let hasMoved = false;
  for (const type of ["wheel", "keydown", "pointerdown"]) addEventListener(type, () => (hasMoved = true));
  returnToPlace();
  addEventListener("load", () => hasMoved || returnToPlace());
  addEventListener("pagehide", () => {
    const tops = blocks.map((block) => [nameOf(block), block.getBoundingClientRect().top]);
    const nearest = tops.sort((a, b) => Math.abs(Number(a[1]) - 100) - Math.abs(Number(b[1]) - 100));
    // A page that waits or has errors is shorter, so the place in the whole page is kept.
    const place = isCutShort && !hasMoved && kept.place ? kept.place : scrollY ? nearest.slice(0, 40) : [];
    // A second reload may follow at once, and must not wipe the marks.
    const marked = live.filter(([, element]) => element.matches(".ash-just-changed")).map(([name]) => name);
    sessionStorage.setItem(KEY, JSON.stringify({ values: { ...kept.values, ...values }, place, marked }));
    history.scrollRestoration = "auto";
  });

  if (errors) {
    // The box is at the top of the page, and the author may be far down.
    const sign = document.createElement("button");
    sign.className = "ash-error-sign";
    sign.textContent = `↑ ${errors.querySelector("p + p")?.textContent.slice(0, 200)}`;
    sign.addEventListener("click", () => errors.scrollIntoView({ block: "center" }));
    new IntersectionObserver(([seen]) => (sign.hidden = !!seen?.isIntersecting)).observe(errors);
    document.body.append(sign);
  }

  for (const bar of content.querySelectorAll(".ash-pending progress")) {
    if (!(bar instanceof HTMLProgressElement)) continue;
    const tick = () => {
      const seconds = Date.now() / 1000 - Number(bar.dataset.since);
      if (bar.nextElementSibling) bar.nextElementSibling.textContent = `${Math.round(seconds)} s so far`;
      if (seconds < Number(bar.dataset.expected)) bar.value = seconds / Number(bar.dataset.expected);
      else bar.removeAttribute("value");
    };
    tick();
    setInterval(tick, 1000);
  }
})();
