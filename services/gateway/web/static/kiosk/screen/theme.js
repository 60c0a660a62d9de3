// Light or dark. The page is dark wherever light.css does not apply.

import { byId } from "../../common/dom.js";

const LIGHT_MEDIA_QUERY = { auto: "(prefers-color-scheme: light)", light: "all", dark: "not all" };

/** @param {Settings["theme"]} theme */
export function setTheme(theme) {
  byId("light", HTMLLinkElement).media = LIGHT_MEDIA_QUERY[theme];
}
