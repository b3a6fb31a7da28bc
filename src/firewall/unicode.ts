/** The flags of England, Scotland and Wales: the only honest use of tag characters. */
export const FLAG = /\u{1F3F4}\u{E0067}\u{E0062}[\u{E0061}-\u{E007A}]{3}\u{E007F}/u.source;
// One selector after a visible character picks its shape. A run of them is a way to carry bytes.
const SMUGGLED = new RegExp(
  String.raw`(${FLAG})|[\u{E0000}-\u{E007F}]|(?<=^|[\s\p{VS}])\p{VS}|(?<![\p{Ideo}])[\u{E0100}-\u{E01EF}]`,
  "gu",
);
// Emoji and scripts such as Persian and Devanagari need one joiner after a visible character of their own.
const NEEDED = String.raw`${FLAG}|\p{VS}|(?<=[^\p{ASCII}\p{sc=Latin}\p{DI}]\uFE0F?)[\u200C\u200D]`;
const INVISIBLE = new RegExp(String.raw`(${NEEDED})|\p{DI}`, "gu");

/** Removes the characters that can spell out a whole message unseen. */
export function withoutSmuggled(text: string): string {
  return text.replace(SMUGGLED, "$1");
}

/** Removes every character that takes no room, except where emoji or a script need it. */
export function withoutInvisible(text: string): string {
  return withoutSmuggled(text).replace(INVISIBLE, "$1");
}

/** What the tag characters and runs of variation selectors in a text spell. */
export function smuggledText(text: string): string {
  const runs =
    text.replace(new RegExp(FLAG, "gu"), "").match(/[\u{E0020}-\u{E007E}]|[\u{E0110}-\u{E016E}]{2,}/gu) ?? [];
  const codes = [...runs.join("")].map((character) => (character.codePointAt(0) ?? 0) - 0xe0000);
  return codes.map((code) => String.fromCharCode(code < 0x100 ? code : code - 0xf0)).join("");
}

const LOOKALIKES = "аеорсухіјѕԁһӏԛԝпгАВЕКМНОРСТХУІЈЅαεικνορτυχΑΒΕΖΗΙΚΜΝΟΡΤΥΧıɡɑᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ";
const LATIN_TWINS = "aeopcyxijsdhlqwnrABEKMHOPCTXYIJSaeikvoptuxABEZHIKMNOPTYXigaabcdefghijklmnoprstuvwyz";

/** Text as a model reads it: without accents, invisible characters, or foreign lookalikes within Latin words. */
export function plainLetters(text: string): string {
  return text
    .replace(/\p{DI}|\p{M}{8,}/gu, "")
    .normalize("NFKD")
    .replace(/[\u0300-\u036F]/g, "")
    .normalize("NFC")
    .replace(/[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]+/gu, (word) =>
      /\p{sc=Latin}/u.test(word)
        ? word.replace(/[^a-z]/gi, (letter) => LATIN_TWINS[LOOKALIKES.indexOf(letter)] ?? letter)
        : word,
    );
}

/** Such as `U+200B`. */
export function codePointOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
