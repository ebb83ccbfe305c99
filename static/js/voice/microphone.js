import { $$ } from "../page/events.js";

const REASONS = {
  NotAllowedError: "The browser denied the microphone. Allow it for this site and try again.",
  NotFoundError: "No microphone was found.",
  NotReadableError: "The microphone is in use by another program.",
};
const INSECURE = "The microphone is off: browsers give it only to HTTPS or localhost. Start Voice Dev with --https.";

if (!navigator.mediaDevices) for (const button of $$("#record, #realtime")) Object.assign(button, { ariaDisabled: true, title: INSECURE });

export async function openMicrophone() {
  if (!navigator.mediaDevices) throw new Error(INSECURE);
  // Whisper copes with noise better than with what suppressing it does to speech.
  const audio = { echoCancellation: true, noiseSuppression: false, channelCount: 1 };
  const open = (more) => navigator.mediaDevices.getUserMedia({ audio: { ...audio, ...more } });
  const chosen = localStorage.getItem("microphone");
  try {
    // The one that was chosen may have been unplugged since.
    return await (chosen ? open({ deviceId: { exact: chosen } }).catch(() => open()) : open());
  } catch (error) {
    throw new Error(REASONS[error.name] ?? `The microphone could not be opened: ${error.message}`);
  }
}

export function closeMicrophone(stream) {
  for (const track of stream?.getTracks() ?? []) track.stop();
}
