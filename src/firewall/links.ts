import type { Span } from "./secret-patterns.ts";

/** `host` is in lower case, without a port or a leading `www.`. */
export type Link = Span & { text: string; host: string };

const REST = /[^\s<>"'`)\]]*/.source;
// Without a scheme only well-known endings count, because `config.sh` and `app.run/x` are more often code.
const BARE_HOST =
  /(?<![\w.@/-])(?:[a-z0-9-]{1,63}\.){1,5}(?:com|net|org|io|dev|xyz|ru|cn|ly|me|co|info|top|example|test|invalid)(?=\/\w)/
    .source;
const LINK = new RegExp(
  String.raw`(?:(?:h(?:tt|xx)ps?|s?ftp|wss?|git|ssh)://|(?<![\w.])www\.(?=\w)|${BARE_HOST})${REST}`,
  "gi",
);

export function findLinks(text: string): Link[] {
  return [...text.matchAll(LINK)].flatMap(({ 0: match, index }) => {
    const link = match.replace(/[.,;:!?]{1,3}$/, "");
    const authority = link.replace(/^\w+:\/\//, "").split(/[/?#\\]/, 1)[0] ?? "";
    const host = (authority.split("@").at(-1) ?? "").toLowerCase().replace(/^www\.|:\d*$/g, "");
    return host === "" ? [] : [{ start: index, end: index + link.length, text: link, host }];
  });
}

export function withoutLinks(text: string, mark = ""): string {
  return findLinks(text).reduceRight((rest, { start, end }) => rest.slice(0, start) + mark + rest.slice(end), text);
}
