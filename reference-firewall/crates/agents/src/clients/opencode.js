// Written by `mcpeval firewall install --hook`, which replaces any edit. `--undo` removes it.
// It puts each of opencode's tool calls to the firewall's hook. A call goes on only after status 0.

import { execFile } from "node:child_process"

const COMMAND = __COMMAND__
const TIMEOUT_MS = __TIMEOUT_MS__
const MAX_ANSWER_BYTES = 32 << 20

/** Runs the hook, and resolves to what it printed. */
function runHook(event, forkedFrom) {
  const options = {
    env: { ...process.env, MCPEVAL_FORKED_FROM: forkedFrom },
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
    maxBuffer: MAX_ANSWER_BYTES,
  }
  return new Promise((resolve, reject) => {
    const ended = (error, stdout, stderr) =>
      error ? reject(new Error(stderr?.trim() || "The firewall hook failed.")) : resolve(stdout)
    const text = JSON.stringify(event)
    const { stdin } = execFile("/bin/sh", ["-c", `exec ${COMMAND}`], options, ended)
    // The hook may answer before it has read everything.
    stdin.on("error", () => {})
    stdin.end(text)
  })
}

export const McpevalFirewall = async ({ client, directory, worktree }) => {
  const knownSessions = new Set()
  /** By call id: the calls that were let through, and whose output the hook has not seen. */
  const openCalls = new Map()
  /** By call id: the text of a failed call's error, after screening. */
  const screenedErrors = new Map()

  async function judge(hook, input, output, forkedFrom = "") {
    const answer = await runHook({ hook, directory, worktree, input, output }, forkedFrom)
    if (answer.trim()) Object.assign(output, JSON.parse(answer).output)
  }

  /** Screens text that reaches the model without passing `tool.execute.after`. */
  async function screened(input, text) {
    const output = { title: "", output: text, metadata: {} }
    return judge("tool.execute.after", input, output).then(
      () => output.output,
      (error) => error.message,
    )
  }

  /** A subagent names its parent. A fork shows only in its title, and `?` stands for its parent. */
  async function origin(id) {
    if (knownSessions.has(id)) return ""
    const { data } = await client.session.get({ path: { id } })
    return data?.parentID ?? (!data || /\(fork #\d+\)$/.test(data.title) ? "?" : "")
  }

  return {
    "tool.execute.before": async (input, output) => {
      await judge("tool.execute.before", input, output, await origin(input.sessionID))
      knownSessions.add(input.sessionID)
      openCalls.set(input.callID, { ...input, args: output.args })
    },
    "tool.execute.after": async (input, output) => {
      openCalls.delete(input.callID)
      await judge("tool.execute.after", input, output ?? {})
    },
    // opencode reads the files that a prompt names by itself, and adds them as parts of the prompt.
    "chat.message": async ({ sessionID }, { parts }) => {
      for (const part of parts.filter((it) => it.type === "text" && it.synthetic)) {
        part.text = await screened({ tool: "read", sessionID, callID: part.id, args: {} }, part.text)
      }
    },
    // A tool that throws skips `tool.execute.after`, and the model is shown its error.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const parts = messages.flatMap((message) => message.parts)
      for (const { callID, state } of parts.filter((it) => it.state?.status === "error")) {
        if (openCalls.has(callID)) {
          screenedErrors.set(callID, await screened(openCalls.get(callID), state.error))
          openCalls.delete(callID)
        }
        state.error = screenedErrors.get(callID) ?? state.error
      }
    },
  }
}
