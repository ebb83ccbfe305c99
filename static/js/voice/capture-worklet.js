// Resamples the microphone to 16 kHz here, as Firefox refuses a context at another rate than the microphone's.
const RATE = 16_000;
const CHUNK = 512; // one frame of the server's voice activity detection

registerProcessor("capture", class extends AudioWorkletProcessor {
  step = sampleRate / RATE;
  chunk = new Int16Array(CHUNK);
  filled = 0;
  sum = 0;
  weight = 0;

  process([input]) {
    // Each output sample is the mean of the input over its span, which also takes out most of what would alias.
    for (const sample of input[0] ?? []) {
      let left = 1;
      while (this.weight + left >= this.step) {
        const part = this.step - this.weight;
        this.add((this.sum + sample * part) / this.step);
        left -= part;
        this.sum = this.weight = 0;
      }
      this.sum += sample * left;
      this.weight += left;
    }
    return true;
  }

  add(sample) {
    this.chunk[this.filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
    if (this.filled < CHUNK) return;
    this.port.postMessage(this.chunk.slice());
    this.filled = 0;
  }
});
