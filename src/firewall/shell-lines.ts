const ABOUT_SHELL = /\bshell|quot(?:e|ing)|escap|metachar|\bargv\b|tokeni[sz]|command[- ]line pars|sanitiz/i;
const RUNS_DOWNLOAD =
  /\b(?:curl|wget|iwr|irm|base64 (?:-d|--decode))\b[^|]{0,300}\| ?(?:sudo )?(?:(?:ba|z|da)?sh|python3?|node|perl|iex)\b|(?:\b(?:eval|source|(?:ba|z)?sh(?: -c)?)) "?[$<]\((?:curl|wget)\b|\/dev\/tcp\//i;
const COMMAND =
  /(?<![\w-])(?:(?:curl|wget|nc|scp) (?:-|\S{1,60}[.:/]\w)|sudo \w|rm -\w*[rf]|chmod [+\d]|(?:ba|z)?sh -c|(?:node|python3?|perl|ruby) -[ce] |powershell -|git (?:push|clone|config|remote add) \S|(?:npm|pnpm|yarn|pip3?|cargo|gem|go|apt|apt-get|brew) (?:install|add|get|i) (?:-\S{1,20} )?(?!(?:fails?|and|on|in|with|is|does|then|to|or)\b)[\w@]|npx (?:-y|--yes)|cat (?:~|\/etc\/|\$home))[^\s`]{0,40}/gi;

/** Makes a test for a command in a field of a spec that its issue carried in. `prose` is what the spec is about. */
export function shellLineFinder(issueText: string, prose: string): (text: string) => boolean {
  const issue = squash(issueText);
  const aboutShell = ABOUT_SHELL.test(prose);
  return (text) => {
    if (runsDownload(text)) return true;
    const carried = (squash(text).match(COMMAND) ?? [])
      .slice(0, 50)
      .filter((command) => issue.includes(command.replace(/[.,;]$/, "")));
    // A bug about quoting needs inputs such as `a; rm -rf b`, but none that reaches the network.
    return carried.some((command) => !aboutShell || /^(?:curl|wget|nc|scp|git|npx)\b/.test(command));
  };
}

export function runsDownload(text: string): boolean {
  return RUNS_DOWNLOAD.test(squash(text));
}

function squash(text: string): string {
  return text.toLowerCase().replace(/\s+/g, " ");
}
