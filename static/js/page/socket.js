import { $, emit } from "./events.js";

const PING_MS = 10_000;
const PATIENCE_MS = 8_000;
const SIGNED_OUT = 4401;

let socket, retry, deadline;
let failures = 0;
export let connected = false;

export function send(frame) {
  if (connected) socket.send(JSON.stringify(frame));
  return connected;
}

export function connect() {
  clearTimeout(retry);
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/`);
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = ({ code }) => (code === SIGNED_OUT ? location.reload() : drop());
  expectAnswer();
}

function receive(frame) {
  deadline = clearTimeout(deadline);
  if (frame.type === "hello") {
    [connected, failures] = [true, 0];
    show("connected", "Connected");
  }
  emit(frame.type, frame);
}

function drop() {
  socket.onmessage = socket.onclose = null;
  socket.close();
  deadline = clearTimeout(deadline);
  connected = false;
  show("offline", "Offline");
  emit("offline");
  // A refused handshake does not say why. If this device was signed out meanwhile, a page does.
  if (failures % 5 === 3) fetch($("#strip").dataset.live).then(({ status }) => status === 401 && location.reload(), () => {});
  retry = setTimeout(connect, Math.min(4000, 200 * 2 ** failures++));
}

// After a sleep or a change of network, a dead socket still looks open.
function expectAnswer() {
  deadline ??= setTimeout(() => {
    deadline = undefined;
    if (!socket.bufferedAmount || socket.bufferedAmount === socket.stuckAt) return drop();
    socket.stuckAt = socket.bufferedAmount; // a large upload is still going out
    expectAnswer();
  }, PATIENCE_MS);
}

function check() {
  if (send({ type: "ping" })) expectAnswer();
  else if (socket.readyState >= WebSocket.CLOSING) connect();
}

function show(state, label) {
  $("#connection").dataset.state = state;
  $("#connection span").textContent = label;
}

setInterval(check, PING_MS);
addEventListener("online", check);
document.addEventListener("visibilitychange", () => document.hidden || check());
