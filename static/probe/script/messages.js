// The probe's messages of one recording, kept as text. `pyengine/probe/saved.py` reads the file.

import { jsonWithoutSecrets, withoutSecrets } from "./addresses.js";

const toJson = JSON.stringify;

export class Messages {
  /** @type {string[]} */
  texts = [];
  /** Frames that were submitted after the room ran out. */
  dropped = 0;
  /** @type {Set<string>} What the reader of the capture should know. */
  notes = new Set();
  startedAt = new Date().toISOString();

  /** @param {number} room In characters, which take a byte each in nearly every message. */
  constructor(room) {
    this.room = room;
  }

  /** @type {(kind: string, body: any) => void} */
  add(kind, body) {
    // Errors wait in the probe until the end, so they are counted however full this is.
    if (this.room > 0 || kind === "Faults") {
      const text = toJson({ kind, ...body });
      this.room -= text.length;
      this.texts.push(text);
    } else if (kind === "Submitted" && body.frames.length) {
      this.dropped += body.frames.length;
      this.note("The recording is full, so later frames are dropped. Give start() more megabytes.");
    }
  }

  /** @param {string} text */
  note(text) {
    if (!this.notes.has(text)) console.warn(`GPU Lens: ${text}`);
    this.notes.add(text);
  }

  /** @param {string} version Of GPU Lens. */
  async toFile(version) {
    const text = toJson({
      format: "gpulens-capture-messages",
      version: 1,
      conditions: {
        target: withoutSecrets(globalThis.location?.href ?? ""),
        width: globalThis.innerWidth,
        height: globalThis.innerHeight,
        browser: globalThis.navigator?.userAgent,
        gpulens_version: version,
        recorded_at: this.startedAt,
        notes: [...this.notes].map(withoutSecrets),
      },
      dropped_frames: this.dropped,
      messages: this.texts.map(jsonWithoutSecrets),
    });
    const packed = new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"));
    // With any other type, a phone adds an extension of its own to the name.
    return new Blob([await new Response(packed).blob()], { type: "application/octet-stream" });
  }
}
