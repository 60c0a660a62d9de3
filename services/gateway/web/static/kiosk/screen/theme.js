// Light or dark. The page is dark wherever light.css does not apply.

import { byId } from "../../common/dom.js";

const WHEN_LIGHT = { auto: "(prefers-color-scheme: light)", light: "all", dark: "not all" };

/** @param {Settings["theme"]} theme */
export function setTheme(theme) {
  byId("light", HTMLLinkElement).media = WHEN_LIGHT[theme];
}
