// Switches between the light and dark themes. The page is dark unless light.css applies.

import { byId } from "../../common/dom.js";

const LIGHT_MEDIA_QUERY = { auto: "(prefers-color-scheme: light)", light: "all", dark: "not all" };

/** @param {Settings["theme"]} theme */
export function setTheme(theme) {
  byId("light", HTMLLinkElement).media = LIGHT_MEDIA_QUERY[theme];
}
