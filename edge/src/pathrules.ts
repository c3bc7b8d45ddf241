// The paths that stay closed inside a grant: those that never rules name, and
// those through which a run could get code run later.

import { absolute, parent, segments, within } from "./paths.ts";

/**
 * Reports whether a pattern covers a path, as in .gitignore: a pattern without a slash matches at
 * any depth, any other starts at the working folder, and ** stands for any number of folders.
 */
export function globCovers(pattern: string, path: string, cwd: string): boolean {
  pattern = pattern.replace(/\/\*\*$/, "").replace(/\/$/, "").replace(/^\$HOME\//, "~/");
  if (pattern.startsWith("**/") || (!pattern.includes("/") && /[^~.]/.test(pattern))) {
    // The folders that hold the working folder are not what the rule is about.
    return leads(["**", ...pattern.split("/")], segments(within(path, cwd) ? path.slice(cwd.length) : path));
  }
  const names = pattern.split("/");
  const wild = names.findIndex((name) => /[*?[]/.test(name));
  const literal = wild < 0 ? names.length : wild;
  const base = absolute(literal === 0 ? "." : `${names.slice(0, literal).join("/")}/`, cwd);
  return within(path, base) && leads(names.slice(literal), segments(path.slice(base.length)));
}

/** Reports whether patterns match the first of names. */
function leads(patterns: string[], names: string[]): boolean {
  const fits = (pattern: string) => (pattern === "**" ? ANY : (name: string) => pattern === name || nameMatches(pattern, name));
  return reached(patterns.map(fits), names).includes(true);
}

const ANY = undefined;
type Test = ((item: string) => boolean) | typeof ANY;

/** Says for each count of items whether the tests can use up that many. It takes no backtracking, since a module chooses the patterns. */
function reached(tests: Test[], items: string[]): boolean[] {
  let used = [true, ...items.map(() => false)];
  for (const test of tests) {
    const [before, first] = [used, used.indexOf(true)];
    if (first < 0) break;
    used = before.map((_, n) => (test === ANY ? n >= first : n > 0 && before[n - 1]! && test(items[n - 1]!)));
  }
  return used;
}

function nameMatches(pattern: string, name: string): boolean {
  const tests = (pattern.match(/\\.|\[(?:\\.|[^\]\\[])+\]|./gsu) ?? []).map((token): Test => {
    if (token === "*") return ANY;
    if (token === "?") return () => true;
    if (token[0] !== "[" || token === "[") return (c) => c === token.replace(/^\\(?=.)/su, "");
    const negated = token[1] === "^";
    const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
    return (c) => negated !== ranges.some(([, low, high = low]) => low! <= c && c <= high!);
  });
  return reached(tests, Array.from(name)).at(-1)!;
}

/** The files that shells, agents, editors and git run or obey without being asked. */
const PROTECTED = `
  .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .zlogout
  .kshrc .cshrc .tcshrc .envrc .config/fish .gitconfig .config/git .ssh
  .config/autostart .config/systemd library/launchagents
  .claude.json .mcp.json .claude/settings.json .claude/settings.local.json
  .claude/skills .claude/commands .claude/agents .claude/hooks .claude/plugins
  .cursor/mcp.json .cursor/hooks.json .cursor/cli.json .cursor/cli-config.json .cursor/skills
  .agents/skills .codex .pi .opencode opencode.json opencode.jsonc .config/opencode .gemini/settings.json
  .vscode/settings.json .vscode/tasks.json .vscode/mcp.json .svm`.trim().split(/\s+/);
const GIT_CONTROLS = /\/\.git(?:\/(?:modules|worktrees)\/.+)?\/(?:hooks|config|config\.worktree|commondir)$/;

/** Returns the innermost protected path that a path is or lies under. */
export function protectedPart(path: string): string | undefined {
  if (/\/\.git$/i.test(path)) return path; // as a file, it would point git to settings elsewhere
  for (; path !== "/"; path = parent(path)) {
    const folded = path.toLowerCase();
    if (GIT_CONTROLS.test(folded) || PROTECTED.some((name) => folded.endsWith(`/${name}`))) return path;
  }
  return undefined;
}
