// What the gateway sends. The models are in common/protocol.py and the files that it imports.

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

type Deadline = {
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
type Item = { id: number; text: string; ticked: boolean };
type ItemList = { name: string; total: number; items: Item[] };
type Playing = { stamp: string; kind: string; title: string; state: string; volume: number };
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

type Ready = { type: "ready"; session: string; next_turn: number; resend: boolean };
type Sync = {
  type: "sync";
  settings: Settings;
  history: Exchange[];
  now: number;
  timers: Deadline[] | null;
  alarms: Deadline[] | null;
  reminders: Deadline[] | null;
  lists: ItemList[] | null;
  media: Playing | null;
  steps: Steps | null;
};
type Acted = { type: "acted"; key: string; ok: boolean; text: string; again: boolean };
type Begin = { type: "begin"; turn: number; key: string; cause: string; pre_roll_ms: number };
type Duck = { type: "duck"; on: boolean };
type Refusal = { type: "error"; code: string; message: string; fatal: boolean; turn?: number };
type Piece = { type: "piece"; turn: number; offset: number; text: string; kind: string };
type End = {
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
  | End;
type Frame = Ready | Sync | Acted | Begin | Duck | Refusal | TurnFrame;

interface Navigator {
  audioSession?: { type: string }; // Safari's
}
