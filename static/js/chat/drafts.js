// What is being typed into a queued message's editor outlives the row's updates, and a visit to another page.
import { $, $$, on, onClick } from "../page/events.js";

const submitted = new WeakMap(); // by editor, the text that it last sent
let awaited; // the id of the row whose Edit was pressed in this tab

function isSaved(editor, fresh) {
  const text = $("textarea", editor).value;
  return submitted.get(editor) === text && $(".bubble > .verbatim", fresh)?.textContent.trim() === text.trim();
}

// The editor itself goes over, and with it the caret and a request that is under way.
export function carryDrafts(row, fresh) {
  const editor = $("form.edit", row);
  if (!editor || isSaved(editor, fresh)) return;
  const box = $("textarea", editor);
  const twin = $("form.edit", fresh);
  const isTyped = box.value !== box.defaultValue;
  const isReady = twin && box === document.activeElement && $("textarea", twin).defaultValue === box.defaultValue;
  if (!isTyped && !isReady) return;
  if (twin) twin.replaceWith(editor);
  else fresh.append(editor);
}

const keyOf = (element) => `edit ${element.closest(".message").id}`;

document.addEventListener("input", ({ target }) => target.matches("form.edit textarea") && sessionStorage.setItem(keyOf(target), target.value));

on("view", () => {
  for (const box of $$("form.edit textarea")) box.value = sessionStorage.getItem(keyOf(box)) ?? box.value;
});

onClick(".begin-edit", (button) => {
  awaited = button.closest(".message").id;
  sessionStorage.removeItem(keyOf(button));
});

on("row", (row) => {
  const box = row.id === awaited && $(".queued textarea", row);
  if (!box) return;
  awaited = null;
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
});

// This comes before htmx, which takes the click for its request, and the browser then resets nothing.
document.addEventListener(
  "click",
  (event) => {
    if (!event.target.matches("form.edit [type=reset]")) return;
    const editor = event.target.form;
    editor.reset();
    if (editor.closest(".queued")) return;
    // The server has no edit left to cancel.
    event.stopPropagation();
    editor.remove();
  },
  { capture: true },
);

document.addEventListener(
  "submit",
  ({ target }) => target.matches("form.edit") && submitted.set(target, $("textarea", target).value),
  { capture: true },
);
