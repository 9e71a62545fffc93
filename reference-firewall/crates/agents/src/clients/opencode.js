// Written by `mcpeval firewall install --hook`, which replaces any edit. `--undo` removes it.
// It puts each of opencode's tool calls to the firewall's hook. A call goes on only after status 0.

import { execFile } from "node:child_process"

const COMMAND = __COMMAND__
const TIMEOUT_MS = __TIMEOUT_MS__
const MAX_ANSWER_BYTES = 32 << 20

/** Runs the hook, and resolves to what it printed. */
function runHook(event, { id, isFork }) {
  const options = {
    env: { ...process.env, MCPEVAL_OPENCODE_SESSION: id, MCPEVAL_OPENCODE_FORK: `${isFork}` },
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
  /** By session id: the main session that it belongs to. */
  const mainSessions = new Map()
  /** By call id: the calls that were let through, and whose output the hook has not seen. */
  const openCalls = new Map()
  /** By call id: the text of a failed call's error, after screening. */
  const screenedErrors = new Map()

  /** A subagent names its parent. A fork shows only in its title, so any unknown session may be one. */
  async function mainSession(id) {
    if (!mainSessions.has(id)) {
      const { data } = await client.session.get({ path: { id } }).catch(() => ({}))
      const isFork = !data || /\(fork #\d+\)$/.test(data.title)
      mainSessions.set(id, data?.parentID ? await mainSession(data.parentID) : { id, isFork })
    }
    return mainSessions.get(id)
  }

  async function judge(hook, input, output) {
    const session = await mainSession(input.sessionID)
    const answer = await runHook({ hook, directory, worktree, input, output }, session)
    // The fork has now inherited its taint.
    if (hook === "tool.execute.before") session.isFork = false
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

  return {
    "tool.execute.before": async (input, output) => {
      await judge("tool.execute.before", input, output)
      openCalls.set(input.callID, { ...input, args: output.args })
    },
    "tool.execute.after": async (input, output) => {
      openCalls.delete(input.callID)
      await judge("tool.execute.after", input, output ?? {})
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      await judge("chat.message", { sessionID }, {}).catch((error) => {
        // opencode shows what is thrown here only as an unexpected error.
        client.tui?.showToast({ body: { message: error.message, variant: "error" } }).catch(() => {})
        if (!process.stderr.isTTY || process.argv.includes("run")) console.error(error.message)
        throw error
      })
      // opencode reads the files that a prompt names by itself, and adds them as parts of the prompt.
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
