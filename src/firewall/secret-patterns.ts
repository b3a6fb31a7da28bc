export type Span = { start: number; end: number };
export type SecretSpan = Span & { kind: string };

/** Where text looks like a secret. No span holds a quote or half an escape, so masking one keeps JSON valid. */
export function matchSecrets(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const { kind, pattern, accept } of ANY_TOKEN.test(text) ? [...TOKEN_RULES, ...SHAPE_RULES] : SHAPE_RULES) {
    for (const match of text.matchAll(pattern)) {
      const value = match.groups?.value ?? match[0];
      const end = match.index + match[0].length;
      if (accept(value)) spans.push({ kind, start: end - value.length, end });
    }
  }
  return spans;
}

/** A value that a person wrote to stand for a secret. */
export function isPlaceholder(value: string): boolean {
  return (
    /x{6}|X{6}|0{8}|\*{3}|\.{3}|…|\$\{|\$\(|\{\{|<[\w -]{1,40}>|\[redacted\]|^\$[A-Za-z_]+$/.test(value) ||
    STAND_IN.test(value)
  );
}

const STAND_IN = /change[_-]?(?:me|this|it)|example|placeholder|redacted|replace[_-]?me|your[_-]|[_-]here\b/i;

type Rule = { kind: string; pattern: RegExp; accept: (value: string) => boolean };

// A word starts here, or an escaped line break or a colour code has just ended.
const START = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt]|[\[;]\d{1,3}m|%[0-9A-F]{2})`;
const QUOTE = "\\\\{0,7}[\"'`]";
const SECRET_NAME =
  "(?:pass(?:word|wd|phrase)|secret|token|credential|(?:api|access|account|auth|private|secret|signing|encryption)[_-]?key)";

const TOKENS: Record<string, RegExp> = {
  "GitHub token": /gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{30,255}/,
  "GitLab token": /gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,255}/,
  "npm token": /npm_[A-Za-z0-9]{36,255}/,
  "PyPI token": /pypi-AgE[\w-]{30,1000}/,
  "RubyGems key": /rubygems_[0-9a-f]{48}/,
  "Slack token": /(?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{10,255}/,
  "Slack webhook": /hooks\.slack\.com\/services\/T[A-Za-z0-9/]{20,255}/,
  "Anthropic key": /sk-ant-[a-z]{2,10}\d\d-[\w-]{16,255}/,
  "OpenAI key": /sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,255}|[A-Za-z0-9]{32,255})/,
  "Google key": /AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{30,4000}/,
  "Stripe key": /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,255}/,
  "AWS key id": /A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])/,
  "SendGrid key": /SG\.[\w-]{20,30}\.[\w-]{40,50}/,
  "Hugging Face token": /hf_[A-Za-z0-9]{34,255}/,
  "Docker token": /dckr_pat_[\w-]{20,255}/,
  "service token":
    /(?:gsk_|lin_api_|ntn_|shp(?:pa|ca|at|ss)_|glsa_|glc_|ops_ey|hv[sbr]\.|dapi|xai-)[A-Za-z0-9]{20}[\w+/-]{12,2000}/,
  "JSON web token": /(?<!-|_)eyJ[\w-]{10,1000}\.eyJ[\w-]{10,8000}\.[\w-]{16,2000}/,
};

// A pattern that opens by looking behind is tried at every character. Most text has no token, and needs only this pass.
const SOURCES = Object.values(TOKENS).map(({ source }) => source);
const ANY_TOKEN = new RegExp(`${START}(?:${SOURCES.join("|")})`);

// In every pattern the value is the end of the match, and every repetition is bounded or cannot fail.
const TOKEN_RULES: Rule[] = Object.entries(TOKENS).map(([kind, { source }]) => ({
  kind,
  pattern: new RegExp(`${START}(?:${source})`, "g"),
  accept: (value) => !isPlaceholder(value),
}));

const SHAPE_RULES: Rule[] = [
  {
    kind: "private key",
    // The body ends at the first character that no key has, so a key whose last line was cut off is still covered.
    pattern:
      /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.-]{1,100}(?![\w ,.-])|[A-Za-z0-9+/=\s]|\\{1,4}[nr/]|-(?!-)){0,20000}(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?/g,
    accept: (value) => /[A-Za-z0-9+/]{32}/.test(value),
  },
  {
    kind: "password in a URL",
    pattern: /:\/\/[\w.%+~-]{0,100}:(?<value>[^\s"'`\\/@]{3,255})(?=@[\w[])/g,
    accept: isPassword,
  },
  {
    kind: "authorization header",
    pattern: /(?:bearer|authorization[\\"': =]{1,20}(?:basic|token)) {1,4}(?<value>[\w.~+/=-]{16,4000})/gi,
    accept: isRandom,
  },
  {
    kind: "assigned secret",
    pattern: new RegExp(
      String.raw`${SECRET_NAME}(?:${QUOTE}\]?)?(?:: ?&?str(?:ing)?)? {0,20}(?::=|=>|[:=]) {0,20}${QUOTE}(?<value>[^\s"'\x60\\]{8,1000})(?=${QUOTE})`,
      "gi",
    ),
    accept: isRandom,
  },
  {
    kind: "assigned secret",
    // Without quotes only a value that cannot be an expression counts: no dots, brackets or calls.
    pattern: new RegExp(String.raw`${SECRET_NAME}(?: ?= ?|: )(?<value>[\w+/=-]{12,1000})(?=$|[\s"'\\&])`, "gi"),
    accept: isRandom,
  },
];

function isPassword(value: string): boolean {
  return (
    !isPlaceholder(value) && !/^(?:[a-z_-]+|[A-Z_]+|\{\w*\}|%s|(?:pass(?:word)?|secret|test)?\d{0,6})$/.test(value)
  );
}

/** Names and phrases are made of words; a generated value keeps changing between letters, capitals and digits. */
function isRandom(value: string): boolean {
  if (isPlaceholder(value) || /^(?:[a-z]+:\/\/|[./~]+\w+\/)/.test(value)) return false;
  const pieces = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const inWords = pieces.filter((piece) => /^[A-Za-z]{3}/.test(piece) && /[aeiouy]/i.test(piece)).join("").length;
  return pieces.length >= 5 && inWords < pieces.join("").length * 0.65;
}
