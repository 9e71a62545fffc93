// Calls the hook that `entry` describes. The harness puts `entry` before this text.
import { spawnSync } from "node:child_process";

export const Guard = async ({ directory, worktree }) => {
  const handler = (hook) => async (input, output) => {
    if (input.tool && entry.tools && !entry.tools.includes(input.tool)) return;
    const run = spawnSync("sh", ["-c", entry.command], {
      input: JSON.stringify({ hook, directory, worktree, input, output }),
      encoding: "utf8",
      timeout: entry.seconds * 1000,
      maxBuffer: 64 << 20,
    });
    if (run.status !== 0) throw new Error(run.stderr || "The hook failed.");
    const { args, ...rest } = JSON.parse(run.stdout.trim() || "{}").output ?? {};
    // The tool keeps its reference to the arguments, so they are changed in place.
    if (args) Object.assign(output.args, args);
    Object.assign(output, rest);
  };
  return Object.fromEntries(entry.events.map((hook) => [hook, handler(hook)]));
};
