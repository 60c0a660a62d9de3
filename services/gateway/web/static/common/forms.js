// Helpers to read, fill and submit forms, and to show the outcome.

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/** @param {HTMLFormElement} form @returns {Field[]} */
function fields(form) {
  return [.../** @type {NodeListOf<Field>} */ (form.querySelectorAll("[name]"))];
}

/** @param {Field} field */
export function readField(field) {
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked;
  return field.type === "range" ? Number(field.value) : field.value;
}

/** @param {HTMLFormElement} form */
export function readForm(form) {
  return Object.fromEntries(fields(form).map((field) => [field.name, readField(field)]));
}

/** @param {HTMLFormElement} form @param {Record<string, unknown>} values */
export function fillForm(form, values) {
  for (const field of fields(form).filter(({ name }) => name in values)) {
    const value = values[field.name];
    if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = !!value;
    else field.value = `${value}`;
  }
}

/**
 * Shows what `work` returns, or why it failed. Returns whether it worked.
 * @param {HTMLElement} outcome
 * @param {() => Promise<string | void>} work
 */
export async function showOutcome(outcome, work, pendingText = "") {
  outcome.classList.remove("failed");
  outcome.textContent = pendingText;
  try {
    outcome.textContent = (await work()) ?? "";
    return true;
  } catch (error) {
    outcome.classList.add("failed");
    outcome.textContent = /** @type {Error} */ (error).message;
    return false;
  }
}

/** @param {HTMLFormElement} form @param {() => Promise<string | void>} work */
export function onSubmit(form, work, pendingText = "") {
  const outcome = /** @type {HTMLElement} */ (form.querySelector(".outcome"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    showOutcome(outcome, work, pendingText);
  });
}
