// The coloured tokens and their ids, linked under the pointer and the arrow keys.

import { inReadingOrder } from "./direction.js";
import { element, figure, find } from "./dom.js";
import { visible } from "./visible.js";

const COLOURS = 5;
const UNKNOWN = ["<unk>", "[UNK]"];
const HINT = "Point at a token, or use the arrow keys. ×2 marks text split over two tokens.";

export class TokenView {
  /** @type {{piece: import("../worker/pieces.js").Piece, chip: HTMLElement, ids: HTMLElement[]}[]} */
  #links = [];
  #active = -1;
  #isByKeyboard = false;
  #tokens;
  #ids;
  #inspector;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#tokens = find(".tokens", root);
    this.#ids = find(".ids", root);
    this.#inspector = find(".inspector", root);
    this.#followPointer(this.#tokens, this.#ids);
    this.#followPointer(this.#ids, this.#tokens);
    this.#tokens.addEventListener("keydown", (event) => this.#move(event));
    // A tap on an id takes the focus away too, just after it has chosen that id.
    this.#tokens.addEventListener("blur", () => this.#isByKeyboard && this.#activate(-1));
  }

  /** @param {Pick<import("../worker/analysis.js").Analysis, "ids" | "pieces" | "limit">} analysis */
  show({ ids, pieces, limit }) {
    const cut = limit?.cut ?? Infinity;
    const lost = limit ? limit.used + limit.markers - limit.size : 0;
    const isCut = (/** @type {number} */ index) => index >= cut && index < cut + lost;
    /** @type {{text: string, nodes: Node[]}[]} */
    const chips = [];
    const numbers = new DocumentFragment();
    this.#activate(-1);
    this.#links = pieces.map((piece, place) => {
      const end = piece.start + piece.tokens.length;
      const colour = piece.author ? `by-${piece.author}` : `colour-${place % COLOURS}`;
      const chip = element("span", `token ${colour}`, ...visible(piece.text));
      chip.dataset.place = String(place);
      // The input's own text would hide that the model never sees it.
      const unknown = piece.tokens.find((token) => UNKNOWN.includes(token));
      if (unknown && !piece.text.includes(unknown)) chip.append(element("span", "named", unknown));
      if (piece.tokens.length > 1) chip.dataset.split = String(piece.tokens.length);
      // A character that loses its last byte is lost.
      chip.classList.toggle("dropped", isCut(end - 1));
      const nodes = [chip, element("wbr", "")];
      if (piece.start <= cut && cut < end) {
        nodes.unshift(element("span", "cut", `${figure(limit?.size ?? 0)}-token limit`));
      }
      if (piece.startsRow) {
        nodes.unshift(element("span", "row-start"));
        numbers.append(element("span", "row-start"));
      }
      chips.push({ text: piece.touchesNext ? piece.text.trimEnd() : piece.text, nodes });
      const own = Array.from(ids.subarray(piece.start, end), (id, offset) => {
        const number = element("span", `id ${colour}`, String(id));
        number.dataset.place = String(place);
        number.classList.toggle("dropped", isCut(piece.start + offset));
        numbers.append(number, " ");
        return number;
      });
      return { piece, chip, ids: own };
    });
    const { direction, runs } = inReadingOrder(chips);
    this.#tokens.dir = direction;
    this.#tokens.replaceChildren(...runs);
    this.#ids.replaceChildren(numbers);
  }

  /** Scrolls the tokens to where the model cuts the text. */
  revealCut() {
    reveal(this.#tokens, ".cut");
  }

  /**
   * @param {HTMLElement} box
   * @param {HTMLElement} other
   */
  #followPointer(box, other) {
    box.addEventListener("pointerover", ({ target }) => {
      const linked = /** @type {Element} */ (target).closest("[data-place]");
      if (!linked) return;
      this.#isByKeyboard = false;
      this.#activate(Number(linked.getAttribute("data-place")));
      reveal(other);
    });
    box.addEventListener("pointerleave", ({ pointerType }) => {
      // A finger leaves as soon as it has tapped.
      if (pointerType === "mouse") this.#activate(-1);
    });
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const last = this.#links.length - 1;
    const right = this.#tokens.dir === "rtl" ? -1 : 1;
    const places = {
      ArrowLeft: this.#active - right,
      ArrowRight: this.#active + right,
      Home: 0,
      End: last,
    };
    if (!(event.key in places) || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.#isByKeyboard = true;
    const place = places[/** @type {keyof typeof places} */ (event.key)];
    this.#activate(Math.max(0, Math.min(place, last)));
    reveal(this.#tokens);
    reveal(this.#ids);
  }

  /** @param {number} place Of a piece, or -1 for none. */
  #activate(place) {
    const old = this.#links[this.#active];
    for (const part of old ? [old.chip, ...old.ids] : []) part.classList.remove("active");
    this.#active = place;
    const link = this.#links[place];
    if (!link) {
      if (this.#inspector.textContent !== HINT) this.#inspector.textContent = HINT;
      return;
    }
    for (const part of [link.chip, ...link.ids]) part.classList.add("active");
    const { start, tokens, bytes } = link.piece;
    const range = tokens.length > 1 ? `–${figure(start + tokens.length)}` : "";
    const facts = {
      [`#${figure(start + 1)}${range}`]: tokens.join(" + "),
      id: link.ids.map((id) => id.textContent).join(" + "),
      bytes: bytes.map((byte) => byte.toString(16).padStart(2, "0")).join(" "),
      ...(link.piece.author && { by: link.piece.author }),
    };
    this.#inspector.replaceChildren(
      ...Object.entries(facts).flatMap(([name, fact]) => [
        `${name} `,
        element("code", "", element("bdi", "", fact)),
        " ",
      ]),
    );
  }
}

/**
 * Scrolls only the box: `scrollIntoView` would move the page from under the pointer.
 * @param {HTMLElement} box
 */
function reveal(box, selector = ".active") {
  const active = box.querySelector(selector)?.getBoundingClientRect();
  const frame = box.getBoundingClientRect();
  if (active && (active.top < frame.top || active.bottom > frame.bottom)) {
    box.scrollTop += active.top - frame.top - frame.height / 2;
  }
}
