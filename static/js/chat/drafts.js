// What is being typed inside a row outlives the row's updates.
import { $, $$ } from "../page/events.js";

const submitted = new WeakMap(); // by textarea, the text that its form last sent
const editorOf = (box) => box.form ?? box;

function isSaved(box, fresh) {
  return submitted.get(box) === box.value && fresh.textContent.includes(box.value.trim());
}

// The editor itself goes over, and with it the caret and a request that is under way.
export function carryDrafts(row, fresh) {
  for (const box of $$("textarea", row)) {
    const twin = $(`textarea[name="${CSS.escape(box.name)}"]`, fresh);
    const editor = editorOf(box);
    const isTyped = box.value !== box.defaultValue;
    const isReady = box === document.activeElement && twin?.defaultValue === box.defaultValue;
    if (isSaved(box, fresh) || !(isTyped || isReady)) continue;
    if (twin) editorOf(twin).replaceWith(editor);
    else fresh.append(editor);
  }
}

// htmx takes the click for its request, and the browser then resets nothing.
document.addEventListener(
  "click",
  ({ target }) => {
    if (target.type !== "reset") return;
    target.form.reset();
  },
  { capture: true },
);

document.addEventListener(
  "submit",
  ({ target }) => {
    for (const box of $$("textarea", target)) submitted.set(box, box.value);
  },
  { capture: true },
);
