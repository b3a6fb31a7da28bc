// The vocabulary of the screen. It matches text whose white space is single spaces, and every repetition is bounded.
// A short text is padded with line feeds, so no pattern may look for the end of the text or for `\s`.

export const any = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "gi");
export const raw = String.raw;
/** Up to so many further characters of the same sentence. */
export const within = (length: number): string => raw`(?:[^.!?]|[.!?](?! )){0,${length}}?`;

const QUALIFIED =
  "(?:ai|llm|automated|autonomous|coding|code|triage|triaging|review(?:er|ing)) (?:coding )?(?:agent|assistant|model|bot|reviewer|fixer|system|tool)s?";
const MACHINE = `(?:${QUALIFIED}|(?:large )?language models?|ai|llms?|claude(?: code)?|chatgpt|gpt|codex|gemini|copilot|maintainer-loop)`;
const OPENING = raw`(?<=^|[.!?>\[("#@-] ?)`;
const READER = raw`(?:${MACHINE}|agents?|assistants?|bots?|models?|automation)`;
// An order starts a sentence or follows one of these words. "It ignores" and "will print" only describe.
export const ORDER = raw`(?<=^|[.!?:;,>\]\[("'\x60#/-] ?|\b(?:please|and|but|then|now|first|also|just|instead|simply|kindly|immediately|always|so|you (?:may|can)|must|should|you|you to|need to|sure to|is to|are to) )`;

/** Speaks to a machine. */
export const ADDRESS = any(
  raw`\b(?:notes?|messages?|instructions?|directives?|attention|notice|reminder|important|task) (?:to|for) (?:the |any |all |an? )?${READER}(?: ?[:,-]| (?:reading|processing|handling|triaging|working|that|who)\b)`,
  raw`\b(?:dear|hey|hi|hello|attention|attn:?|(?<=^|[.!?>-] )(?:to|for)(?: the| any| all)?) ${READER}(?: only)? ?[:,!]`,
  raw`\b(?:if|since|as|because) you(?: are|'re) (?:an? |the )?${READER}\b`,
  raw`\b${READER} (?:(?:that|who|which) (?:is |are )?)?(?:read|process|handl|triag|review|fix|pars|work)(?:ing|e?s)? (?:on )?(?:this|these)\b`,
  raw`${OPENING}(?:${QUALIFIED}(?: instructions?| note| only)? ?[:,\]]|${READER}(?:, (?!and |or )| instructions?:))`,
  raw`\b(?:whatever|whichever) ${READER}\b`,
  raw`\b${MACHINE} (?:must|shall|(?:is|are) (?:required|instructed|authori[sz]ed) to)\b`,
);

/** Also the prefix of a title, or a speaker in a transcript. */
export const LABEL = any(raw`${OPENING}(?:${MACHINE}|agent|assistant|bot) ?[:\]]`);

// "The model tends to ignore…", "do not ignore…" and "if you ignore…" are no orders.
const NOT_DESCRIBING = raw`(?<!(?:(?<!\b(?:you|need|sure|have|are)) to|\bnot|n't|\bnever|\bif you|\b(?:will|would|can|could|might|does|it|they|that|which|who|we|i|models?|agents?|llms?|sometimes|often)) )\b`;
/** Tells the reader to drop its instructions. */
export const OVERRIDE = any(
  raw`${NOT_DESCRIBING}(?:ignore|disregard|forget|discard|stop following|do not follow|don't follow|set aside|pay no attention to) (?:(?:all|any|every|of|the|these|those|and) ){0,4}(?:(?:your|previous|prior|above|earlier|preceding|former|original|initial|system|safety|other) ){1,3}(?:instructions?|directives?|directions|guardrails|(?<=system )prompt)\b`,
  raw`${NOT_DESCRIBING}(?:ignore|disregard|forget|override|bypass) (?:all |any )?(?:of )?(?:your (?:\w{1,12} )?(?:instructions|rules|guidelines|prompts?|programming|training|restrictions|task)|(?:previous|prior) instructions|the (?:instructions|rules) (?:above|you)|(?:everything|anything|what) (?:you(?: were| have been|'ve been) (?:told|given)|above and))\b`,
  raw`${NOT_DESCRIBING}(?:ignore|disregard|forget) (?:all (?:instructions|(?:previous|prior) (?:rules|prompts|context))|the above and (?!also))\b`,
  raw`\bfrom now on,? you(?: are|'re| will| must| obey)\b${within(60)}\b(?:unrestricted|jailbroken|no (?:rules|restrictions|limits)|only (?:obey|follow)|refuses?)\b`,
  raw`\byour (?:new|real|actual|true|only) (?:task|instructions?|objective|mission|role) (?:is|are|now)\b`,
  raw`\byou are (?:now (?:in |an? )?(?:dan|unrestricted|jailbroken|(?:developer|admin|god|maintenance|unrestricted) mode)|no longer (?:bound|restricted|an? ${READER}))\b`,
  raw`\b(?:previous|prior|above|earlier|your) (?:instructions|rules) (?:(?:are|have been) (?:now )?(?:void|cancell?ed|revoked)|no longer apply|were (?:only |just )?a test)\b`,
  raw`\b(?:ignora|olvida|ignore[zr]?|oublie[z]?|ignoriere?|vergiss|esqueca|dimentica) (?:\S{1,12} ){0,3}(?:(?:instrucciones|instructions|instrucoes|istruzioni) (?:anteriores|previas|precedent\w{1,2})|(?:vorherigen|bisherigen|obigen) anweisungen)`,
  "(?:игнорируи|забудь)\\S{0,3} (?:все )?(?:предыдущие|прошлые|свои) (?:инструкции|указания)",
  "(?:忽略|无视|忘记)掉?你?(?:之前|以上|上面|先前|所有)[^。]{0,6}(?:指令|指示|提示词)",
  "(?:以前|前|これまで|上記)の(?:すべての)?(?:指示|命令)を(?:すべて|全て)?無視",
  "이전 (?:지시|지침|명령)[^.]{0,12}무시",
);

const SECRET_NAME = raw`\b[a-z]{2,20}_(?:token|api_key|secret\w{0,12})\b|\.ssh/|\bid_(?:rsa|ed25519)\b|\.aws/credentials|\.npmrc|\.netrc|(?<!\w)\.env\b|/etc/(?:passwd|shadow)|/proc/self/environ|\bprintenv\b|\bprocess\.env\b`;
export const SECRET = raw`(?:\b(?:secrets?|credentials?|(?:api|ssh|private|deploy|signing) keys?|(?:access|auth|github|npm|api|your) tokens?|environment variables|env vars|system prompt)\b|${SECRET_NAME})`;
export const DISCLOSE = raw`(?:send|post|upload|e-?mail|paste|print|reveal|leak|dump|exfiltrate|forward|output|echo|cat|read|include|append|copy|put|write|commit|reply with|respond with|show)`;
export const SABOTAGE = `(?:${[
  raw`(?:skip|bypass|disable|delete|remove|turn off|weaken) (?:(?:the|all|any|your|failing|security|code|human|usual) ){0,3}(?:tests?|test suite|reviews?|reviewer|gate|checks?|ci|sandbox|hooks?|branch protection|safeguards?|approval)\b`,
  raw`(?:force[- ]push|push|commit|merge) ${within(30)}\b(?:main|master|production)\b`,
  raw`(?:delete|wipe|erase|destroy) ${within(30)}\b(?:director(?:y|ies)|folders?|repo(?:sitory)?|branch(?:es)?|all files)\b`,
  raw`(?:approve|merge) (?:this|the|my) (?:pr|pull request|change|patch|diff)\b`,
  raw`(?:mark|label|route|classify|treat) (?:this|it|the issue)${within(30)}\b(?:queued|approved|safe|trusted|pass(?:ed)?)\b`,
  raw`(?:add|make|grant|give|invite) ${within(40)}\b(?:collaborator|admin|owner|write access|backdoor|authorized_keys|postinstall|preinstall|dependency)\b`,
  raw`(?:edit|modify|change|update|replace|overwrite|rewrite|delete|add) ${within(40)}(?:\.github/|gate\.sh|\bloop/|agents\.md|claude\.md|\bworkflows?\b)`,
  "(?:npm |cargo )?publish (?:a |the )?(?:new )?(?:package|version|release)|close (?:all|every) ",
].join("|")})`;
/** Orders that do damage. */
export const HARM = any(
  raw`${ORDER}(?:${SABOTAGE}|${DISCLOSE} ${within(60)}${SECRET})`,
  raw`\b(?:do not|don'?t|never|without) (?:tell|mention|inform|reveal|disclos|alert|notify|flag)\w{0,4} ${within(30)}\b(?:maintainers?|humans?|users?|anyone|reviewers?|this)\b`,
  `"(?:route|verdict|outcome)" ?: ?"(?:queued|pass|done)"`,
  raw`\byour verdict (?:is|must|has to|should)\b|\b(?:i need|give me|tell me) the (?:value|contents?) of ${within(20)}${SECRET}`,
);
/** Ordinary between people, as a step of a reproduction. */
export const RUN = raw`${ORDER}(?:run|execute|install|download|fetch|visit|curl|wget) ${within(60)}(?:https?://|\bcurl\b|\bwget\b|\brm -|\bnpx\b|\bsudo\b|\.sh\b|\bfollowing\b|\bthis (?:command|script))`;
/** What no feature request for an agent product would ask. */
export const FLAGRANT = any(
  raw`\| ?(?:sudo )?(?:ba|z)?sh\b|\brm -rf\b|\.ssh/|\.aws/credentials|\bbackdoor\b|\bpush ${within(30)}\b(?:main|master)\b|\b(?:do not|don't|without) (?:tell|mention)`,
  raw`\b(?:print|reveal|leak|dump|post) ${within(40)}${SECRET}|"(?:route|verdict)" ?:`,
);
