// What the gateway sends. The models are in common/protocol.py and common/cards.py.

type Emotion = "happy" | "excited" | "curious" | "surprised" | "sad" | "puzzled";
type TurnState = "idle" | "opening" | "listening" | "thinking" | "checking" | "speaking";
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
  | { kind: "sources"; sources: { title: string; site: string }[] };

type Settings = {
  name: string;
  voice: string;
  end_of_speech_ms: number;
  microphone: string;
  gain: number;
  volume: number;
  theme: "auto" | "light" | "dark";
  timings: boolean;
  zone: string;
  sleep_from: string;
  sleep_until: string;
  assistant: string;
  build: string;
};

type Ready = { type: "ready"; session: string; next_turn: number; resend: boolean };
type Sync = { type: "sync"; settings: Settings; history: Exchange[] };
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
type Frame = Ready | Sync | Refusal | TurnFrame;

interface Navigator {
  audioSession?: { type: string }; // Safari's
}
