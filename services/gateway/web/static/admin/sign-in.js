// Signs the owner in and out, and makes the requests that need the owner's session.

import { ApiError, requestJson } from "../common/api.js";
import { byId } from "../common/dom.js";
import { onSubmit, readForm, showOutcome } from "../common/forms.js";

const NOT_SIGNED_IN = 401;

/** @param {"new-password" | "sign-in" | "first-run" | "home"} screen */
export function showScreen(screen) {
  document.body.dataset.screen = screen;
}

/** @param {string} method @param {string} path under /admin/api @param {object} [body] */
export async function ownerRequest(method, path, body) {
  try {
    return await requestJson(method, `/admin/api/${path}`, body);
  } catch (error) {
    if (error instanceof ApiError && error.status === NOT_SIGNED_IN) showScreen("sign-in");
    throw error;
  }
}

/** @param {() => void} onSignedIn */
export function bindSignIn(onSignedIn) {
  const [newPasswordForm, signInForm] = ["new-password", "sign-in"].map((id) =>
    byId(id, HTMLFormElement),
  );
  onSubmit(newPasswordForm, async () => {
    const { password, again } = readForm(newPasswordForm);
    if (password !== again) throw new Error("The two passwords differ. Type them again.");
    await requestJson("POST", "/admin/api/password", { password, code: location.hash.slice(1) });
    history.replaceState(null, "", location.pathname);
    newPasswordForm.reset();
    onSignedIn();
  });
  onSubmit(signInForm, async () => {
    await requestJson("POST", "/admin/api/session", readForm(signInForm));
    signInForm.reset();
    onSignedIn();
  });
  byId("sign-out").addEventListener("click", () =>
    showOutcome(byId("trouble"), async () => {
      await ownerRequest("DELETE", "session");
      location.reload(); // clears the household's data from the page
    }),
  );
}
