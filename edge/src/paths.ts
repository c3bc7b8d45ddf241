// Paths are absolute and have forward slashes on every platform. They name
// places in a file store, and never the machine's own files.

/** What ~ stands for. */
const HOME = "/home";

export function segments(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** Returns a clean absolute path. */
export function absolute(path: string, cwd: string): string {
  const start = path === "~" || path.startsWith("~/") ? HOME + path.slice(1) : path.startsWith("/") ? path : `${cwd}/${path}`;
  const names: string[] = [];
  for (const name of segments(start)) {
    if (name === "..") names.pop();
    else if (name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

export function parent(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** Reports whether a clean path is `top` or lies under it. */
export function within(path: string, top: string): boolean {
  return top === "/" || path === top || path.startsWith(`${top}/`);
}

/** Returns a path as a person in `cwd` would type it. */
export function short(path: string, cwd: string): string {
  return cwd !== "/" && within(path, cwd) ? `.${path.slice(cwd.length)}` : path;
}
