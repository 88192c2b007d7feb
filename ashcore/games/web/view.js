// Draws a fight. It decides no rule, and it writes only text, so no card name can become markup.

import { END_TURN, digest, legalActions, play, step } from "./kernel.js";

/**
 * @import { Card, Spec, State } from "./kernel.js"
 * @typedef {{seed: number, actions: string[]}} Fight
 */

export const CARD_KEYS = [..."1234567890"];

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Map<string, string>} A book in another language publishes the page with these translated. */
const wording = new Map(Object.entries(JSON.parse(byId("texts").textContent)));

/** @type {(english: string, fields?: Record<string, string | number>) => string} */
export const say = (english, fields = {}) =>
  (wording.get(english) ?? english).replace(/\{(\w+)\}/g, (all, name) => `${fields[name] ?? all}`);

for (const element of document.querySelectorAll("[data-say]")) {
  element.textContent = say(element.textContent);
}
for (const name of ["aria-label", "title"]) {
  for (const element of document.querySelectorAll(`[${name}]`)) {
    element.setAttribute(name, say(element.getAttribute(name) ?? ""));
  }
}

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @type {(side: string, hp: number, full: number) => void} */
function drawHp(side, hp, full) {
  const shown = Math.max(0, hp);
  byId(`${side}-hp`).textContent = say("{hp} / {full} HP", { hp: shown, full });
  byId(`${side}-bar`).style.width = `${(100 * shown) / full}%`;
}

/** @type {(card: Card, index: number, legal: string[]) => HTMLElement} */
function cardButton(card, index, legal) {
  const action = `p${index}`;
  const effects = /** @type {const} */ (["damage", "block"]).filter((effect) => card[effect]);
  const key = CARD_KEYS.slice(index, index + 1).map((digit) => make("kbd", "", digit));
  const labels = { damage: say("{n} Damage"), block: say("{n} Block") };
  const button = make(
    "button",
    ["card", ...effects].join(" "),
    make("span", "top", make("span", "cost", `${card.cost}`), ...key),
    make("bdi", "name", say(card.id)),
    ...effects.map((kind) => {
      const [before = "", after = ""] = labels[kind].split("{n}");
      return make("span", "effect", before, make("b", "", `${card[kind]}`), after.trim());
    }),
  );
  const said = effects.map((kind) => labels[kind].replace("{n}", `${card[kind]}`));
  button.ariaLabel = [say(card.id), say("costs {cost}", { cost: card.cost }), ...said].join(", ");
  button.ariaDisabled = `${!legal.includes(action)}`;
  button.dataset.action = action;
  return button;
}

/** @type {(before: State, action: string, after: State) => string} */
function narrate(before, action, after) {
  const { turn, playerHp: hp } = after;
  if (after.outcome === "won") return say("You win on turn {turn}, with {hp} HP.", { turn, hp });
  if (after.outcome === "lost") {
    return hp > 0 ? say("You lose: no turns left.") : say("You lose: no HP left.");
  }
  if (action === END_TURN) {
    const loss = before.playerHp - hp;
    if (loss) return say("The enemy hits you for {loss}.", { loss });
    return say("The enemy's attack does no harm.");
  }
  const card = before.hand[Number(action.slice(1))];
  if (!card) return say("There is no such card in your hand.");
  const { cost, damage, block } = card;
  const facts = { card: say(card.id), cost, damage, block };
  if (after === before) return say("Not enough energy: {card} costs {cost}.", facts);
  if (damage && block) return say("Your {card} deals {damage} and blocks {block}.", facts);
  if (damage) return say("Your {card} deals {damage}.", facts);
  return block ? say("Your {card} blocks {block}.", facts) : say("Your {card} does nothing.", facts);
}

/** @type {(spec: Spec, specFile: string, fight: Fight) => void} */
export function draw(spec, specFile, { seed, actions }) {
  const { params } = spec;
  const last = actions.at(-1);
  const before = play(spec, seed, actions.slice(0, -1)).state;
  const state = last ? step(spec, before, last) : before;
  const legal = legalActions(state);
  const texts = {
    turn: say("Turn {turn} of {limit}", { turn: state.turn, limit: params.turnLimit }),
    intent: say("attacks for {damage}", { damage: params.enemyAttack }),
    block: say("block {block}", { block: state.block }),
    energy: `${state.energy} / ${params.energyMax}`,
    pile: `${state.pile.length}`,
    message: last ? narrate(before, last, state) : say("Choose a card to play."),
    digest: digest(state),
    command: `ashcore fight play ${specFile} --seed ${seed} --actions "${actions.join(" ")}"`,
    copy: say("Copy"),
  };
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
  drawHp("enemy", state.enemyHp, params.enemyHp);
  drawHp("player", state.playerHp, params.playerHp);
  byId("hand").style.setProperty("--slots", `${params.handSize}`);
  byId("hand").replaceChildren(...state.hand.map((card, at) => cardButton(card, at, legal)));
  byId("end").ariaDisabled = `${legal.length === 0}`;
  byId("end").classList.toggle("urged", legal.length === 1);
  byId("undo").ariaDisabled = `${!last}`;
  byId("game").dataset.outcome = state.outcome;
}
