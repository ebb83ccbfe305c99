// The one input area: its destination, its draft for each view, and its images.
import { takePlace } from "./comments.js";
import { $, on, onClick } from "../page/events.js";
import { base64, post } from "./outbox.js";
import { toast } from "../page/toasts.js";
import { destination, view } from "../page/view.js";

const MOST_IMAGES = 8;
const IMAGE_BYTES = 5 * 2 ** 20;
const [form, box] = [$("#composer"), $("#text")];
const imagesByView = {};

const draftKey = () => `draft-${view.agent ?? view.conversation}`;
const images = () => (imagesByView[draftKey()] ??= []);

export function describe() {
  const to = destination();
  $("#destination").textContent = to.closed ? `${to.name} is closed` : `To ${to.name}${view.inCall ? " (realtime is on)" : ""}`;
  box.placeholder = `Message ${to.name}`;
  form.toggleAttribute("data-to-agent", Boolean(to.isAgent));
  $("#send").disabled = $("#record").disabled = Boolean(to.closed);
  $("#attach").hidden = $("#images").hidden = !to.isAgent;
  $("#record").hidden = view.inCall;
}

export function setText(text) {
  box.value = text;
  edited();
}

function edited() {
  fit();
  try {
    if (box.value) localStorage.setItem(draftKey(), box.value);
    else localStorage.removeItem(draftKey());
  } catch {
    // Storage is full, so the draft lasts only as long as this view.
  }
}

function fit() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

function submit() {
  const [to, text] = [destination(), box.value];
  const attached = to.isAgent ? images().map((image) => image.data) : [];
  if (to.closed) return toast(`${to.name} is closed. Reopen it to send this.`, { bad: true });
  if (!text.trim() && !attached.length) return;
  if (to.isAgent) post({ type: "send_agent_message", agentId: to.id, text: text.trim() && text, images: attached, about: takePlace() });
  else post({ type: "user_text", conversationId: to.id, text });
  if (to.isAgent) images().length = 0;
  setText("");
  drawImages();
}

async function attach(files) {
  const list = images();
  for (const file of files) {
    if (!/^image\/(png|jpeg|gif|webp)$/.test(file.type)) toast(`${file.name} is not a PNG, JPEG, GIF or WebP image.`, { bad: true });
    else if (file.size > IMAGE_BYTES) toast(`${file.name} is larger than 5 MB.`, { bad: true });
    else if (list.length >= MOST_IMAGES) toast(`A message takes at most ${MOST_IMAGES} images.`, { bad: true });
    else list.push({ data: await base64(file), url: URL.createObjectURL(file) });
  }
  drawImages();
}

function drawImages() {
  $("#images").replaceChildren(...images().map(({ url }, index) => {
    const button = Object.assign(document.createElement("button"), { type: "button", title: "Remove this image" });
    button.append(Object.assign(new Image(), { src: url, alt: "Remove this image" }));
    button.onclick = () => {
      images().splice(index, 1);
      drawImages();
    };
    return button;
  }));
}

on("view", () => {
  box.value = localStorage.getItem(draftKey()) ?? "";
  fit();
  drawImages();
  describe();
  if ($(".chat") && matchMedia("(pointer: fine)").matches) box.focus();
});
on("live", (region) => region.id === "bar" && describe());

box.addEventListener("input", edited);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
form.addEventListener("keydown", (event) => {
  // Safari ends a composition before this event, and marks it only by the key code.
  const composing = event.isComposing || event.keyCode === 229;
  if (event.target !== box || event.key !== "Enter" || event.shiftKey || composing || event.defaultPrevented) return;
  event.preventDefault();
  submit();
});
box.addEventListener("paste", (event) => {
  if (!event.clipboardData.files.length || !destination().isAgent) return;
  event.preventDefault();
  attach([...event.clipboardData.files]);
});
$("#files").addEventListener("change", async ({ target }) => {
  await attach([...target.files]);
  target.value = "";
});
onClick("#attach", () => $("#files").click());
onClick("[data-suggest]", ({ dataset }) => {
  setText(dataset.suggest);
  box.focus();
});
onClick("[data-reply]", (button) => {
  const { reply: text, replyTo } = button.dataset;
  button.parentElement.hidden = true;
  post({ type: "user_text", conversationId: view.conversation, text, replyTo });
});
