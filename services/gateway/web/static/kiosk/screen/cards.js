// Draws the cards that skills return with an answer, such as a forecast or a spelling.

import { byId, icon, make } from "../../common/dom.js";

const LONG_RESULT = 11;
const LONG_WORD = 8;
const MAX_FULL_DAY_NAMES = 4;

/** @param {Card[]} cards @param {(name: string) => Node} drawList */
export function showCards(cards, drawList) {
  const drawn = cards.flatMap((card) => {
    const content = cardContent(card, drawList);
    return content ? [make("article", `card ${card.kind}`, ...content)] : [];
  });
  byId("cards").replaceChildren(...drawn);
  document.body.classList.toggle("with-card", drawn.length > 0);
}

/**
 * @param {Card} card
 * @param {(name: string) => Node} drawList
 * @returns {Node[] | undefined} undefined for a kind that this page does not know
 */
function cardContent(card, drawList) {
  switch (card.kind) {
    case "sum":
    case "conversion":
      return [
        make("p", "asked", card.asked && `${card.asked} =`),
        make("p", card.result.length > LONG_RESULT ? "result long" : "result", card.result),
      ];
    case "spelling":
      return card.word.split(" ").map(letterTiles);
    case "verse":
      return [make("h2", "", card.reference), make("blockquote", "", card.text)];
    case "forecast":
      return [
        make("h2", "", `${card.place} · °${card.scale}`),
        make("ul", card.periods.length > 1 ? "" : "single", ...card.periods.map(forecastPeriod)),
      ];
    case "list":
      return [make("h2", "", `${card.name} list`), drawList(card.name)];
    case "sources":
      return [make("h2", "", "Where I looked"), make("ul", "", ...card.sources.map(sourceRow))];
  }
}

/** @param {string} word */
function letterTiles(word) {
  const letters = [...word.normalize()].map((letter) => make("span", "tile", letter));
  const row = make("p", "tiles", ...letters);
  row.style.setProperty("--letters", `${Math.max(letters.length, LONG_WORD)}`);
  return row;
}

/** @param {Period} forecastPeriod @param {number} _ @param {Period[]} all */
function forecastPeriod({ when, sky, summary, high, low, chance }, _, all) {
  const short = when.replace("tomorrow", "tmrw").replace(/^(\w{3})\w*day$/, "$1");
  const degrees = (/** @type {number | null} */ value) => (value === null ? "" : `${value}°`);
  return make(
    "li",
    "",
    make("span", "when", all.length > MAX_FULL_DAY_NAMES ? short : when),
    sky ? icon(sky) : "",
    make("span", "high", degrees(high)),
    make("span", "low", degrees(low)),
    make("span", all.length > 1 ? "summary visually-hidden" : "summary", summary),
    make("span", "chance", ...(chance ? [icon("drop"), `${chance}%`] : [])),
  );
}

/** Not a link, so that a child's tap cannot leave the kiosk. @param {{ title: string, site: string }} source */
function sourceRow({ title, site }) {
  return make("li", "", make("span", "title", title), make("span", "site", site));
}
