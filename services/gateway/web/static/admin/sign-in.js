// Signing in and out, and the calls that need it.

import { call, Refused } from "../common/api.js";
import { byId } from "../common/dom.js";
import { onSubmit, readForm, report } from "../common/forms.js";

const NOT_SIGNED_IN = 401;

/** @param {"new-password" | "sign-in" | "first-run" | "home"} screen */
export function showScreen(screen) {
  document.body.dataset.screen = screen;
}

/** @param {string} method @param {string} path under /admin/api @param {object} [body] */
export async function asOwner(method, path, body) {
  try {
    return await call(method, `/admin/api/${path}`, body);
  } catch (error) {
    if (error instanceof Refused && error.status === NOT_SIGNED_IN) showScreen("sign-in");
    throw error;
  }
}

/** @param {() => void} onSignedIn */
export function joinSignIn(onSignedIn) {
  const [first, usual] = ["new-password", "sign-in"].map((id) => byId(id, HTMLFormElement));
  onSubmit(first, async () => {
    const { password, again } = readForm(first);
    if (password !== again) throw new Error("The two passwords differ. Type them again.");
    await call("POST", "/admin/api/password", { password, code: location.hash.slice(1) });
    history.replaceState(null, "", location.pathname);
    first.reset();
    onSignedIn();
  });
  onSubmit(usual, async () => {
    await call("POST", "/admin/api/session", readForm(usual));
    usual.reset();
    onSignedIn();
  });
  byId("sign-out").addEventListener("click", () =>
    report(byId("trouble"), async () => {
      await asOwner("DELETE", "session");
      location.reload(); // so that nothing of the household's is left in the page
    }),
  );
}
