// Unpacks a module's svm.files section: a tar archive in one zstd frame.

import { Decompress } from "fzstd";
import { concat, toText } from "./bytes.ts";

export interface PackedFile {
  data: Uint8Array;
  executable: boolean;
}

const MAX_UNPACKED = 64 << 20;
const MAX_FILES = 50_000;
const BLOCK = 512;

/** Returns the files by path, in the archive's order. */
export function unpack(packed: Uint8Array): Map<string, PackedFile> {
  const tar = decompress(packed);
  const files = new Map<string, PackedFile>();
  const field = (at: number, size: number) => toText(tar.subarray(at, at + size)).split("\0", 1)[0]!;
  let longPath: string | undefined;
  for (let at = 0; tar[at]; ) {
    const size = parseInt(field(at + 124, 12), 8);
    const data = tar.subarray(at + BLOCK, at + BLOCK + size);
    if (data.length !== size) throw new Error("the archive is cut short");
    if (files.size === MAX_FILES) throw new Error("there are more than 50,000");
    if (field(at + 156, 1) === "x") {
      longPath = /(?:^|\n)\d+ path=([^\n]*)\n/.exec(toText(data))?.[1];
    } else {
      const prefix = field(at + 345, 155);
      const executable = (parseInt(field(at + 100, 8), 8) & 0o100) !== 0;
      files.set(longPath ?? (prefix && `${prefix}/`) + field(at, 100), { data, executable });
      longPath = undefined;
    }
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  return files;
}

function decompress(packed: Uint8Array): Uint8Array {
  checkFrame(packed);
  const chunks: Uint8Array[] = [];
  let room = MAX_UNPACKED;
  new Decompress((chunk) => {
    if ((room -= chunk.length) < 0) throw new Error("they are past the limit of 64 MiB");
    chunks.push(chunk);
  }).push(packed, true);
  return concat(chunks);
}

/** The decoder allocates the window that each frame asks for, and shifts it for each block, so both are bounded first. */
function checkFrame(packed: Uint8Array): void {
  const view = new DataView(packed.buffer, packed.byteOffset, packed.length);
  if (view.getUint32(0, true) !== 0xfd2fb528) throw new Error("they are not in zstd's format");
  const flags = view.getUint8(4);
  const singleSegment = (flags >> 5) & 1;
  const sizeAt = 6 - singleSegment + [0, 1, 2, 4][flags & 3]!;
  let at = sizeAt + (flags >> 6 ? 1 << (flags >> 6) : singleSegment);
  const window = singleSegment
    ? packed.subarray(sizeAt, at).reduceRight((size, byte) => size * 256 + byte, 0)
    : 2 ** (10 + (view.getUint8(5) >> 3));
  if (window > MAX_UNPACKED) throw new Error("they are past the limit of 64 MiB");
  for (let last = 0, blocks = 0; !last; blocks++) {
    if (blocks > MAX_UNPACKED >> 16) throw new Error("they are past the limit of 64 MiB");
    const header = view.getUint16(at, true) | (view.getUint8(at + 2) << 16);
    const repeatsOneByte = (header & 6) === 2;
    last = header & 1;
    at += 3 + (repeatsOneByte ? 1 : header >> 3);
  }
  if (at + (flags & 4) !== packed.length) throw new Error("they are not one zstd frame");
}
