// Types that any of the pages' files can name in JSDoc without an import.

type AudioManager = import("./static/kiosk/audio/audio-manager.js").AudioManager;
type AudioGraph = import("./static/kiosk/audio/graph.js").AudioGraph;
type Connection = import("./static/kiosk/conversation/connection.js").Connection;
type Conversation = import("./static/kiosk/conversation/conversation.js").Conversation;
type View = import("./static/kiosk/screen/view.js").View;
type SendAction = (action: string, args?: object) => void;

// The rest is what the gateway sends. These mirror the protocol's models in common/.

type Emotion = "happy" | "excited" | "curious" | "surprised" | "sad" | "puzzled";
type TurnState =
  "idle" | "opening" | "following" | "listening" | "thinking" | "checking" | "speaking";
type Exchange = { question: string; answer: string };

type Period = {
  when: string;
  sky: string | null;
  summary: string;
  high: number | null;
  low: number | null;
  chance: number | null;
};
type Card =
  | { kind: "sum" | "conversion"; asked: string; result: string }
  | { kind: "spelling"; word: string }
  | { kind: "verse"; reference: string; text: string }
  | { kind: "forecast"; place: string; scale: string; periods: Period[] }
  | { kind: "list"; name: string }
  | { kind: "sources"; sources: { title: string; site: string }[] };

type ScheduledItem = {
  id: number;
  kind: "timer" | "alarm" | "reminder";
  name: string;
  due: number | null;
  seconds: number;
  left: number | null;
  when: string;
  told: boolean;
  here: boolean;
};
type ListItem = { id: number; text: string; ticked: boolean };
type ItemList = { name: string; total: number; items: ListItem[] };
type Media = { stamp: string; kind: string; title: string; state: string; volume: number };
type Steps = { title: string; steps: string[]; at: number };

type Settings = {
  name: string;
  voice: string;
  end_of_speech_ms: number;
  microphone: string;
  gain: number;
  volume: number;
  theme: "auto" | "light" | "dark";
  timings: boolean;
  listening: "tap" | "wake" | "open";
  follow_up: boolean | null;
  interrupt: boolean;
  cancel_echo: boolean;
  wake_at_night: boolean;
  wake_word: string;
  wake_resting: boolean;
  zone: string;
  sleep_from: string;
  sleep_until: string;
  assistant: string;
  build: string;
};

type ReadyFrame = { type: "ready"; session: string; next_turn: number; resend: boolean };
type SyncFrame = {
  type: "sync";
  settings: Settings;
  history: Exchange[];
  now: number;
  timers: ScheduledItem[] | null;
  alarms: ScheduledItem[] | null;
  reminders: ScheduledItem[] | null;
  lists: ItemList[] | null;
  media: Media | null;
  steps: Steps | null;
};
type ActedFrame = { type: "acted"; key: string; ok: boolean; text: string; again: boolean };
type BeginFrame = { type: "begin"; turn: number; key: string; cause: string; pre_roll_ms: number };
type DuckFrame = { type: "duck"; on: boolean };
type ErrorFrame = { type: "error"; code: string; message: string; fatal: boolean; turn?: number };
type Piece = { type: "piece"; turn: number; offset: number; text: string; kind: string };
type EndFrame = {
  type: "end";
  turn: number;
  outcome: "answered" | "unheard" | "cancelled" | "failed";
  route: string | null;
  timings: Record<string, number>;
};
type TurnFrame =
  | { type: "state"; turn: number; state: TurnState }
  | { type: "heard"; turn: number; text: string; final: boolean }
  | { type: "show"; turn: number; emotion: Emotion | null; cards: Card[] }
  | { type: "piece_end"; turn: number; offset: number }
  | Piece
  | EndFrame;
type Frame = ReadyFrame | SyncFrame | ActedFrame | BeginFrame | DuckFrame | ErrorFrame | TurnFrame;

interface Navigator {
  audioSession?: { type: string }; // Safari's
}
