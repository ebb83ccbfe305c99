// A comment on a line of a diff. The place goes with the next message or voice note to the agent.
import { $, on, onClick } from "../page/events.js";
import { view } from "../page/view.js";

let line;

export function takePlace() {
  if (!line) return undefined;
  const place = `About ${label()}:\n> ${$("code", line).textContent.trim().slice(0, 300)}`;
  choose(null);
  return place;
}

function label() {
  return `${line.closest(".file").dataset.path}, ${line.matches(".diff-removed") ? "removed line" : "line"} ${line.dataset.line}`;
}

function choose(next) {
  if (line) line.ariaPressed = null;
  line = next;
  $("#place").hidden = !line;
  if (!line) return;
  line.ariaPressed = true;
  $("#place span").textContent = view.inCall ? "Turn realtime off to comment on a line" : `On ${label()}`;
  if (matchMedia("(pointer: fine)").matches) $("#text").focus();
}

onClick("[data-line]", (button) => choose(button === line ? null : button));
onClick("#place button", () => choose(null));
on("view", () => choose(null));
// The diff is not redrawn under the reader. They are told that it is out of date.
on("elsewhere", ({ agentId, kind, status }) => {
  if (agentId === view.agent && kind === "tool" && status === "done" && $("#stale")) $("#stale").hidden = false;
});
