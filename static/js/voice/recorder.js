// Hold to talk. A note goes where the input area pointed when the press began.
import { takePlace } from "../composer/comments.js";
import { describe } from "../composer/composer.js";
import { $ } from "../page/events.js";
import { closeMicrophone, openMicrophone } from "./microphone.js";
import { base64, post } from "../composer/outbox.js";
import { toast } from "../page/toasts.js";
import { destination } from "../page/view.js";

const SHORTEST_MS = 300;
const button = $("#record");
let press;

async function begin() {
  if (press || button.disabled) return;
  const mine = (press = { to: destination(), parts: [] });
  try {
    mine.stream = await openMicrophone();
  } catch (error) {
    press = null;
    return toast(error.message, { bad: true });
  }
  if (press !== mine) return closeMicrophone(mine.stream);
  mine.recorder = new MediaRecorder(mine.stream, { audioBitsPerSecond: 32_000 });
  mine.recorder.ondataavailable = ({ data }) => mine.parts.push(data);
  mine.recorder.onstop = () => deliver(mine); // also when the microphone goes away
  mine.recorder.start();
  mine.began = performance.now();
  button.dataset.recording = "";
  $("#destination").textContent = `Recording for ${mine.to.name}. Let go to send`;
}

function end({ discard = false } = {}) {
  if (!press) return;
  const isTap = !press.recorder || performance.now() - press.began < SHORTEST_MS;
  if (isTap && !discard) toast("Hold the button while you talk.");
  press.discard = discard || isTap;
  press.recorder?.stop();
  press = null;
}

async function deliver(note) {
  if (press === note) press = null;
  closeMicrophone(note.stream);
  delete button.dataset.recording;
  describe();
  if (note.discard || !note.parts.length) return;
  const recording = new Blob(note.parts, { type: note.parts[0].type });
  const where = note.to.isAgent ? { type: "send_agent_audio", agentId: note.to.id, about: takePlace() } : { type: "user_audio_note", conversationId: note.to.id };
  post({ ...where, audio: await base64(recording), format: recording.type });
}

button.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  button.setPointerCapture(event.pointerId);
  begin();
});
for (const name of ["pointerup", "pointercancel", "blur"]) button.addEventListener(name, () => end());
button.addEventListener("contextmenu", (event) => event.preventDefault());
button.addEventListener("keydown", ({ key, repeat }) => [" ", "Enter"].includes(key) && !repeat && begin());
button.addEventListener("keyup", ({ key }) => [" ", "Enter"].includes(key) && end());
document.addEventListener("keydown", ({ key }) => key === "Escape" && end({ discard: true }));
