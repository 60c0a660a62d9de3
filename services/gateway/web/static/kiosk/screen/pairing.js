// Pairing: shows a six-digit code until the owner has approved this device.

import { requestJson } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { showOutcome } from "../../common/forms.js";

const POLL_EVERY_MS = 1500;
const RENEW_EVERY_MS = 24 * 60 * 60 * 1000;

const requestPairing = () => requestJson("POST", "/api/pairing");

export async function pair() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  byId("owner-address").textContent = `${location.host}/admin`;
  document.body.classList.add("unpaired");
  let paired = false;
  const showCode = async () => {
    /** @type {{ code: string | null }} */
    const { code } = await requestPairing();
    const digits = code ? `${code.slice(0, 3)} ${code.slice(3)}` : "";
    if (byId("code").textContent !== digits) byId("code").textContent = digits;
    paired = !code;
  };
  const line = byId("pairing-outcome");
  while (!paired) {
    if (!(await showOutcome(line, showCode, line.textContent ?? ""))) byId("code").textContent = "";
    if (!paired) await new Promise((resolve) => setTimeout(resolve, POLL_EVERY_MS));
  }
  document.body.classList.remove("unpaired");
}

let renewedAt = -Infinity;

/** Browsers expire a cookie after about a year, even if it is in use. */
export function renewCookie() {
  if (Date.now() - renewedAt < RENEW_EVERY_MS) return;
  renewedAt = Date.now();
  requestPairing().catch(() => {}); // a later renewal will do
}
