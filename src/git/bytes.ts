import { isUtf8 } from "node:buffer";

const ESCAPE = 0xdc00;

/** UTF-8 that loses nothing: each stray byte becomes a lone surrogate, as in Python's `surrogateescape`. */
export function decodeBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const sequence = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
  return bytes.toString("latin1").replace(sequence, (found) => {
    const character = found.length > 1 && Buffer.from(found, "latin1");
    if (character && isUtf8(character)) return character.toString();
    return String.fromCharCode(...[...found].map((byte) => ESCAPE + byte.charCodeAt(0)));
  });
}

/** The bytes that `decodeBytes` read: the way to hand a path or a text of a `FileChange` back to git. */
export function encodeBytes(text: string): Buffer {
  const parts = text.split(/([\udc80-\udcff])/u);
  return Buffer.concat(parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part))));
}
