// The guest's strings are bytes. Here a byte that is not UTF-8 is held as a lone
// surrogate from \udc80 to \udcff, which is also how it travels in JSON.

export type Bytes = Uint8Array<ArrayBuffer>;

/** The most content that one call may hand to the guest. */
export const MAX_CONTENT = 4 << 20;

const encoder = new TextEncoder();
const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Returns the text that bytes are in UTF-8, if they are. */
export function utf8(bytes: Uint8Array): string | undefined {
  try {
    return strict.decode(bytes);
  } catch {
    return undefined;
  }
}

export function toText(bytes: Uint8Array): string {
  return utf8(bytes) ?? withEscapes(bytes);
}

function withEscapes(bytes: Uint8Array): string {
  const pieces: string[] = [];
  let start = 0;
  for (let at = 0; at < bytes.length; ) {
    const size = characterSize(bytes, at);
    if (size === 0) {
      if (at > start) pieces.push(strict.decode(bytes.subarray(start, at)));
      pieces.push(String.fromCharCode(0xdc00 + bytes[at]!));
      start = at + 1;
    }
    at += size || 1;
  }
  return pieces.join("") + strict.decode(bytes.subarray(start));
}

/** Returns the length of the well-formed character at an offset, or 0. */
function characterSize(bytes: Uint8Array, at: number): number {
  const first = bytes[at]!;
  if (first < 0x80) return 1;
  if (first < 0xc2 || first > 0xf4) return 0;
  const size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  let low = first === 0xe0 ? 0xa0 : first === 0xf0 ? 0x90 : 0x80;
  let high = first === 0xed ? 0x9f : first === 0xf4 ? 0x8f : 0xbf;
  for (let i = 1; i < size; i++, low = 0x80, high = 0xbf) {
    const next = bytes[at + i] ?? 0;
    if (next < low || next > high) return 0;
  }
  return size;
}

export function toBytes(text: string): Bytes {
  if (!/[\udc80-\udcff]/.test(text)) return encoder.encode(text);
  const pieces = text.split(/([\udc80-\udcff])/u);
  const out = new Uint8Array(3 * text.length);
  let size = 0;
  pieces.forEach((piece, i) => {
    if (i % 2 === 1) out[size++] = piece.charCodeAt(0) & 0xff;
    else if (piece) size += encoder.encodeInto(piece, out.subarray(size)).written;
  });
  return out.slice(0, size);
}

export function concat(chunks: readonly Uint8Array[]): Bytes {
  const out = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    out.set(chunk, at);
    at += chunk.length;
  }
  return out;
}

export function hex(bytes: Uint8Array): string {
  let text = "";
  for (const byte of bytes) text += (byte < 16 ? "0" : "") + byte.toString(16);
  return text;
}

export function base64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export async function sha256(bytes: Bytes): Promise<string> {
  return hex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}

/** Reads a whole body, or gives up as soon as it passes `limit` bytes. */
export async function readUpTo(body: ReadableStream<Uint8Array> | null, limit: number): Promise<Bytes | undefined> {
  const chunks: Uint8Array[] = [];
  for (const reader = body?.getReader(); reader; ) {
    const { value } = await reader.read();
    if (!value) break;
    if ((limit -= value.length) < 0) {
      await reader.cancel();
      return undefined;
    }
    chunks.push(value);
  }
  return concat(chunks);
}
