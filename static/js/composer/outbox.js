// A message is kept in the browser until the server has acknowledged it, and is sent again after any reconnect or reload.
import { $, emit, on, onClick } from "../page/events.js";
import { connected, send } from "../page/socket.js";
import { toast } from "../page/toasts.js";

const NOTE_CHUNK = 2 ** 20; // a multiple of four, so that each piece is valid base64
const RETRY_MS = 3000;
const entries = new Map();

const database = new Promise((resolve) => {
  const opening = indexedDB.open(`outbox-${document.body.dataset.user}`);
  opening.onupgradeneeded = () => opening.result.createObjectStore("entries", { keyPath: "frame.id" });
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => resolve(null);
}).catch(() => null);

async function stored(operation) {
  const transaction = (await database)?.transaction("entries", "readwrite");
  if (!transaction) return null;
  const request = operation(transaction.objectStore("entries"));
  return new Promise((resolve) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => resolve(null);
  });
}

const loaded = stored((store) => store.getAll()).then((found) => {
  for (const entry of (found ?? []).sort((a, b) => a.at - b.at)) entries.set(entry.frame.id, entry);
  draw();
});

export async function post(frame) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const entry = { frame: { ...frame, id }, at: Date.now() };
  await loaded;
  entries.set(id, entry);
  const saving = stored((store) => store.put(entry));
  transmit(entry);
  draw();
  emit("sent");
  if (!connected && !$("#timeline")) toast("This will be sent when you are back online.");
  if (!(await saving) && !connected) toast("This browser cannot store the message. Keep the tab open until it is sent.", { bad: true });
}

export function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: reject });
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
    reader.readAsDataURL(blob);
  });
}

function transmit({ frame: written, problem, at: writtenAt }) {
  if (problem || !entries.has(written.id)) return;
  // An "approve" that has waited here must not answer a request that came after it.
  const frame = { ...written, age: Math.max(0, Date.now() - writtenAt) / 1000 };
  if (!frame.audio) return send(frame);
  for (let at = 0; at < frame.audio.length; at += NOTE_CHUNK) {
    send({ ...frame, audio: frame.audio.slice(at, at + NOTE_CHUNK), isLast: at + NOTE_CHUNK >= frame.audio.length });
  }
}

function remove(id) {
  if (!entries.delete(id)) return;
  stored((store) => store.delete(id));
  draw();
}

function draw() {
  const shown = $("#timeline")?.dataset.id;
  const here = [...entries.values()].filter(({ frame }) => (frame.agentId ?? frame.conversationId) === shown);
  $("#outbox")?.replaceChildren(...here.map(bubble));
}

function bubble({ frame, problem }) {
  const row = $("#unsent").content.firstElementChild.cloneNode(true);
  row.dataset.entry = frame.id;
  $(".verbatim", row).textContent = frame.text || (frame.audio ? "Voice note" : "Image");
  $(".under span", row).textContent = problem ? `Not sent. ${problem}` : connected ? "Sending…" : "Will be sent when you are back online";
  $(".under", row).classList.toggle("problem", Boolean(problem));
  $("[data-resend]", row).hidden = $("[data-discard]", row).hidden = !problem;
  return row;
}

on("hello", async () => {
  await loaded;
  entries.forEach(transmit);
  draw();
});
on("view offline", draw);
// The bubble stays until its row takes its place, so that nothing flickers.
on("ack", ({ id }) => {
  if (entries.has(id) && !$("#timeline")) toast("Sent.");
  setTimeout(() => remove(id), 500);
});
on("changed", ({ data }) => remove(data.clientId));
on("error", ({ id, code, message }) => {
  const entry = entries.get(id);
  if (entry && ["internal", "disk_full", "too_fast"].includes(code)) {
    toast(message, { bad: true });
    return setTimeout(() => transmit(entry), RETRY_MS);
  }
  if (entry) {
    entry.problem = message;
    stored((store) => store.put(entry));
    draw();
  }
  if (!$(`[data-entry="${CSS.escape(id ?? "")}"]`)) toast(message, { bad: true });
});

onClick("[data-discard]", (button) => remove(button.closest("[data-entry]").dataset.entry));
onClick("[data-resend]", (button) => {
  const entry = entries.get(button.closest("[data-entry]").dataset.entry);
  entry.problem = null;
  stored((store) => store.put(entry));
  transmit(entry);
  draw();
});
