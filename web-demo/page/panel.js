// One model's card, which shows its newest answer.

import { element, figure, find, fromTemplate, head, say } from "./dom.js";
import { FileFacts } from "./file-facts.js";
import { pick } from "./files.js";
import { TOKENS_PER_STEP } from "./model.js";
import { copy } from "./notices.js";
import { TokenView } from "./tokens.js";
import { excess, standing, tokenCount } from "./wording.js";

const CHARACTERS_PER_TOKEN = 10;
const LONGEST_QUOTE = 30;

/** @typedef {import("../worker/analysis.js").Analysis} Analysis */

export class Panel {
  root = fromTemplate("panel");
  /** One line of the card, which stays in view beside the input on a narrow screen. */
  glance = element("p", "");
  #model;
  #tokens = new TokenView(this.root);
  #facts;
  /** @type {Analysis | undefined} */
  #drawn;

  /**
   * @param {import("./model.js").Model} model
   * @param {import("./shelf.js").Shelf} shelf
   * @param {import("./opener.js").Opener} opener
   * @param {() => void} changed Called when a control of the card has changed the model.
   */
  constructor(model, shelf, opener, changed) {
    this.#model = model;
    this.#facts = new FileFacts({
      choose(options) {
        model.choose(options);
        changed();
      },
      rename(name) {
        if (name) shelf.rename(model, name);
        changed();
      },
      addFiles: () => pick("files", (it) => "files" in it && opener.add(model, it.files)),
    });
    this.#part(".summary").after(this.#facts.root);
    const actions = {
      ".copy-ids": () => this.#copy(idsAsJson, "Copied the ids as JSON."),
      ".copy-text": () => this.#copy((it) => it.decoded ?? it.rendered, "Copied the text."),
      ".close": () => shelf.close(model),
      ".more button": () => model.showMore(),
      ".retry button": () => model.retry(),
      ".find-hub": () => opener.fetch(model.hub, model),
      ".find-files": () => pick("files", (choice) => opener.open(choice, model)),
      ".find-folder": () => pick("folder", (choice) => opener.open(choice, model)),
    };
    for (const [part, act] of Object.entries(actions))
      this.#part(part).addEventListener("click", act);
  }

  draw() {
    const { name, about, builtIn, hub, isMissing, isBusy, answer } = this.#model;
    const { analysis, refusal, failed, hint, waiting } = answer;
    this.root.ariaLabel = name;
    this.root.ariaBusy = this.glance.ariaBusy = String(isBusy);
    say(this.#part("h2"), name);
    this.#part(".about").textContent = about;
    say(this.#part(".error"), refusal);
    say(this.#part(".hint"), hint ?? waiting);
    const shown = {
      ".close": !builtIn,
      ".retry": failed,
      ".find": isMissing,
      ".find-hub": hub,
      ".summary": analysis,
      ".result": analysis,
      ".copy-ids": analysis,
      ".copy-text": (analysis?.decoded ?? analysis?.rendered) !== undefined,
    };
    for (const [part, is] of Object.entries(shown)) this.#part(part).hidden = !is;
    this.#facts.show(this.#model);
    if (analysis && analysis !== this.#drawn) this.#showAnalysis(analysis);
    if (!analysis) this.#tokens.show({ ids: new Uint32Array(), pieces: [] });
    this.#drawn = analysis;

    const line = analysis
      ? summaryOf(analysis)
      : [element("span", "why", refusal ?? hint ?? waiting ?? "")];
    this.glance.replaceChildren(element("strong", "", name), " ", ...line);
    const isOver = analysis?.limit && excess(analysis.limit) > 0;
    this.glance.classList.toggle("over", Boolean(refusal || isOver));
  }

  /**
   * @param {(analysis: Analysis) => string | undefined} textOf
   * @param {string} success
   */
  #copy(textOf, success) {
    const text = this.#model.answered.then(() => {
      const { analysis } = this.#model.answer;
      return analysis && textOf(analysis);
    });
    copy(text, success);
  }

  /** @param {Analysis} analysis */
  #showAnalysis(analysis) {
    const { ids, pieces, characters, bytes, limit, rendered, rowLengths = [] } = analysis;
    this.#part(".count").textContent = figure(ids.length);
    this.#part(".characters").textContent = figure(characters);
    this.#part(".bytes").textContent = figure(bytes);
    this.#part(".limit").hidden = !limit;
    if (limit) this.#showLimit(limit, rowLengths.length);
    this.#part(".legend").hidden = rendered === undefined;
    say(this.#part(".caveat"), analysis.caveat);

    const drawn = pieces.reduce((sum, piece) => sum + piece.tokens.length, 0);
    this.#part(".more").hidden = drawn === ids.length;
    this.#part(".more span").textContent =
      `Showing the first ${figure(drawn)} of ${figure(ids.length)} tokens.`;

    const rows = figure(rowLengths.length);
    const isBatch = rowLengths.length > 1;
    this.#part(".tokens-title").textContent =
      isBatch && rendered !== undefined ? `Tokens of ${rows} chats` : "Tokens";
    this.#part(".decoded h3").textContent =
      `Decoded text${isBatch ? `, a line for each of ${rows} rows` : ""}`;
    for (const kind of /** @type {const} */ (["decoded", "cleaned"])) {
      const text = analysis[kind] ?? "";
      const start = head(text, Math.max(drawn, TOKENS_PER_STEP) * CHARACTERS_PER_TOKEN);
      this.#part(`.${kind}`).hidden = !text;
      this.#part(`.${kind} p`).textContent = start === text ? text : `${start}…`;
    }
    this.#tokens.show(analysis);
    // After Show more, the user is reading at the end.
    if (pieces.length <= TOKENS_PER_STEP) this.#tokens.revealCut();
  }

  /**
   * @param {import("../worker/rows.js").Limit} limit
   * @param {number} chats How many, if there are several.
   */
  #showLimit(limit, chats) {
    const { size, markers, used } = limit;
    const room = size - markers;
    const plus = markers > 0 ? `, plus ${markers} for special tokens` : "";
    const subject = chats > 1 ? "The longest chat: " : "";
    this.#part(".limit").classList.toggle("over", excess(limit) > 0);
    Object.assign(this.#part(".limit progress"), { max: room, value: used });
    this.#part(".limit p").replaceChildren(
      subject + standing(limit),
      ...quoteOfCut(limit),
      `. There is room for ${figure(room)}${plus}.`,
    );
  }

  /** @param {string} selector */
  #part(selector) {
    return find(selector, this.root);
  }
}

/**
 * A batch keeps its rows.
 * @param {Analysis} analysis
 */
function idsAsJson({ ids, rowLengths }) {
  let start = 0;
  const rows = rowLengths?.map((length) => {
    start += length;
    return `[${ids.subarray(start - length, start).join(", ")}]`;
  });
  return `[${(rows ?? ids).join(", ")}]`;
}

/** @param {import("../worker/rows.js").Limit} limit */
function quoteOfCut({ lost }) {
  return lost ? [", from “", element("bdi", "", head(lost, LONGEST_QUOTE)), "”"] : [];
}

/** @param {Analysis} analysis */
function summaryOf({ ids, limit }) {
  const rest = limit
    ? [element("span", "standing", `, ${standing(limit)}`, ...quoteOfCut(limit))]
    : [];
  return [tokenCount(ids.length), ...rest];
}
