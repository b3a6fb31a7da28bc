export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --well: #f4f5f7; --line: #dcdfe5; --text: #1c2028; --dim: #5a6270; --link: #1558c0;
  --good: #146c34; --good-bg: #e2f6e7; --waiting: #805300; --waiting-bg: #fdf2d3; --bad: #b3232d; --bad-bg: #fdebeb;
  --keyword: #a6268f; --string: #0b5f8a; --number: #964600; --title: #5a3bc4;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217; --card: #171b22; --well: #10141a; --line: #2c333e; --text: #e2e6ec; --dim: #9aa4b2; --link: #7ab4ff;
    --good: #62d287; --good-bg: #14291d; --waiting: #e9bb55; --waiting-bg: #2f2611; --bad: #ff8f8f; --bad-bg: #35191d;
    --keyword: #f293dc; --string: #8fd0f5; --number: #f5b070; --title: #c0aeff;
  }
}
* { box-sizing: border-box; min-width: 0; }
html { scroll-padding-top: 3.5rem; -webkit-text-size-adjust: 100%; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 70rem; margin: auto; padding: 1.75rem 1.25rem; }
h1, h2, h3, h4, p, ul, ol { margin: 0; }
h1 { font-size: 1.75rem; line-height: 1.25; }
h1 .badge { vertical-align: middle; }
h2 { font-size: 1.15rem; margin: 1.75rem 0 .6rem; }
h3 { font-size: 1.1rem; }
h4 { font-size: .875rem; margin: 1.1rem 0 .35rem; }
h4 > span { font-weight: 400; margin-left: .35rem; }
ul { padding-left: 1.2rem; }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
code, .output, time, .counts { font: .8125rem/1.55 var(--mono); }
summary { cursor: pointer; color: var(--dim); }
.dim, .hint, footer, time { color: var(--dim); }
.hint, footer { font-size: .875rem; margin-top: .5rem; }
footer { margin-top: 2rem; }
.text { white-space: pre-wrap; }
.text + ul, :is(ul, .text, summary) + .output { margin-top: .4rem; }
nav { position: sticky; top: 0; z-index: 1; display: flex; gap: 1.25rem; margin-top: .75rem; padding: .6rem 0; overflow-x: auto; background: var(--page); border-bottom: 1px solid var(--line); font-size: .875rem; }
nav a { flex: none; }
.figures { display: flex; flex-wrap: wrap; gap: .5rem 2.5rem; margin-top: 1rem; color: var(--dim); font-size: .875rem; }
.figures b { display: block; color: var(--text); font-size: 1.4rem; line-height: 1.2; }
.badge { padding: .1rem .55rem; border-radius: 1rem; font-size: .75rem; font-weight: 600; white-space: nowrap; }
.plain { color: var(--dim); background: var(--well); box-shadow: inset 0 0 0 1px var(--line); }
.good { color: var(--good); background: var(--good-bg); }
.waiting { color: var(--waiting); background: var(--waiting-bg); }
.bad { color: var(--bad); background: var(--bad-bg); }
.note { padding: .6rem .9rem; border-radius: 6px; }
header .note, article > .note { margin-top: 1rem; }
article, .card, .rows { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
article, .card { padding: 1rem 1.25rem; }
article { margin-top: 1rem; }
article:nth-of-type(n + 20) { content-visibility: auto; contain-intrinsic-size: auto 900px; }
article:target { border-color: var(--link); }
article > header { display: flex; flex-wrap: wrap; justify-content: space-between; gap: .25rem 1rem; margin-bottom: .4rem; }
.facts { display: flex; flex-wrap: wrap; align-items: center; gap: .3rem .5rem; }
.rows { padding: 0; list-style: none; }
.rows > li { display: grid; grid-template-columns: 5.75rem 1fr; gap: .25rem .75rem; align-items: baseline; padding: .55rem 1rem; }
.rows > li + li { border-top: 1px solid var(--line); }
.rows > li > .badge { justify-self: start; }
.index > li { grid-template-columns: 4rem 1fr auto; }
.index .counts { min-width: 4.5rem; text-align: right; }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 0 1.25rem; }
.pair > :only-child { grid-column: 1 / -1; }
.output { max-height: 17rem; padding: .6rem .75rem; overflow: auto; white-space: pre-wrap; background: var(--well); border-radius: 6px; font-size: .75rem; }
.red h4, del { color: var(--bad); }
.green h4, ins { color: var(--good); }
.red .output { border-left: 3px solid var(--bad); }
mark { color: var(--bad); background: none; font-weight: 600; }
/* A reversed column starts scrolled to its end, where a gate has its verdict. */
.green .output { display: flex; flex-direction: column-reverse; border-left: 3px solid var(--good); }
ins, del { text-decoration: none; }
.counts { white-space: nowrap; flex: none; }
.file { margin-top: .5rem; overflow: hidden; border: 1px solid var(--line); border-radius: 6px; }
.file summary { padding: .35rem .75rem; background: var(--well); font-size: .8125rem; }
.file summary code { color: var(--text); font-weight: 600; margin-right: .6rem; }
.file summary .counts { float: right; }
.hunk { border-top: 1px solid var(--line); }
.hunk + .hunk { border-top: 4px double var(--line); }
.hunk > div { display: flex; }
.hunk i { flex: none; width: 2.9rem; padding-right: .5rem; color: var(--dim); font: .75rem/1.26rem var(--mono); text-align: right; white-space: nowrap; user-select: none; }
.hunk code { position: relative; flex: 1; padding: 0 .5rem 0 1.25rem; white-space: pre-wrap; tab-size: 4; }
.hunk code::before { position: absolute; left: .25rem; }
.add { background: var(--good-bg); }
.del { background: var(--bad-bg); }
.add code::before { content: "+"; color: var(--good); }
.del code::before { content: "−"; color: var(--bad); }
.cut { padding: .4rem .75rem; color: var(--waiting); background: var(--waiting-bg); font-size: .875rem; }
.hljs-keyword, .hljs-literal, .hljs-name, .hljs-meta { color: var(--keyword); }
.hljs-string, .hljs-regexp, .hljs-attr, .hljs-code { color: var(--string); }
.hljs-number, .hljs-built_in, .hljs-type, .hljs-symbol { color: var(--number); }
.hljs-title, .hljs-section { color: var(--title); }
.hljs-comment { color: var(--dim); font-style: italic; }
.hljs-subst { color: var(--text); }
.more { margin-top: 1rem; }
.more > summary, .rows summary, .story, .calls { font-size: .875rem; }
.story { margin: .5rem 0; padding: 0; list-style: none; }
.story li { display: flex; gap: 0 .9rem; align-items: baseline; }
.story time { flex: none; }
.calls { border-collapse: collapse; overflow-wrap: normal; }
.calls :is(td, th) { padding: .15rem 1rem .15rem 0; border-top: 1px solid var(--line); text-align: left; }
.lanes { display: grid; grid-template-columns: auto 1fr; gap: 2px .75rem; align-items: center; font-size: .75rem; }
.lanes svg { width: 100%; height: .875rem; background: var(--well); }
.lanes rect { fill: var(--step); }
.axis { display: flex; justify-content: space-between; color: var(--dim); }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1rem; font-size: .8125rem; }
.legend span::before { content: ""; display: inline-block; width: .65rem; height: .65rem; margin-right: .35rem; border-radius: 2px; background: var(--step); }
.set-up { --step: #8b95a5; } .triage { --step: #56b4e9; } .plan { --step: #a58b6a; } .build { --step: #3b74e0; }
.proof { --step: #e69f00; } .review { --step: #b06fd6; } .gate { --step: #1fa971; } .smoke { --step: #7fbf3f; }
.judge { --step: #e07aa8; } .wait { --step: #d5533c; }
@media (max-width: 44rem) {
  main { padding: 1rem .75rem; }
  article, .card { padding: .75rem; }
  .figures { column-gap: 1.5rem; }
  .pair, .rows > li { grid-template-columns: 1fr; }
  .rows > li { padding-inline: .75rem; }
  .index > li > code { display: none; }
  .index .counts { min-width: 0; }
  .hunk i { width: 2.2rem; padding-right: .2rem; }
  .hunk code { font-size: .75rem; line-height: 1.26rem; }
  .hunk > :not(.del) i:first-child, .del i + i { display: none; }
  .story li { flex-direction: column; }
}
`;
