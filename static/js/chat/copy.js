import { $, $$, on, onClick } from "../page/events.js";
import { toast } from "../page/toasts.js";

function addButtons(root) {
  for (const block of $$(":is(.message, #added) pre:not(.diff *, [data-open] *, :has(> .copy))", root)) {
    block.append($("#copy").content.firstElementChild.cloneNode(true));
  }
}

on("row", addButtons);
on("view", () => addButtons($("#view")));
document.addEventListener("htmx:afterSettle", () => addButtons($("#view")));

onClick(".copy", async (button) => {
  try {
    await navigator.clipboard.writeText($("code", button.parentElement).textContent);
    button.classList.add("copied");
    setTimeout(() => button.classList.remove("copied"), 1200);
  } catch {
    toast("The browser did not allow copying.", { bad: true });
  }
});
