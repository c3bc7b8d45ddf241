// Builds what the tests need from Go, into .build.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { built, root } from "./support.js";

rmSync(built(), { recursive: true, force: true });
mkdirSync(built(), { recursive: true });
const go = (...args) => execFileSync("go", args, { cwd: `${root}..`, stdio: "inherit" });
go("build", "-o", built(), "./cmd/svm", "./edge/internal/gohost");
go("run", "./vm/internal/conformance/gen", built("suite"));
