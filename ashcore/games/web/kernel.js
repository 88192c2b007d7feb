// Ashdeck's rules, ported from ashcore/games/ashdeck. Node and the browser both run this text.
// It expects a spec that Python has validated: those bounds keep every number an exact integer.

/**
 * @typedef {{id: string, count: number, cost: number, damage: number, block: number}} Card
 * @typedef {"playerHp" | "enemyHp" | "enemyAttack" | "energyMax" | "handSize" | "turnLimit"} Param
 * @typedef {{seed: number, params: Record<Param, number>, cards: Card[]}} Spec
 *
 * @typedef {object} State
 * @property {number} turn
 * @property {number} playerHp
 * @property {number} enemyHp
 * @property {number} energy
 * @property {number} block
 * @property {Card[]} hand
 * @property {Card[]} pile What is left to draw, front first.
 * @property {number} drawn
 * @property {"ongoing" | "won" | "lost"} outcome
 *
 * @typedef {{state: State, rejected: number}} Playthrough
 */

const MULTIPLIER = 48271;
const MODULUS = 2147483647;

export const LARGEST_SEED = MODULUS - 1;
export const END_TURN = "e";

/** @type {(seed: number) => (n: number) => number} */
function generator(seed) {
  if (!Number.isInteger(seed) || seed < 1 || seed > LARGEST_SEED) {
    throw new RangeError(`the seed should be from 1 to ${LARGEST_SEED}, not ${seed}`);
  }
  let state = seed;
  return (n) => {
    state = (state * MULTIPLIER) % MODULUS;
    return state % n;
  };
}

/** @type {(spec: Spec, seed: number) => State} */
export function start({ params, cards }, seed) {
  const below = generator(seed);
  const pile = cards.flatMap((card) => Array.from({ length: card.count }, () => card));
  for (let i = pile.length - 1; i > 0; i--) {
    const j = below(i + 1);
    [pile[i], pile[j]] = [pile[j], pile[i]];
  }
  const hand = pile.splice(0, params.handSize);
  const { playerHp, enemyHp, energyMax: energy } = params;
  const drawn = hand.length;
  return { turn: 1, playerHp, enemyHp, energy, block: 0, hand, pile, drawn, outcome: "ongoing" };
}

/** @type {(state: State) => string[]} */
export function legalActions({ hand, energy, outcome }) {
  if (outcome !== "ongoing") return [];
  return [...hand.flatMap((card, index) => (card.cost <= energy ? `p${index}` : [])), END_TURN];
}

/**
 * The next state. An illegal action gives back the very same object.
 * @type {(spec: Spec, state: State, action: string) => State}
 */
export function step(spec, state, action) {
  if (!legalActions(state).includes(action)) return state;
  return action === END_TURN ? endTurn(spec, state) : playCard(state, Number(action.slice(1)));
}

/** @type {(state: State, index: number) => State} */
function playCard(state, index) {
  const card = state.hand[index];
  const enemyHp = state.enemyHp - card.damage;
  return {
    ...state,
    enemyHp,
    energy: state.energy - card.cost,
    block: state.block + card.block,
    hand: state.hand.filter((_, at) => at !== index),
    outcome: enemyHp <= 0 ? "won" : "ongoing",
  };
}

/** @type {(spec: Spec, state: State) => State} */
function endTurn({ params }, state) {
  const playerHp = state.playerHp - Math.max(0, params.enemyAttack - state.block);
  const struck = { ...state, playerHp, block: 0 };
  if (playerHp <= 0 || state.turn >= params.turnLimit) {
    return { ...struck, outcome: "lost" };
  }
  const draw = state.pile.slice(0, params.handSize - state.hand.length);
  return {
    ...struck,
    turn: state.turn + 1,
    energy: params.energyMax,
    hand: [...state.hand, ...draw],
    pile: state.pile.slice(draw.length),
    drawn: state.drawn + draw.length,
  };
}

/**
 * An illegal action is counted as rejected; those after the end are ignored.
 * @type {(spec: Spec, seed: number, actions: string[]) => Playthrough}
 */
export function play(spec, seed, actions) {
  let state = start(spec, seed);
  let rejected = 0;
  for (const action of actions) {
    if (state.outcome !== "ongoing") break;
    const next = step(spec, state, action);
    if (next === state) rejected++;
    state = next;
  }
  return { state, rejected };
}

/**
 * The actions in a script, parted by spaces or commas. Any other word throws.
 * @type {(text: string) => string[]}
 */
export function parseActions(text) {
  return (text.match(/[^\s,]+/g) ?? []).map((word, at) => {
    if (/^(e|p\d+)$/i.test(word)) return word.toLowerCase().replace(/^p0+(?=\d)/, "p");
    throw new SyntaxError(
      `action ${at + 1} is '${word}'; write p0, p1, … to play a card and e to end the turn`,
    );
  });
}

/** @type {(state: State) => string} */
function canonicalText(state) {
  const { turn, playerHp, enemyHp, energy, block, drawn, outcome } = state;
  const hand = state.hand.map((card) => card.id);
  return JSON.stringify({
    turn, playerHp, enemyHp, energy, block, hand, drawn, outcome,
  });
}

/** @type {(state: State) => string} */
export function digest(state) {
  const FNV_OFFSET = 0xcbf29ce484222325n;
  const FNV_PRIME = 0x100000001b3n;
  let value = FNV_OFFSET;
  for (const byte of new TextEncoder().encode(canonicalText(state))) {
    value = BigInt.asUintN(64, (value ^ BigInt(byte)) * FNV_PRIME);
  }
  return value.toString(16).padStart(16, "0");
}

/**
 * The fields that `ashcore fight play --json` prints.
 * @param {Playthrough} playthrough
 */
export function report({ state, rejected }) {
  const { outcome, turn, playerHp, enemyHp, energy, block } = state;
  const hand = state.hand.map((card) => card.id);
  return { outcome, turn, playerHp, enemyHp, energy, block, hand, rejected, digest: digest(state) };
}
