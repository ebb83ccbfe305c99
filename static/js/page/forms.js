// Every request by htmx names the open conversation, and a refusal is shown beside its form or as a toast.
import { $, emit } from "./events.js";
import { toast } from "./toasts.js";
import { view } from "./view.js";

function alertOf(element) {
  const place = element.closest("[data-shows-errors]");
  return place && $("[role=alert]", place);
}

function report(element, message) {
  const alert = alertOf(element);
  if (alert) {
    alert.textContent = message;
    alert.scrollIntoView({ block: "nearest" });
  } else toast(message, { bad: true });
  emit("refused", element);
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb === "post") detail.parameters.conversation = view.conversation;
});
document.addEventListener("submit", ({ target }) => alertOf(target)?.replaceChildren(), { capture: true });
document.addEventListener("htmx:sendError", ({ target }) => report(target, "Voice Dev cannot be reached, so nothing was done."));
document.addEventListener("htmx:responseError", ({ target, detail: { xhr } }) => {
  if (xhr.status === 401) return location.reload();
  const isOurs = xhr.getResponseHeader("Content-Type") === "application/json";
  report(target, isOurs ? JSON.parse(xhr.responseText).error.message : `The server answered with error ${xhr.status}.`);
});
