// All that the page shows. Words from a person or a model only ever go in as text.

const STATES = {
  idle: "Tap to ask",
  opening: "One moment…",
  listening: "Listening…",
  thinking: "Thinking…",
  checking: "Checking…",
  speaking: "Speaking…",
};

const element = (id) => document.getElementById(id);

function caption(id, text) {
  element(id).textContent = text;
  element(id).scrollTop = element(id).scrollHeight;
}

export const view = {
  onAsk: (handler) => element("ask").addEventListener("click", handler),
  onStop: (handler) => element("stop").addEventListener("click", handler),
  heard: (text) => caption("heard", text),
  answer: (text) => caption("answer", text),

  notice(text) {
    element("notice").textContent = text;
  },

  state(state) {
    document.body.dataset.state = state;
    element("state").textContent = STATES[state];
    element("ask-label").textContent = state === "listening" ? "Done" : "Ask";
    element("stop").disabled = state === "idle";
  },
};
