// Explorable passages: moving a control shows the combination that was computed for it.
(() => {
  "use strict";

  const SITE = new URL("../..", /** @type {HTMLScriptElement} */ (document.currentScript).src);
  const FILES_LOADED_AHEAD = 24;
  const ANNOUNCE_AFTER_MS = 400;

  /** @param {string} path @returns {Promise<string[]>} */
  function load(path) {
    return new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { passages: [] });
      script.src = new URL(path, SITE).href;
      script.onload = () => resolve(script.passages);
      script.onerror = reject;
      document.head.append(script);
    });
  }

  /** @param {HTMLElement} label */
  function controlOf(label) {
    const input = /** @type {HTMLInputElement} */ (label.querySelector("input, select"));
    /** @type {string[]} */
    const values = JSON.parse(label.dataset.values ?? "[]");
    const output = label.querySelector("output");
    output?.setAttribute("aria-hidden", "true"); // the slider itself says its value
    output?.style.setProperty("width", `${Math.max(...values.map((text) => text.length))}ch`);
    input.disabled = false;
    return { name: label.dataset.name ?? "", input, values, output, start: input.value };
  }

  /** @param {HTMLElement} box */
  function activate(box) {
    const passage = /** @type {HTMLElement} */ (box.querySelector(".ash-passage"));
    const form = /** @type {HTMLFormElement} */ (box.querySelector(".ash-controls"));
    const controls = [...form.querySelectorAll("label")].map(controlOf);
    /** @type {[number, string][]} Each file's first combination, and its path. */
    const files = JSON.parse(box.dataset.files ?? "[]");
    /** @type {Map<string, Promise<string[]>>} */
    const loaded = new Map();
    const status = Object.assign(document.createElement("p"), { className: "ash-status" });
    status.role = "status";
    box.append(status);
    let timer = 0;
    let shown = controls.map(({ input }) => input.value);

    const chosen = () =>
      controls.reduce((at, { input, values }) => at * values.length + Number(input.value), 0);

    /** @param {number} combination */
    async function htmlOf(combination) {
      const [first, path] = files.filter(([from]) => from <= combination).pop() ?? files[0];
      if (!loaded.has(path)) loaded.set(path, load(path));
      return (await loaded.get(path))?.[combination - first] ?? "";
    }

    function showValues() {
      for (const { input, values, output } of controls) {
        input.ariaValueText = values[Number(input.value)];
        if (output) output.textContent = input.ariaValueText;
      }
    }

    async function show() {
      const combination = chosen();
      showValues();
      passage.ariaBusy = "true"; // the old numbers must not pass for the new ones
      const html = await htmlOf(combination).catch(() => loaded.clear());
      if (combination !== chosen()) return;
      if (html === undefined) return goBack();
      shown = controls.map(({ input }) => input.value);
      passage.style.minHeight = `${passage.getBoundingClientRect().height}px`;
      passage.replaceChildren(document.createRange().createContextualFragment(html));
      passage.ariaBusy = "false";
      passage.dispatchEvent(new Event("ash-changed", { bubbles: true }));
    }

    /** With no network, the controls return to the combination that the passage still shows. */
    function goBack() {
      controls.forEach(({ input }, at) => (input.value = shown[at]));
      showValues();
      passage.ariaBusy = "false";
    }

    function remember() {
      const address = new URL(location.href);
      for (const { name, input, values, start } of controls) {
        if (input.value === start) address.searchParams.delete(name);
        else address.searchParams.set(name, values[Number(input.value)]);
      }
      history.replaceState(history.state, "", address);
      status.textContent = [...passage.querySelectorAll("p, li")].map((p) => p.textContent).join(" ");
    }

    /** Room for the tallest wording, so that what follows the passage stays where it is. */
    async function reserveRoom() {
      const longest = await Promise.all((box.dataset.longest ?? "").split(",").map(Number).map(htmlOf));
      const trial = Object.assign(document.createElement("div"), { className: "ash-passage" });
      trial.style.cssText = `position:absolute;visibility:hidden;width:${passage.offsetWidth}px`;
      passage.style.minHeight = "";
      box.append(trial);
      const heights = longest.map((html) => {
        trial.innerHTML = html;
        return trial.getBoundingClientRect().height;
      });
      trial.remove();
      passage.style.minHeight = `${Math.max(...heights)}px`;
    }

    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", async () => {
      await show();
      clearTimeout(timer);
      timer = window.setTimeout(remember, ANNOUNCE_AFTER_MS);
    });
    const asked = new URLSearchParams(location.search);
    for (const { name, input, values } of controls) {
      const at = values.indexOf(asked.get(name) ?? "\n");
      if (at >= 0) input.value = String(at);
    }
    if (controls.some(({ input, start }) => input.value !== start)) {
      const isFirstAsked = !location.hash && !document.querySelector(".ash-explore[data-asked]");
      box.toggleAttribute("data-asked");
      show().then(() => isFirstAsked && box.scrollIntoView({ block: "center" }));
    }
    showValues();
    new IntersectionObserver(
      (entries, observer) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        observer.disconnect();
        const loadAhead = () => files.slice(0, FILES_LOADED_AHEAD).map(([first]) => htmlOf(first));
        reserveRoom().then(() => Promise.all(loadAhead())).catch(() => loaded.clear());
      },
      { rootMargin: "100%" },
    ).observe(box);
  }

  for (const box of document.querySelectorAll(".ash-explore:not([data-active])")) {
    box.toggleAttribute("data-active");
    activate(/** @type {HTMLElement} */ (box));
  }
})();
