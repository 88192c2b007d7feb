// Draws a fight. It decides no rule, and it writes only text, so no card name can become markup.

import { END_TURN, digest, legalActions, play, step } from "./kernel.js";

/**
 * @import { Card, Spec, State } from "./kernel.js"
 * @typedef {{seed: number, actions: string[]}} Fight
 */

export const CARD_KEYS = [..."1234567890"];

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @type {(side: string, hp: number, full: number) => void} */
function drawHp(side, hp, full) {
  const shown = Math.max(0, hp);
  byId(`${side}-hp`).textContent = `${shown} / ${full} HP`;
  byId(`${side}-bar`).style.width = `${(100 * shown) / full}%`;
}

/** @type {(card: Card, index: number, legal: string[]) => HTMLElement} */
function cardButton(card, index, legal) {
  const action = `p${index}`;
  const effects = /** @type {const} */ (["damage", "block"]).filter((effect) => card[effect]);
  const key = CARD_KEYS.slice(index, index + 1).map((digit) => make("kbd", "", digit));
  const button = make(
    "button",
    ["card", ...effects].join(" "),
    make("span", "top", make("span", "cost", `${card.cost}`), ...key),
    make("bdi", "name", card.id),
    ...effects.map((effect) => make("span", "effect", make("b", "", `${card[effect]}`), effect)),
  );
  const said = effects.map((effect) => `${card[effect]} ${effect}`);
  button.ariaLabel = [card.id, `costs ${card.cost}`, ...said].join(", ");
  button.ariaDisabled = `${!legal.includes(action)}`;
  button.dataset.action = action;
  return button;
}

/** @type {(before: State, action: string, after: State) => string} */
function narrate(before, action, after) {
  if (after.outcome === "won") return `You win on turn ${after.turn}, with ${after.playerHp} HP.`;
  if (after.outcome === "lost") return `You lose: no ${after.playerHp > 0 ? "turns" : "HP"} left.`;
  if (action === END_TURN) {
    const loss = before.playerHp - after.playerHp;
    return loss ? `The enemy hits you for ${loss}.` : "The enemy's attack does no harm.";
  }
  const card = before.hand[Number(action.slice(1))];
  if (!card) return "There is no such card in your hand.";
  if (after === before) return `Not enough energy: ${card.id} costs ${card.cost}.`;
  const effects = [card.damage && `deals ${card.damage}`, card.block && `blocks ${card.block}`];
  return `Your ${card.id} ${effects.filter(Boolean).join(" and ") || "does nothing"}.`;
}

/** @type {(spec: Spec, specFile: string, fight: Fight) => void} */
export function draw(spec, specFile, { seed, actions }) {
  const { params } = spec;
  const last = actions.at(-1);
  const before = play(spec, seed, actions.slice(0, -1)).state;
  const state = last ? step(spec, before, last) : before;
  const legal = legalActions(state);
  const texts = {
    turn: `Turn ${state.turn} of ${params.turnLimit}`,
    intent: `attacks for ${params.enemyAttack}`,
    block: `block ${state.block}`,
    energy: `${state.energy} / ${params.energyMax}`,
    pile: `${state.pile.length}`,
    message: last ? narrate(before, last, state) : "Choose a card to play.",
    digest: digest(state),
    command: `ashcore fight play ${specFile} --seed ${seed} --actions "${actions.join(" ")}"`,
    copy: "Copy",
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
