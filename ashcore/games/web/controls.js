// Turns clicks, taps and keys into actions. The page remembers only a seed and a list of them.

import { END_TURN, LARGEST_SEED, parseActions, play, report } from "./kernel.js";
import { CARD_KEYS, byId, draw, say } from "./view.js";

const DOUBLE_CLICK_MS = 170;

/** @type {{spec: import("./kernel.js").Spec, specFile: string}} */
const { spec, specFile } = JSON.parse(byId("spec").textContent);
const seedBox = /** @type {HTMLInputElement} */ (byId("seed"));

/** @type {import("./view.js").Fight} */
let fight = { seed: spec.seed, actions: [] };

function snapshot() {
  return report(play(spec, fight.seed, fight.actions));
}

/**
 * Deal afresh and play a script, on screen. A bad seed or word throws, and changes nothing.
 * @param {string | string[]} script
 */
function run(script, seed = fight.seed) {
  const actions = parseActions([script].flat().join(" "));
  const focused = [...byId("hand").children].findIndex((card) => card === document.activeElement);
  draw(spec, specFile, { seed, actions });
  fight = { seed, actions };
  seedBox.value = `${seed}`;
  seedBox.setCustomValidity("");
  if (focused >= 0) focusCard(focused);
  return snapshot();
}

/**
 * Drawing replaces the cards, which would otherwise drop the keyboard's place.
 * @param {number} index
 */
function focusCard(index) {
  const cards = byId("hand").querySelectorAll("button");
  (cards[Math.min(index, cards.length - 1)] ?? byId("end")).focus({ preventScroll: true });
}

/** @param {string} action */
function act(action) {
  if (snapshot().outcome === "ongoing") run([...fight.actions, action]);
}

function undo() {
  run(fight.actions.slice(0, -1));
}

function restart() {
  const seed = /^\s*\d+\s*$/.test(seedBox.value) ? Number(seedBox.value) : 0;
  if (seed >= 1 && seed <= LARGEST_SEED) {
    run([], seed);
    focusCard(0);
  } else {
    const rule = say("A seed is a whole number from 1 to {largest}.", { largest: LARGEST_SEED });
    seedBox.setCustomValidity(rule);
    seedBox.reportValidity();
  }
}

async function copyCommand() {
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    byId("copy").textContent = say("Copied");
  } catch {
    getSelection()?.selectAllChildren(byId("command")); // no clipboard on plain HTTP
    byId("copy").textContent = say("Selected");
  }
}

/** @type {Map<string, () => void>} */
const shortcuts = new Map(Object.entries({ e: () => act(END_TURN), u: undo, r: restart }));
CARD_KEYS.forEach((key, index) => shortcuts.set(key, () => act(`p${index}`)));

addEventListener("keydown", (event) => {
  const shortcut = shortcuts.get(event.key.toLowerCase());
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (!shortcut || isChord || event.repeat || event.target === seedBox) return;
  event.preventDefault();
  shortcut();
});
let lastClick = -Infinity;
addEventListener("click", ({ target, detail, pointerType, timeStamp }) => {
  // The second half of a double click would land on the next card. Slower clicks and taps are meant.
  const isDouble = detail > 1 && pointerType !== "touch" && timeStamp - lastClick < DOUBLE_CLICK_MS;
  lastClick = timeStamp;
  if (isDouble) return;
  const action = target instanceof Element && target.closest("button")?.dataset.action;
  if (action) act(action);
});
byId("undo").addEventListener("click", undo);
byId("copy").addEventListener("click", copyCommand);
byId("deal").addEventListener("submit", (event) => {
  event.preventDefault();
  restart();
});
seedBox.addEventListener("input", () => seedBox.setCustomValidity(""));

// In a frame of the same site, take the height that the game needs, so that it never scrolls.
new ResizeObserver(() => {
  const frame = /** @type {HTMLElement | null} */ (frameElement);
  if (!frame) return;
  const isBorderCounted = getComputedStyle(frame).boxSizing === "border-box";
  const border = isBorderCounted ? frame.offsetHeight - frame.clientHeight : 0;
  frame.style.height = `${Math.ceil(document.body.getBoundingClientRect().height) + border}px`;
}).observe(document.body);

// It also follows that site's own switch between light and dark.
if (frameElement) {
  const frame = frameElement;
  const follow = () => {
    const { colorScheme } = getComputedStyle(frame);
    document.documentElement.style.colorScheme = colorScheme === "normal" ? "" : colorScheme;
  };
  new MutationObserver(follow).observe(frame.ownerDocument.body, { attributes: true });
  follow();
}

Object.assign(globalThis, { __ashdeck: { run, snapshot } });
run([]);
