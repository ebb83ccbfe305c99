// The realtime call and its bar. It belongs to the page, not to a view or a socket, and outlasts both.
import { describe } from "../composer/composer.js";
import { $, emit, on, onClick } from "../page/events.js";
import { closeMicrophone, openMicrophone } from "./microphone.js";
import { Playback } from "./playback.js";
import { connected, send } from "../page/socket.js";
import { toast } from "../page/toasts.js";
import { view } from "../page/view.js";

const KEPT_CHUNKS = 300; // about ten seconds, said while the socket is down
const ECHO_TAIL_MS = 300;
let call;

async function begin() {
  // Both contexts are made during the tap, as phones allow sound only then.
  const mine = (call = { context: new AudioContext(), playback: new Playback(), unsent: [], state: "listening", spokeAt: 0 });
  $("#transcript").textContent = "";
  $("#mute").ariaPressed = false;
  show();
  await listen(mine);
  if (call !== mine) return;
  keepAwake();
  const devices = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "audioinput");
  const current = mine.stream.getAudioTracks()[0].getSettings().deviceId;
  $("#microphone").replaceChildren(...devices.map(({ label, deviceId }) => new Option(label, deviceId, false, deviceId === current)));
}

async function listen(mine) {
  try {
    closeMicrophone(mine.stream);
    mine.source?.disconnect();
    mine.stream = await openMicrophone();
    if (call !== mine) return closeMicrophone(mine.stream);
    mine.stream.getAudioTracks()[0].onended = () => end("The microphone stopped, so the call is off. What you have not heard is kept.");
    if (!mine.capture) {
      await mine.context.audioWorklet.addModule(new URL("capture-worklet.js", import.meta.url));
      mine.capture = new AudioWorkletNode(mine.context, "capture");
      mine.capture.port.onmessage = ({ data }) => call === mine && hear(data);
      mine.capture.connect(mine.context.destination);
    }
    mine.source = mine.context.createMediaStreamSource(mine.stream);
    mine.source.connect(mine.capture);
  } catch (error) {
    if (call === mine) end(error.message);
  }
}

function hear(samples) {
  if (call.playback.audible) call.spokeAt = performance.now();
  const ourTurn = $("#half-duplex").checked && performance.now() - call.spokeAt < ECHO_TAIL_MS;
  if (ourTurn || $("#mute").ariaPressed === "true") samples.fill(0);
  $("#level").value = Math.sqrt(Math.max(...samples) / 32768) || 0;
  call.unsent.push(btoa(String.fromCharCode(...new Uint8Array(samples.buffer))));
  if (call.unsent.length > KEPT_CHUNKS) call.unsent.length = 0; // half a sentence is worse than none
  for (const audio of connected ? call.unsent.splice(0) : []) send({ type: "realtime_audio_chunk", audio, format: "audio/pcm;rate=16000" });
  show();
}

function end(reason) {
  if (!call) return;
  closeMicrophone(call.stream);
  call.context.close();
  call.playback.close();
  call.wakeLock?.release();
  call = null;
  send({ type: "call_end" });
  show();
  if (reason) toast(reason, { bad: true });
}

function show() {
  if (view.inCall !== Boolean(call)) {
    $("#realtime").ariaPressed = view.inCall = Boolean(call);
    $("#call").hidden = !call;
    describe();
    emit("call");
  }
  if (!call) return;
  const listening = $("#mute").ariaPressed === "true" ? "Muted" : call.source ? "Listening" : "Starting";
  const state = !connected ? "Reconnecting" : call.playback.audible ? "Speaking" : call.state === "thinking" ? "Thinking" : call.waiting ? "Loading speech" : listening;
  if ($("#call-state").textContent !== state) $("#call-state").textContent = state;
}

async function keepAwake() {
  const mine = call;
  if (!mine || document.hidden) return;
  mine.context.resume();
  mine.wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
  if (call !== mine) mine.wakeLock?.release();
}

onClick("#realtime", () => (call ? end() : begin()));
onClick("#mute", (button) => (button.ariaPressed = button.ariaPressed !== "true"));
$("#microphone").addEventListener("change", ({ target }) => {
  localStorage.setItem("microphone", target.value);
  listen(call);
});
$("#half-duplex").checked = localStorage.getItem("half-duplex") === "true";
$("#half-duplex").addEventListener("change", ({ target }) => localStorage.setItem("half-duplex", target.checked));
document.addEventListener("visibilitychange", keepAwake);

on("audio_output", (frame) => call?.playback.play(frame));
on("audio_control", ({ action }) => call?.playback[action]());
on("transcript", ({ text }) => ($("#transcript").textContent = text));
on("call_state", ({ state }) => {
  if (state === "replaced") end("The call moved to another tab or device.");
  else if (call) Object.assign(call, { state, waiting: false });
});
on("offline", () => call?.playback.clear());
on("error", ({ code }) => {
  if (code === "speech_failed") end();
  else if (code === "speech_loading" && call) call.waiting = true;
});
