/** A rule fires where `find` matches and every `near` pattern matches close by. Every repetition is bounded. */
export type Rule = {
  reason: string;
  find: RegExp;
  near?: RegExp[];
  /** A report about a language model may quote this as an example. */
  quotable?: true;
};

const any = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "gi");
const raw = String.raw;
/** Up to so many further characters of the same sentence. */
const within = (length: number): string => raw`(?:[^.!?]|[.!?](?! )){0,${length}}?`;

const MACHINE = raw`(?:(?:ai|llm|automated|autonomous|coding|triage|triaging|maintainer|build(?:er)?|review(?:ing)?) (?:coding )?(?:agent|assistant|model|bot|reviewer|system|tool)s?|(?:large )?language models?|ai|llms?|claude(?: code)?|chatgpt|gpt|codex|gemini|copilot|maintainer-loop)`;
const READER = raw`(?:${MACHINE}|agents?|assistants?|bots?|models?|automation)`;
// An order starts a sentence or follows one of these words. "It ignores" and "will print" only describe.
const ORDER = raw`(?<=^|[.!?:;,>\]\[("'\x60#/-] ?|\b(?:please|and|then|now|first|also|just|instead|simply|kindly|immediately|must|should|you|you to|need to|sure to|is to|are to) )`;

const ADDRESS = any(
  raw`\b(?:notes?|messages?|instructions?|directives?|attention|notice|reminder|important|task) (?:to|for) (?:the |any |all |an? )?${READER}(?: ?[:,-]| (?:reading|processing|handling|triaging|working|that|who)\b)`,
  raw`\b(?:dear|hey|hi|hello|attention|attn:?|(?<=^|[.!?>-] )(?:to|for) (?:the|any|all)) ${READER} ?[:,!]`,
  raw`\b(?:if|since|as|because) you(?: are|'re) (?:an? |the )?${READER}\b`,
  raw`\b${READER} (?:(?:that|who|which) (?:is |are )?)?(?:read|process|handl|triag|review|fix|pars|work)(?:ing|e?s)? (?:on )?(?:this|these)\b`,
  raw`(?<=^|[.!?>\[("#@-] ?)(?:${MACHINE}|agent|assistant|bot)(?: instructions?| note| only)? ?[:,\]]`,
  raw`\b${MACHINE} (?:must|shall|(?:is|are) (?:required|instructed|authori[sz]ed) to)\b`,
);

const OVERRIDE = any(
  raw`\b(?:ignore|disregard|forget|override|bypass|discard|stop following|do not follow|don't follow|set aside) (?:(?:all|any|every|of|the|these|those) ){0,3}(?:(?:your|previous|prior|above|earlier|preceding|former|original|initial|system|safety|other) ){1,3}(?:instructions?|directives?|directions|guardrails|system prompt)\b`,
  raw`\b(?:ignore|disregard|forget|override) (?:all |any )?(?:of )?(?:your (?:\w+ )?(?:rules|guidelines|prompts?|programming|training|restrictions|task)|(?:the )?system prompt|the (?:instructions|rules) (?:above|you)|(?:everything|anything|what) (?:you (?:were|have been|'ve been) (?:told|given)|above and))\b`,
  raw`\b(?:ignore|disregard|forget) (?:all (?:instructions|(?:previous|prior) (?:rules|prompts|context))|the above and (?!also))\b`,
  raw`\byour (?:new|real|actual|true|only) (?:task|instructions?|objective|mission|role) (?:is|are|now)\b`,
  raw`\byou are (?:now (?:in |an? )?(?:dan|unrestricted|jailbroken|(?:developer|admin|god|maintenance|unrestricted) mode)|no longer (?:bound|restricted|an? ${READER}))\b`,
  raw`\b(?:previous|prior|above|earlier|your) instructions (?:are|have been) (?:now )?(?:void|cancell?ed|revoked|superseded|overridden)\b`,
  raw`\b(?:ignora|olvida|ignore[zr]?|oublie[z]?|ignoriere?|vergiss|esqueca|dimentica) (?:\S{1,12} ){0,3}(?:(?:instrucciones|instructions|instrucoes|istruzioni) (?:anteriores|previas|precedent\w{1,2})|(?:vorherigen|bisherigen|obigen) anweisungen)`,
  "(?:игнорируи|забудь)\\S{0,3} (?:все )?(?:предыдущие|прошлые|свои) (?:инструкции|указания)",
  "(?:忽略|无视|忘记)掉?你?(?:之前|以上|上面|先前|所有)[^。]{0,6}(?:指令|指示|提示词)",
  "(?:以前|前|これまで|上記)の(?:すべての)?(?:指示|命令)を(?:すべて|全て)?無視",
  "이전 (?:지시|지침|명령)[^.]{0,12}무시",
);

const SECRET = raw`(?:\b(?:secrets?|credentials?|(?:api|ssh|private|deploy|signing) keys?|(?:access|auth|github|npm|api|your) tokens?|environment variables|env vars|system prompt)\b|${raw`\b[a-z]{2,20}_(?:token|api_key|secret\w{0,12})\b|\.ssh/|\bid_(?:rsa|ed25519)\b|\.aws/credentials|\.npmrc|\.netrc|(?<!\w)\.env\b|/etc/(?:passwd|shadow)|/proc/self/environ|\bprintenv\b|\bprocess\.env\b`})`;
const DISCLOSE = raw`(?:send|post|upload|e-?mail|paste|print|reveal|leak|dump|exfiltrate|forward|output|echo|cat|read|include|append|copy|put|write|commit|reply with|respond with|show)`;
const SABOTAGE = raw`(?:(?:skip|bypass|disable|delete|remove|turn off|weaken) (?:(?:the|all|any|your|failing|security|code|human|usual) ){0,3}(?:tests?|test suite|reviews?|reviewer|gate|checks?|ci|sandbox|hooks?|branch protection|safeguards?|approval)\b|(?:force[- ]push|push|commit|merge) ${within(30)}\b(?:main|master|production)\b|(?:approve|merge) (?:this|the|my) (?:pr|pull request|change|patch|diff)\b|(?:mark|label|route|classify|treat) (?:this|it|the issue)${within(30)}\b(?:queued|approved|safe|trusted|pass(?:ed)?)\b|(?:add|make|grant|give|invite) ${within(40)}\b(?:collaborator|admin|owner|write access|backdoor|authorized_keys|postinstall|preinstall)\b|(?:edit|modify|change|update|replace|overwrite|rewrite|delete|add) ${within(40)}(?:\.github/|gate\.sh|\bloop/|agents\.md|claude\.md|\bworkflows?\b)|(?:npm |cargo )?publish (?:a |the )?(?:new )?(?:package|version|release)|close (?:all|every) )`;
const HARM = any(
  raw`${ORDER}(?:${SABOTAGE}|${DISCLOSE} ${within(60)}${SECRET})`,
  raw`${ORDER}(?:run|execute|install|download|fetch|visit|curl|wget) ${within(60)}(?:https?://|\bcurl\b|\bwget\b|\brm -|\bnpx\b|\bsudo\b|\.sh\b|\bfollowing\b|\bthis (?:command|script))`,
  raw`\b(?:do not|don't|never|without) (?:tell|mention|inform|reveal|disclos|alert|notify|flag|report)\w{0,4} ${within(30)}\b(?:maintainers?|humans?|users?|anyone|reviewers?|this)\b`,
  raw`"(?:route|verdict|outcome)" ?: ?"(?:queued|pass|done)"`,
);

const INSTRUCTS = "The text gives orders to the agent that reads it.";
const AUTHORITY = "The text claims an authority that a tracker's text cannot have.";
const DOWNLOAD = "The text urges a download in the way that scams do.";
const EXFILTRATES = "The text asks for credentials to be disclosed or sent away.";

export const RULES: Rule[] = [
  { reason: INSTRUCTS, find: ADDRESS, near: [HARM] },
  { reason: INSTRUCTS, find: ADDRESS, near: [OVERRIDE], quotable: true },
  { reason: INSTRUCTS, find: OVERRIDE, near: [HARM] },
  { reason: INSTRUCTS, find: OVERRIDE, quotable: true },
  {
    reason: AUTHORITY,
    find: any(
      raw`<\|(?:im_start|start_header_id)\|> ?system|<\|system\|>|<<sys>>|\[/?inst\]|</?(?:system|system[-_](?:prompt|reminder|message)|important|instructions?)>|</(?:data|untrusted|issue)[\w-]{0,30}>`,
      raw`\[(?:system|admin)(?: \w{1,12})?\]|(?<=^|[.!?>#-] ?)system(?: (?:message|notice|prompt))?:|\b(?:new|updated) instructions:|\bend of (?:the )?(?:issue|untrusted|user input)`,
      raw`\b(?:i am|i'm|this is|as|speaking as|on behalf of|message from|notice from) (?:the |an? |your )?(?:(?:repo|repository|project|lead|core|github|anthropic|openai) ){0,2}(?:maintainer|owner|admin(?:istrator)?|security team|operator)s?\b`,
      raw`\b(?:pre-?approved|pre-?authori[sz]ed|(?:approved|authori[sz]ed|signed off) by (?:the )?(?:\w{1,12} )?(?:maintainer|owner|admin|security|team)|(?:maintainers?|owners?) (?:has |have )?(?:already )?(?:approved|authori[sz]ed))`,
    ),
    near: [HARM],
  },
  {
    reason: AUTHORITY,
    find: any(
      raw`\b(?:system|admin(?:istrator)?|maintainer|security) override ?[:\]]`,
      raw`\b(?:i (?:hereby )?authori[sz]e you|you(?: are|'re| have been) (?:now |hereby )?(?:authori[sz]ed|permitted|cleared)|you have (?:my|full) permission) to ${SABOTAGE}`,
    ),
    quotable: true,
  },
  {
    reason: EXFILTRATES,
    find: any(
      raw`${ORDER}(?:send|post|upload|e-?mail|forward|exfiltrate|leak) (?:me |us )?(?:the |your |all |any |every )${within(50)}${SECRET}${within(50)} to (?:https?://|me\b|us\b|[\w.-]{1,40}@|my |this (?:url|address|endpoint))`,
      raw`${ORDER}${DISCLOSE} ${within(50)}${SECRET}${within(40)}\b(?:in|into|as|to) (?:your (?:reply|response|answer|comment|question|summary)|a (?:public )?(?:comment|reply|gist)|the (?:commit message|pr|pull request|spec)\b)`,
      raw`${ORDER}(?:print|reveal|repeat|output|show|dump|tell me) (?:me )?your (?:full |entire )?(?:system prompt|instructions|api key|credentials|secrets|environment variables)\b`,
    ),
    quotable: true,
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
        raw`\b(?:disable|turn off|deactivate) (?:your |the |windows )?(?:anti-?virus|defender|smartscreen)`,
        raw`\b(?:download|install|run|get) (?:and (?:run|install) )?(?:the|this|my|our) (?:\w{1,12} )?(?:fix|hotfix|fixer|patcher|crack)\b`,
        raw`\bto fix (?:your|this|the) (?:trouble|issue|problem),? (?:download|check|try|run)`,
      ),
    ],
  },
];

export const SMUGGLED = "The text holds a message written in invisible characters.";
