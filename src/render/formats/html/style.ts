export const STYLE: string = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --text: #1c2128; --muted: #5b6572; --line: #d9dee5;
  --code: #eef1f5; --critical: #c21f2f; --warning: #946000; --info: #0b66c3; --good: #1a7f37; --tone: var(--info); }
@media (prefers-color-scheme: dark) {
  :root { --page: #0e1116; --card: #171b22; --text: #e4e9ef; --muted: #98a3b1; --line: #2e3540;
    --code: #0e1116; --critical: #ff7b80; --warning: #e3b341; --info: #6cb6ff; --good: #57c46a; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 68rem; padding: 2rem 1.25rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { font-size: 1.1rem; margin: 0; }
h2 { font-size: 1.15rem; margin: 2rem 0 .75rem; }
h3 { font-size: 1rem; margin: 0; }
h4 { font-size: .9rem; margin: 1.1rem 0 .35rem; }
h2 small, h3 small { font-size: .85rem; font-weight: 400; color: var(--muted); margin-left: .4rem; }
p, ul { margin: .5rem 0; }
ul { padding-left: 1.2rem; }
.critical { --tone: var(--critical); } .warning { --tone: var(--warning); } .info { --tone: var(--info); }
.good { --tone: var(--good); } .muted { --tone: var(--muted); }
p.critical, p.warning, p.good, p.muted, ul.muted, dd.critical, dd.warning, dd.good, dd.muted,
  tr.critical, tr.warning, tr.muted { color: var(--tone); }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: .9rem 1.1rem; margin: .75rem 0; }
.card > :first-child { margin-top: 0; }
.verdict, .finding { border-left: 5px solid var(--tone); }
.verdict { font-size: 1.2rem; font-weight: 600; margin-top: 1.25rem; }
.symptom { margin-left: 2rem; }
.badge { color: var(--card); background: var(--tone); border-radius: 4px; padding: .15rem .45rem; font-size: .72rem;
  letter-spacing: .04em; vertical-align: .1em; margin-right: .3rem; }
.subject { font-weight: 400; }
nav { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: .5rem; }
nav a { background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: .5rem .75rem;
  color: var(--tone); text-decoration: none; font-size: .85rem; }
nav b { display: block; color: var(--text); font-size: .95rem; }
pre { background: var(--code); border-radius: 6px; padding: .55rem .75rem; margin: .25rem 0 .6rem; white-space: pre-wrap;
  font: .83rem/1.45 ui-monospace, monospace; user-select: all; }
.undo { margin: 0; color: var(--muted); }
.fix { margin-bottom: 0; } .fix::before { content: "→ "; color: var(--muted); }
table { border-collapse: collapse; width: 100%; font-size: .88rem; font-variant-numeric: tabular-nums; overflow-wrap: break-word; }
.scroll { overflow-x: auto; }
th { color: var(--muted); font-weight: 500; }
th, td { text-align: left; padding: .25rem .9rem .25rem 0; border-bottom: 1px solid var(--line); vertical-align: top; }
.right { text-align: right; }
dl { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: .15rem 1.25rem; margin: .5rem 0; }
dt { color: var(--muted); } dd { margin: 0; }
.row { display: grid; grid-template-columns: 3fr 4fr 3fr; gap: .9rem; align-items: center; font-size: .88rem; padding: .12rem 0; }
.row.critical > :last-child, .row.warning > :last-child { color: var(--tone); }
.row:not(.critical, .warning, .good, .muted) { --tone: var(--info); }
.track { background: var(--code); border-radius: 3px; height: .85rem; }
.bar { display: block; position: relative; height: 100%; min-width: 2px; border-radius: 3px; background: var(--tone); }
.bar i { position: absolute; left: 100%; top: -.25rem; padding-left: .1rem; color: var(--tone); font-style: normal; font-weight: 700; }
.row svg { width: 100%; height: 2.4rem; background: var(--code); border-radius: 3px; }
.row path { fill: none; stroke: var(--tone); stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.row rect { fill: var(--muted); opacity: .25; }
.axis { display: flex; justify-content: space-between; color: var(--muted); font-size: .78rem; }
summary { cursor: pointer; }
summary.row > :first-child::before { content: "▸ "; color: var(--muted); }
details[open] > summary.row > :first-child::before { content: "▾ "; }
summary.more { color: var(--muted); font-size: .85rem; }
.detail { border-left: 2px solid var(--line); margin: .25rem 0 .75rem .3rem; padding-left: 1rem; color: var(--text); }
.fleet td:first-child:not(:has(details[open])) { white-space: nowrap; }
.cluster { border-bottom: 1px solid var(--line); padding: .4rem 0; }
.cluster > summary { font-weight: 600; } .cluster > summary small { font-weight: 400; color: var(--muted); }
footer { color: var(--muted); font-size: .85rem; margin-top: 2rem; }
`;
