import { openAudio } from "./audio.js";
import { Conversation } from "./conversation.js";
import { view } from "./view.js";

const conversation = new Conversation(openAudio(), view);
view.onAsk(() => conversation.tap());
view.onStop(() => conversation.stop());
