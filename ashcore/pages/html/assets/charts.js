// Gives the value of a chart's nearest point on hover or touch, and of each in turn by arrow keys.
(() => {
  "use strict";

  const STEPS = new Map(Object.entries({ ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }));
  const REACH = 40;
  const tip = document.querySelector(".ash-tip") ?? document.createElement("div");
  Object.assign(tip, { className: "ash-tip", role: "status" });

  /** @param {SVGElement} [point] */
  function show(point) {
    document.querySelector(".ash-pointed")?.classList.remove("ash-pointed");
    tip.textContent = point?.dataset.tip ?? "";
    if (!point) return;
    point.classList.add("ash-pointed");
    const box = point.getBoundingClientRect();
    const left = Math.min(box.left + (box.width - tip.clientWidth) / 2, innerWidth - tip.clientWidth - 4);
    tip.setAttribute("style", `left:${Math.max(left, 2)}px;top:${box.top - tip.clientHeight - 8}px`);
  }

  /** @param {SVGElement} point @param {PointerEvent} event */
  function distance(point, { clientX: x, clientY: y }) {
    const { left, right, top, bottom } = point.getBoundingClientRect();
    return Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
  }

  /** @param {SVGElement} chart */
  function activate(chart) {
    const points = /** @type {SVGElement[]} */ ([...chart.querySelectorAll("[data-value]:has(> title)")]);
    for (const point of points) {
      point.dataset.tip = point.querySelector("title")?.textContent;
      point.querySelector("title")?.remove(); // or the browser would show it too
    }
    let at = 0;
    chart.tabIndex = 0;
    document.body.append(tip);
    for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
      chart.addEventListener(type, (event) => {
        const distances = points.map((point) => distance(point, event));
        const least = Math.min(...distances);
        show(least <= REACH ? points[(at = distances.indexOf(least))] : undefined);
      });
    }
    chart.addEventListener("keydown", (event) => {
      if (event.key === "Escape") show();
      if (!STEPS.has(event.key)) return;
      event.preventDefault();
      show(points[(at = (at + (STEPS.get(event.key) ?? 0) + points.length) % points.length)]);
    });
    chart.addEventListener("focus", () => requestAnimationFrame(() => show(points[at])));
    chart.addEventListener("blur", () => show());
    chart.addEventListener("mouseleave", () => show());
  }

  function activateAll() {
    show();
    const charts = ".ash-picture > svg:not([tabindex]):has([data-value] > title)";
    for (const chart of document.querySelectorAll(charts)) activate(/** @type {SVGElement} */ (chart));
  }

  activateAll();
  document.addEventListener("ash-changed", activateAll);
  // A focused chart scrolls into view, and its tip goes along. Any other scrolling hides the tip.
  const follow = () => {
    const point = document.querySelector("svg:focus-visible .ash-pointed");
    show(point instanceof SVGElement ? point : undefined);
  };
  addEventListener("scroll", follow, { passive: true, capture: true });
})();
