export const PROOFS = ["red-green", "pin", "none"] as const;
export type ProofKind = (typeof PROOFS)[number];

/** A commit message of the loop's. Read from any commit, it is a claim and no more. */
export interface Message {
  subject: string;
  why: string;
  milestone?: string;
  task?: string;
  issue?: number;
  proof?: ProofKind;
  undo: { path: string; find: string; replace: string }[];
}

export function formatMessage({ subject, why, milestone, task, issue, proof, undo }: Message): string {
  const trailers = [
    ...undo.map((edit) => ["Undo", inert(JSON.stringify(edit))]),
    ["Milestone", milestone],
    ["Task", task],
    ["Issue", issue],
    ["Proof", proof],
  ].flatMap(([name, value]) => (value === undefined ? [] : [`Loop-${name}: ${value}`]));
  const prose = [subject, why].map((text) => text.replace(/^(loop-\w+):/gim, "$1 -"));
  return `${[...prose, trailers.join("\n")].filter(Boolean).join("\n\n")}\n`;
}

export function parseMessage(text: string): Message {
  const [subject = "", ...rest] = text.split("\n");
  const [issue] = trailerValues(text, "Issue");
  const [proof] = trailerValues(text, "Proof");
  return {
    subject,
    why: rest
      .filter((line) => !/^Loop-\w+: /.test(line))
      .join("\n")
      .trim(),
    milestone: trailerValues(text, "Milestone")[0],
    task: trailerValues(text, "Task")[0],
    issue: Number(issue) || undefined,
    proof: PROOFS.find((kind) => kind === proof?.toLowerCase()),
    undo: trailerValues(text, "Undo").flatMap(parseUndo),
  };
}

/** Looks at every line, because a person who squashes two commits leaves one's trailers in the middle. */
export function trailerValues(text: string, name: string): string[] {
  // Not by toLowerCase(), which also turns the Kelvin sign into a k.
  const trailer = new RegExp(`^Loop-${name}:(.*)$`, "is");
  return text.split("\n").flatMap((line) => line.match(trailer)?.[1]?.trim() ?? []);
}

// Code in an undo edit may read like a mention, a closing reference or a CI directive.
function inert(json: string): string {
  return json.replace(
    /[#@[\x7f-\uffff]|(?<=gh)-|(?<=:)\//gi,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function parseUndo(json: string): Message["undo"] {
  try {
    const { path, find, replace } = JSON.parse(json);
    return [path, find, replace].every((value) => typeof value === "string") ? [{ path, find, replace }] : [];
  } catch {
    return [];
  }
}
