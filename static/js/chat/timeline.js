// Keeps the open chat equal to a reload.
import { $, $$, emit, on, parse } from "../page/events.js";
import { connected, send } from "../page/socket.js";
import { view } from "../page/view.js";
import { carryDrafts } from "./drafts.js";

const FROM_NOW = Number.MAX_SAFE_INTEGER;
const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const openBlocks = new WeakMap(); // by row, the HTML of the block that is being written

let followed = [];
let catchingUp = {}; // by conversation, the subscriptions that are not yet answered

function subscribe() {
  if (!connected) return;
  const timeline = $("#timeline")?.dataset;
  // The agent goes last: the server takes the last one as the one on screen.
  const wanted = [view.conversation, view.agent].filter(Boolean);
  for (const conversationId of followed.filter((id) => !wanted.includes(id))) send({ type: "unsubscribe", conversationId });
  for (const conversationId of (followed = wanted)) {
    const after = conversationId === timeline?.id ? Number(timeline.seq) : FROM_NOW;
    send({ type: "subscribe", conversationId, after, renders: ["inline_ui", "html_kept"], timeZone });
    catchingUp[conversationId] = (catchingUp[conversationId] ?? 0) + 1;
  }
}

function apply(change) {
  const timeline = $("#timeline");
  if (change.conversationId !== timeline?.dataset.id) return emit("elsewhere", change);
  if (change.seq <= Number(timeline.dataset.seq)) return;
  const row = $(`#m-${change.messageId}`);
  const inStep = !catchingUp[change.conversationId];
  // Until we have caught up, a frame may be from the subscription before, and build on text that this page lacks.
  if (change.html) place(parse(change.html).firstElementChild, row, timeline);
  else if (row && inStep) grow(row, change);
  if (inStep) timeline.dataset.seq = change.seq;
  emit("changed", change);
}

function grow(row, change) {
  $("[data-settled]", row).append(parse(change.htmlSettled));
  // Of a long open block, only what follows its first `htmlKept` characters is sent.
  if (change.htmlKept && !openBlocks.has(row)) return;
  const html = (openBlocks.get(row) ?? "").slice(0, change.htmlKept ?? 0) + change.htmlOpen;
  openBlocks.set(row, html);
  $("[data-open]", row).replaceChildren(parse(html));
  emit("row", row);
}

function place(fresh, row, timeline) {
  const focused = row?.contains(document.activeElement) && document.activeElement;
  if (row) {
    const wasOpen = $$("details[open]", row).map((details) => details.className);
    for (const details of $$("details", fresh)) details.open ||= wasOpen.includes(details.className);
    carryDrafts(row, fresh);
  }
  if (row?.dataset.position === fresh.dataset.position) row.replaceWith(fresh);
  else {
    row?.remove();
    insert(fresh, timeline);
  }
  if (!fresh.isConnected) return;
  if (focused) (focused.isConnected ? focused : $("summary", fresh))?.focus({ preventScroll: true });
  htmx.process(fresh);
  emit("row", fresh);
}

// A row that belongs among messages which are not loaded stays out.
function insert(row, timeline) {
  const position = Number(row.dataset.position);
  let before = timeline.lastElementChild;
  while (before && Number(before.dataset.position) > position) before = before.previousElementSibling;
  const isOlder = before?.matches(".older");
  const isNewer = before === timeline.lastElementChild && "hasNewer" in timeline.dataset;
  if (isOlder || isNewer) return;
  if (before) before.after(row);
  else timeline.prepend(row);
}

on("view", subscribe);
on("hello", ({ conversationId }) => {
  [followed, catchingUp] = [[conversationId], {}];
  subscribe();
});
on("caught_up", ({ conversationId }) => (catchingUp[conversationId] -= 1));
on("assistant_chunk activity_log agent_update", apply);
