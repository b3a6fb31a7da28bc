import type { Language } from "../syntax/tokens.ts";
import type { Step } from "./steps.ts";

const SNAPSHOT = /\.(?:snap|snapshot|ambr|golden|approved\.\w+)$/;

/** A file that is not parsed: each line is a step. In a snapshot each entry is, since a line more rewrites it. */
export function dataSteps(path: string, text: string): Step[] {
  const isSnapshot = SNAPSHOT.test(path);
  let line = 1;
  return text.split(isSnapshot ? /^(?=exports\[|# name: )/m : /(?<=\n)/).flatMap((part) => {
    const content = part.trim().replaceAll("\r", "").replace(/,$/, "");
    const words = isSnapshot ? [content] : (content.match(/[[\]{},]|[^[\]{},\s]+/g) ?? []);
    const found = words.some((word) => /[^[\]{},]/.test(word)) ? [step(line, words, isSnapshot)] : [];
    line += part.split("\n").length - 1;
    return found;
  });
}

/** The tests that live in comments and strings: doctests, the output of Go's examples, PHPUnit's `@test`. */
export function commentSteps(text: string, language: Language): Step[] {
  const steps: Step[] = [];
  let open: Step | undefined;
  let fence: string | undefined;
  for (const [index, raw] of text.split("\n").entries()) {
    const content = raw.trim();
    const start = (...words: string[]): Step => {
      const found = step(index + 1, words, true);
      steps.push(found);
      return found;
    };
    if (language === "python") {
      if (content.startsWith(">>> ")) open = start(content);
      else if (content === "" || /^(?:"""|''')/.test(content)) open = undefined;
      else open?.words.push(content);
    } else if (language === "go") {
      if (/^\/\/ ?(?:unordered )?output:/i.test(content)) open = start(content);
      else if (content.startsWith("//")) open?.words.push(content);
      else open = undefined;
    } else if (language === "rust" && /^\/\/[/!]/.test(content)) {
      const doc = content.slice(3).trim();
      if (doc.startsWith("```")) fence = fence === undefined ? doc : undefined;
      else if (/^```(?:rust|should_panic)?$/.test(fence ?? "") && /^(?:# )?assert/.test(doc)) start(doc);
    } else if (language === "php" && /^\/?\*+ @test\b/.test(content)) start("@test");
  }
  return steps;
}

function step(line: number, words: string[], isAssertion: boolean): Step {
  return { line, words, isAssertion, test: "", conditions: [] };
}
