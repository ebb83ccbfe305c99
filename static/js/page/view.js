// What is on screen, and so where a message goes.
import { $, emit, on } from "./events.js";

export const view = { conversation: document.body.dataset.conversation, agent: null, inCall: false };

export function destination() {
  if (!view.agent || view.inCall) return { id: view.conversation, name: "Voice Dev" };
  const { name, state } = $("#bar-title").dataset;
  return { id: view.agent, name, isAgent: true, closed: state === "closed" };
}

export function start() {
  const chat = $("#view .chat")?.dataset;
  view.conversation = chat?.conversation ?? view.conversation;
  view.agent = chat?.agent ?? null;
  emit("view");
}

export function go(url) {
  const link = Object.assign(document.createElement("a"), { href: url, hidden: true });
  $("#view").append(link);
  htmx.process(link);
  link.click();
}

document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "view" && start());
on("navigate", ({ url }) => go(url));

// iOS lays its keyboard over the page instead of resizing it.
visualViewport.addEventListener("resize", () => {
  if (visualViewport.scale > 1.01) return;
  document.body.style.setProperty("--visible-height", `${visualViewport.height}px`);
  scrollTo(0, 0);
});
