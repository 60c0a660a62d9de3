// Binds the kiosk's buttons, keyboard shortcuts and typed question to the conversation.

import { byId, onPress } from "../common/dom.js";

const MAX_QUESTION_LENGTH = 1500;

/**
 * @param {Conversation} conversation
 * @param {import("./screen/settings.js").SettingsPanel} settings
 * @param {AudioManager} audio
 */
export function bindControls(conversation, settings, audio) {
  const clicks = {
    ask: () => conversation.tap(),
    hearth: () => document.body.matches(".unpaired") || conversation.tap(),
    stop: () => conversation.stop(),
    mute: () => {
      audio.isMuted = !audio.isMuted;
    },
    "start-over": () => conversation.startOver(),
    "open-typing": () => byId("typing", HTMLDialogElement).showModal(),
    "open-kept": () => conversation.widgets.openListsDialog(),
    "open-recent": () => byId("recent", HTMLDialogElement).showModal(),
    "open-settings": () => settings.open(),
  };
  for (const [id, action] of Object.entries(clicks)) onPress(byId(id), action);
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
    dialog.addEventListener("pointerdown", ({ target }) => target === dialog && dialog.close());
  }
  document.addEventListener("keydown", (event) => onKey(event, conversation));
  bindTyping(conversation);
}

/** @param {KeyboardEvent} event @param {Conversation} conversation */
function onKey(event, conversation) {
  if (document.querySelector("dialog[open], body.unpaired")) return;
  if (event.key === "Escape" && !conversation.widgets.schedule.stopRinging()) conversation.cancel();
  if (event.key !== " " || event.target instanceof HTMLButtonElement) return;
  event.preventDefault();
  if (!event.repeat) conversation.tap();
}

/** @param {Conversation} conversation */
function bindTyping(conversation) {
  const field = byId("question", HTMLInputElement);
  const tooLong = `Shorten it to ${MAX_QUESTION_LENGTH.toLocaleString("en")} characters.`;
  field.addEventListener("input", () =>
    field.setCustomValidity(field.value.length > MAX_QUESTION_LENGTH ? tooLong : ""),
  );
  byId("typing-form").addEventListener("submit", (event) => {
    event.preventDefault();
    const question = field.value.trim();
    if (!question) return;
    conversation.ask(question);
    field.value = "";
    byId("typing", HTMLDialogElement).close();
    field.replaceWith(field); // clears the field's undo history, so that old questions are not kept
  });
}
