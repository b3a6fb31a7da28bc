import { inflateSync } from "node:zlib";

const MAX_OBJECTS = 50_000;
const [OFFSET_DELTA, ID_DELTA] = [6, 7];
const HEADER_BYTES = 12;

/**
 * Whether a pack's objects stay within `maxBytes` once they are inflated and their deltas are applied. Git limits only
 * a pack's own size, and a few kilobytes can stand for gigabytes. Throws if the pack is malformed.
 */
export function packFits(pack: Buffer, idBytes: number, maxBytes: number): boolean {
  const count = pack.readUInt32BE(HEADER_BYTES - 4);
  if (count > MAX_OBJECTS) return false;
  let [at, room] = [HEADER_BYTES, maxBytes];
  for (let index = 0; index < count; index++) {
    const first = pack.readUInt8(at);
    const type = (first >> 4) & 7;
    const rest = first & 0x80 ? readNumber(pack, at + 1) : { value: 0, end: at + 1 };
    const size = (first & 15) + rest.value * 16;
    room -= size;
    if (room < 0) return false;

    at = type === OFFSET_DELTA ? readNumber(pack, rest.end).end : rest.end + (type === ID_DELTA ? idBytes : 0);
    const options = { info: true, maxOutputLength: size + 1, chunkSize: Math.max(64, size + 1) };
    const { buffer, engine } = inflateSync(pack.subarray(at), options) as unknown as Inflated;
    at += engine.bytesWritten;
    // A delta opens with the size of its base, and then that of its result.
    if (type >= OFFSET_DELTA) room -= readNumber(buffer, readNumber(buffer, 0).end).value;
  }
  return room >= 0;
}

/** What `info: true` gives, which Node's types leave out. */
interface Inflated {
  buffer: Buffer;
  engine: { bytesWritten: number };
}

/** Seven bits a byte, the lowest first. */
function readNumber(bytes: Buffer, start: number): { value: number; end: number } {
  let value = 0;
  for (let index = 0; index < 8; index++) {
    const byte = bytes.readUInt8(start + index);
    value += (byte & 0x7f) * 128 ** index;
    if (byte < 0x80) return { value, end: start + index + 1 };
  }
  throw new RangeError("a size has too many digits");
}
