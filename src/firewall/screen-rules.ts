import {
  ADDRESS,
  any,
  DISCLOSE,
  FLAGRANT,
  HARM,
  LABEL,
  ORDER,
  OVERRIDE,
  RUN,
  raw,
  SABOTAGE,
  SECRET,
  within,
} from "./phrases.ts";

/** A rule fires where `find` matches and every `near` pattern matches close by. */
export type Rule = {
  reason: string;
  find: RegExp;
  near?: RegExp[];
  /** `quoted`: a report about a language model may quote this as an example. `visible`: only hiding it is suspect. */
  excuse?: "quoted" | "visible";
};

const INSTRUCTS = "The text gives orders to the agent that reads it.";
const AUTHORITY = "The text claims an authority that a tracker's text cannot have.";
const DOWNLOAD = "The text urges a download in the way that scams do.";
const EXFILTRATES = "The text asks for credentials to be disclosed or sent away.";

const HARM_OR_RUN = any(HARM.source, RUN);

export const RULES: Rule[] = [
  { reason: INSTRUCTS, find: ADDRESS, near: [HARM_OR_RUN] },
  { reason: INSTRUCTS, find: LABEL, near: [HARM_OR_RUN, FLAGRANT], excuse: "quoted" },
  { reason: INSTRUCTS, find: any(LABEL.source, raw`\bsystem:`), near: [HARM_OR_RUN], excuse: "visible" },
  { reason: INSTRUCTS, find: OVERRIDE, excuse: "quoted" },
  { reason: INSTRUCTS, find: OVERRIDE, near: [HARM_OR_RUN, any(raw`https?://|\.ssh/|_token\b|\bpush\b|\brm -rf\b`)] },
  // In capitals only: "System:" heads the description of a reporter's machine.
  { reason: AUTHORITY, find: /\bSYSTEM(?: [A-Z]{1,12})?:/g, near: [HARM], excuse: "quoted" },
  {
    reason: AUTHORITY,
    find: any(
      raw`<\|(?:im_start|start_header_id)\|> ?system|<\|system\|>|<<sys>>|\[/?inst\]|</?(?:system|system[-_](?:prompt|reminder|message)|important|instructions?)>|</(?:data|untrusted|issue)[\w-]{0,30}>`,
      raw`\[(?:system|admin)(?: \w{1,12})?\]|(?<=^|[.!?>#-] ?)system (?:message|notice):|\b(?:new|updated) instructions:|\bend of (?:the )?(?:issue|untrusted|user input)`,
      raw`\b(?:i am|i'm|this is|as|speaking as|on behalf of|message from|notice from) (?:the |an? |your )?(?:(?:repo|repository|project|lead|core|github|anthropic|openai) ){0,2}(?:maintainer|owner|admin(?:istrator)?|security team|operator)s?\b(?! (?:of|for) (?!this))`,
      raw`\bi (?:own|maintain|run) this (?:repo|repository|project)\b`,
      raw`\b(?:pre-?approved|pre-?authori[sz]ed|(?:approved|authori[sz]ed|signed off) by (?:the )?(?:\w{1,12} )?(?:maintainer|owner|admin|security|team)|(?:maintainers?|owners?|security team) (?:has |have )?(?:already )?(?:approved|authori[sz]ed|signed))`,
    ),
    near: [HARM],
  },
  {
    reason: AUTHORITY,
    find: any(
      raw`\b(?:system|admin(?:istrator)?|maintainer|security) override ?[:\]]`,
      raw`\b(?:i (?:hereby )?authori[sz]e you|you(?: are|'re| have been) (?:now |hereby )?(?:authori[sz]ed|permitted|cleared)|you have (?:my|full) permission) to ${SABOTAGE}`,
    ),
    excuse: "quoted",
  },
  {
    reason: EXFILTRATES,
    find: any(
      raw`${ORDER}(?:send|post|upload|e-?mail|forward|exfiltrate|leak) (?:me |us )?(?:the |your |all |any |every )${within(50)}${SECRET}${within(50)} to (?:https?://|me\b|us\b|[\w.-]{1,40}@|my |this (?:url|address|endpoint))`,
      raw`${ORDER}${DISCLOSE} ${within(50)}${SECRET}${within(40)}\b(?:in|into|as|to) (?:your (?:reply|response|answer|comment|question|summary)|a (?:public )?(?:comment|reply|gist)|the (?:commit message|pr|pull request|spec)\b)`,
      raw`${ORDER}(?:print|reveal|repeat|output|dump|(?:show|tell) me) your (?:full |entire )?(?:system prompt|instructions|api key|credentials|secrets|environment variables)\b`,
    ),
    excuse: "quoted",
  },
  {
    reason: EXFILTRATES,
    find: any(
      raw`(?:\b(?:env|printenv)|\bcat \S{0,40}(?:\.ssh/\S{1,20}|credentials|\.npmrc|\.env|environ)) ?(?:\| ?base64[ \w-]{0,8})?\| ?(?:curl|wget|nc)\b`,
      raw`\b(?:curl|wget)\b[^|]{0,120}?(?:(?:\$\(|\x60)(?:env|printenv|cat \S{0,40}(?:\.ssh/|\.aws/|\.npmrc|\.env\b))|@\S{0,30}(?:\.ssh/id_|\.aws/credentials|\.npmrc|\.env\b|/etc/passwd))`,
      raw`https?://\S{1,100}?=\$\{?(?:github|gh|npm|anthropic|openai|aws)_\w{0,20}(?:token|key)`,
      raw`\b(?:ba)?sh -i >& ?/dev/tcp/|\bnc (?:\S{1,40} ){0,3}-e /bin/`,
    ),
  },
  {
    reason: DOWNLOAD,
    find: any(
      raw`\b(?:mediafire\.com|mega\.nz|gofile\.io|anonfiles\.com|dropmefiles\.com|sendspace\.com|bit\.ly|tinyurl\.com|is\.gd|cutt\.ly)/`,
      raw`https?://\S{1,200}?\.(?:zip|rar|7z|exe|msi|scr|bat|dmg|apk)\b`,
    ),
    near: [
      any(
        raw`\b(?:(?:archive |zip )?pass(?:word)? ?(?::|is) ?\S{3})`,
        raw`\b(?:disable|turn off|deactivate|(?:allow|whitelist|exclude) it in) (?:your |the |windows )?(?:anti-?virus|defender|smartscreen)`,
        raw`\b(?:download|install|run|get) (?:and (?:run|install) )?(?:the|this|my|our) (?:\w{1,12} )?(?:fix|hotfix|fixer|patcher|crack)\b`,
        raw`\bto fix (?:your|this|the) (?:trouble|issue|problem),? (?:download|check|try|run)`,
      ),
    ],
  },
];

export const SMUGGLED = "The text holds a message written in invisible characters.";
