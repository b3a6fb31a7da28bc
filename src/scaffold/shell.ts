export function quote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function inFolder(folder: string, command: string): string {
  return folder === "." ? command : `(cd ${quote(`./${folder}`)}; ${command})`;
}

/** Splits a command line at blanks. Each word keeps its quotes, so joining them gives the same command. */
export function words(command: string): string[] {
  return command.match(/(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+/gs) ?? [];
}

export function unquote(word: string): string {
  return word.replace(/^(["'])(.*)\1$/s, "$2");
}

/** The parts of `a && b`. A line whose parts depend on each other in any other way stays whole. */
export function chain(command: string): string[] {
  const parts: string[][] = [[]];
  const pieces = command.match(/'[^']*'|"(?:[^"\\]|\\.)*"|\\.|&&|./gs) ?? [];
  const bare = pieces.filter((piece) => !/^["'\\]/.test(piece)).join("");
  if (/[;(`]|\|\||(^|&&) ?(cd|export) /.test(bare)) return [command.trim()];
  for (const piece of pieces) {
    if (piece === "&&") parts.push([]);
    else parts.at(-1)?.push(piece);
  }
  return parts.map((part) => part.join("").trim()).filter(Boolean);
}

/** Fails `command` unless its output shows that a test passed. test.sh defines `saw`. */
export function expecting(pattern: string, command: string): string {
  return `${command} 2>&1 | saw ${quote(pattern)}`;
}
