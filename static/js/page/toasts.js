import { $ } from "./events.js";

export function toast(text, { bad = false } = {}) {
  const shelf = $("#toasts");
  if ([...shelf.children].some((other) => other.textContent === text)) return;
  const element = Object.assign(document.createElement("div"), { textContent: text, className: bad ? "toast bad" : "toast" });
  shelf.append(element);
  if (shelf.children.length > 3) shelf.firstElementChild.remove();
  setTimeout(() => element.remove(), bad ? 9000 : 5000);
}
