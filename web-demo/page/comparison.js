// The table that leads Compare: a row for each of the chosen models.

import { element, figure, find } from "./dom.js";
import { standInNote } from "./recipes.js";
import { excess, standing } from "./wording.js";

/** @typedef {import("./model.js").Model} Model */

/** @param {Model[]} models */
export function drawComparison(models) {
  const counts = models.map(({ answer }) => answer.analysis?.ids.length ?? 0);
  const most = Math.max(1, ...counts);
  find("#comparison tbody").replaceChildren(...models.map((model) => rowOf(model, most)));
  find("#comparison .hint").hidden = models.length > 0;
}

/**
 * @param {Model} model
 * @param {number} most The count that fills a bar.
 */
function rowOf(model, most) {
  const name = Object.assign(element("th", "", model.name), { scope: "row" });
  if (standInNote(model))
    name.append(element("small", "over", `in place of ${model.wanted?.name}`));
  const row = element("tr", "", name, ...cellsOf(model, most));
  row.ariaBusy = String(model.isBusy);
  return row;
}

/**
 * @param {Model} model
 * @param {number} most
 */
function cellsOf({ answer, isMissing }, most) {
  const { analysis, refusal, hint, waiting } = answer;
  if (!analysis) {
    // The cure, after the semicolon, is for the card.
    const fact = hint?.split("; ")[0];
    const text = isMissing ? "Not open. Its card says what to open." : (refusal ?? fact ?? waiting);
    const why = element("span", refusal ? "why over" : "why", text ?? "");
    return [Object.assign(element("td", "", why), { colSpan: 3 })];
  }
  const { ids, characters, limit } = analysis;
  const bar = Object.assign(element("progress", ""), { max: most, value: ids.length });
  bar.ariaHidden = "true";
  return [
    element("td", "", element("div", "amount", element("strong", "", figure(ids.length)), bar)),
    element("td", "", ids.length > 0 ? (characters / ids.length).toFixed(2) : "—"),
    limit ? shareCell(limit) : element("td", "", "—"),
  ];
}

/** @param {import("../worker/rows.js").Limit} limit */
function shareCell(limit) {
  const share = (100 * (limit.used + limit.markers)) / limit.size;
  const isOver = excess(limit) > 0;
  // Rounding away from 100% keeps that figure for a text that just fits.
  const whole = isOver ? Math.ceil(share) : Math.floor(share);
  const percent = share > 0 && whole === 0 ? "<1%" : `${figure(whole)}%`;
  const size = element("small", "", ` of ${figure(limit.size)}`);
  return Object.assign(element("td", isOver ? "over" : "", percent, size), {
    title: standing(limit),
  });
}
