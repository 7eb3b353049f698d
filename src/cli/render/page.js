// @ts-check
"use strict";

/** @typedef {{name: string, color: number[] | null, isLight: boolean, isPiece: boolean}} SymbolStyle */
/** @typedef {{name: string, firstSlot: number, length: number, isCellValued: boolean}} Variable */
/** @typedef {[row: number, col: number]} Coordinates */
/** @typedef {[name: string, cost: number, changes: [slot: number, value: number][]]} Move */
/**
 * @typedef {{title: string, rows: number, cols: number, coordinates: Coordinates[], symbols: SymbolStyle[], variables: Variable[],
 *   values: string[], start: number[], hasCosts: boolean}} Puzzle
 */

/** @type {(id: string) => HTMLElement} */
const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {[Puzzle, Move[]]} */
const [puzzle, moves] = JSON.parse(getElement("data").textContent ?? "");
const scrub = /** @type {HTMLInputElement} */ (getElement("scrub"));
const state = puzzle.start.slice();
const MOVES_PER_PAGE = 200;
const PLAYBACK_INTERVAL_MS = 600;
let appliedCount = 0;
let cost = 0;
/** @type {number | undefined} */
let timer;

/** @type {(parent: Element, tag: string, attributes?: Record<string, string | number>) => SVGElement} */
function appendSvg(parent, tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return parent.appendChild(element);
}

/** @type {(parent: Element, tag: string, text?: string) => HTMLElement} */
function appendHtml(parent, tag, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

/** @type {(body: SVGElement, label: SVGElement, style: SymbolStyle | null) => void} */
function applyStyle(body, label, style) {
  body.style.fill = style?.color ? `rgb(${style.color})` : "";
  label.style.fill = style?.color ? (style.isLight ? "#1d2026" : "#ffffff") : "";
  label.textContent = style && (style.color || ![".", "_"].includes(style.name)) ? style.name : "";
  label.setAttribute("font-size", String(Math.min(0.45, 1.1 / [...(label.textContent || " ")].length)));
}

/** Returns the coordinates of each symbol on the board, in row-major order.
 * @type {() => Map<number, Coordinates[]>} */
function groupCoordinatesBySymbol() {
  /** @type {Map<number, Coordinates[]>} */
  const coordinatesBySymbol = new Map();
  for (const cell of rowMajorCells) {
    if (!coordinatesBySymbol.has(state[cell])) coordinatesBySymbol.set(state[cell], []);
    coordinatesBySymbol.get(state[cell])?.push(puzzle.coordinates[cell]);
  }
  return coordinatesBySymbol;
}

/** Returns an SVG path that covers a piece's cells, relative to the first of them.
 * @type {(coordinates: Coordinates[]) => string} */
function createOutlinePath(coordinates) {
  const [top, left] = coordinates[0];
  const cellKeys = new Set(coordinates.map(String));
  /** @type {(row: number, col: number) => boolean} */
  const hasCell = (row, col) => cellKeys.has(String([row, col]));
  /** @type {(row: number, col: number, height: number, width: number) => string} */
  const createBoxPath = (row, col, height, width) =>
    `M${col - left + 0.14} ${row - top + 0.14}h${width - 0.28}v${height - 0.28}h${0.28 - width}z`;
  const boxes = coordinates.map(([row, col]) => {
    const [right, below] = [hasCell(row, col + 1), hasCell(row + 1, col)];
    if (right && below && hasCell(row + 1, col + 1)) return createBoxPath(row, col, 2, 2);
    return createBoxPath(row, col, 1, right ? 2 : 1) + createBoxPath(row, col, below ? 2 : 1, 1);
  });
  return boxes.join("");
}

/** @type {(element: SVGElement, coordinates: Coordinates) => void} */
function setPosition(element, [row, col]) {
  element.style.transform = `translate(${col}px, ${row}px)`;
}

const board = getElement("board");
const rowMajorCells = [...puzzle.coordinates.keys()].sort(
  (a, b) => puzzle.coordinates[a][0] - puzzle.coordinates[b][0] || puzzle.coordinates[a][1] - puzzle.coordinates[b][1],
);
const cells = puzzle.coordinates.map(([row, col]) => {
  const group = appendSvg(board, "g", { class: "cell" });
  const body = appendSvg(group, "rect", { x: col + 0.04, y: row + 0.04, width: 0.92, height: 0.92, rx: 0.1 });
  return { group, body, label: appendSvg(group, "text", { x: col + 0.5, y: row + 0.5 }) };
});
const pieces = [...groupCoordinatesBySymbol()]
  .filter(([symbol]) => puzzle.symbols[symbol].isPiece)
  .map(([symbol, coordinates]) => {
    const [group, style] = [appendSvg(board, "g", { class: "piece" }), puzzle.symbols[symbol]];
    const strokeAttributes = { stroke: `rgb(${style.color})`, "stroke-width": 0.22, "stroke-linejoin": "round" };
    const body = appendSvg(group, "path", { d: createOutlinePath(coordinates), ...strokeAttributes });
    const [top, left] = coordinates[0];
    const [bottom, right] = coordinates[coordinates.length - 1];
    const isRectangle = coordinates.length === (bottom - top + 1) * (right - left + 1);
    const labelPosition = isRectangle ? { x: (right - left + 1) / 2, y: (bottom - top + 1) / 2 } : { x: 0.5, y: 0.5 };
    applyStyle(body, appendSvg(group, "text", labelPosition), style);
    return { symbol, group };
  });
const slots = puzzle.variables.flatMap(({ name, firstSlot, length, isCellValued }) => {
  appendHtml(getElement("variables"), "dt", name);
  const row = appendHtml(getElement("variables"), "dd");
  return Array.from({ length }, (_, index) => {
    const marker = isCellValued ? appendSvg(board, "g", { class: "marker" }) : null;
    if (marker) appendSvg(marker, "circle", { cx: 0.5, cy: 0.5, r: 0.34 });
    return { slot: firstSlot + index, value: appendHtml(row, "span"), marker };
  });
});

/** Swaps a move's changes with the values in `state`, so that the same call applies the move and undoes it.
 * @type {(move: Move) => void} */
function swapChanges([, , changes]) {
  for (const change of changes) [state[change[0]], change[1]] = [change[1], state[change[0]]];
}

/** Renders the state after `target` moves. @type {(target: number) => void} */
function seekTo(target) {
  for (; appliedCount < Math.min(target, moves.length); cost += moves[appliedCount++][1]) swapChanges(moves[appliedCount]);
  for (; appliedCount > Math.max(target, 0); cost -= moves[appliedCount][1]) swapChanges(moves[--appliedCount]);
  const changed = new Set(moves[appliedCount - 1]?.[2].map(([slot]) => slot));
  cells.forEach(({ group, body, label }, cell) => {
    const style = puzzle.symbols[state[cell]];
    applyStyle(body, label, style.isPiece ? null : style);
    group.classList.toggle("changed", changed.has(cell) && !style.isPiece && (style.color !== null || !pieces.length));
  });
  const coordinatesBySymbol = groupCoordinatesBySymbol();
  const movedSymbols = new Set([...changed].filter((slot) => slot < cells.length).map((cell) => state[cell]));
  for (const { symbol, group } of pieces) {
    setPosition(group, coordinatesBySymbol.get(symbol)?.[0] ?? [0, 0]);
    group.classList.toggle("changed", movedSymbols.has(symbol));
  }
  for (const { slot, value, marker } of slots) {
    value.textContent = puzzle.values[state[slot]];
    value.classList.toggle("changed", changed.has(slot));
    if (marker) setPosition(marker, puzzle.coordinates[Number(value.textContent)]);
  }
  const costText = puzzle.hasCosts ? ` (cost so far: ${cost})` : "";
  getElement("status").textContent = appliedCount ? `Move ${appliedCount} of ${moves.length}: ${moves[appliedCount - 1][0]}${costText}` : "Start";
  scrub.value = String(appliedCount);
  for (const id of ["first", "back"]) getElement(id).toggleAttribute("disabled", appliedCount === 0);
  for (const id of ["next", "last"]) getElement(id).toggleAttribute("disabled", appliedCount === moves.length);
  renderMoveList();
}

/** Renders the page of the move list that contains the last applied move.
 * @type {() => void} */
function renderMoveList() {
  const [list, lastIndex] = [getElement("moves"), Math.max(appliedCount - 1, 0)];
  const first = lastIndex - (lastIndex % MOVES_PER_PAGE);
  if (list.dataset.first !== String(first)) {
    list.dataset.first = String(first);
    list.replaceChildren();
    moves.slice(first, first + MOVES_PER_PAGE).forEach(([name], index) => {
      appendHtml(appendHtml(list, "li"), "button", name).onclick = () => pauseAndSeekTo(first + index + 1);
    });
  }
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  list.children[appliedCount - 1 - first]?.firstElementChild?.setAttribute("aria-current", "step");
}

/** @type {(isPlaying: boolean) => void} */
function setPlaying(isPlaying) {
  clearInterval(timer);
  timer = isPlaying ? setInterval(advancePlayback, PLAYBACK_INTERVAL_MS) : undefined;
  getElement("play").textContent = isPlaying ? "Pause" : "Play";
}

/** @type {() => void} */
function advancePlayback() {
  seekTo(appliedCount + 1);
  if (appliedCount === moves.length) setPlaying(false);
}

/** @type {(target: number) => void} */
function pauseAndSeekTo(target) {
  setPlaying(false);
  seekTo(target);
}

/** @type {Record<string, () => void>} */
const actions = {
  first: () => pauseAndSeekTo(0),
  back: () => pauseAndSeekTo(appliedCount - 1),
  next: () => pauseAndSeekTo(appliedCount + 1),
  last: () => pauseAndSeekTo(moves.length),
  play() {
    if (timer === undefined && appliedCount === moves.length) seekTo(0);
    setPlaying(timer === undefined);
  },
  theme() {
    const root = document.documentElement.dataset;
    const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.theme = isDark ? "light" : "dark";
  },
};
/** @type {Record<string, string | undefined>} */
const actionsByKey = { Home: "first", ArrowLeft: "back", ArrowRight: "next", End: "last", " ": "play", t: "theme" };

for (const [id, action] of Object.entries(actions)) getElement(id).onclick = action;
scrub.oninput = () => pauseAndSeekTo(Number(scrub.value));
document.onkeydown = (event) => {
  const id = actionsByKey[event.key];
  if (!id || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[id]();
};

const totalCost = moves.reduce((sum, [, moveCost]) => sum + moveCost, 0);
document.title = getElement("title").textContent = puzzle.title;
getElement("summary").textContent =
  `The best solution has ${moves.length} move${moves.length === 1 ? "" : "s"}` + (puzzle.hasCosts ? `, and costs ${totalCost}.` : ".");
board.setAttribute("viewBox", `-0.05 -0.05 ${puzzle.cols + 0.1} ${puzzle.rows + 0.1}`);
board.style.maxWidth = `${6 * puzzle.cols}rem`;
scrub.max = String(moves.length);
seekTo(Number(location.hash.slice(1)) || 0);
