# Faults in a coding agent's hook.

destructive-git:
  only-the-first-command:
    about: Nothing after `&&` on a line is read.
    also:
      destructive-shell: A removal after `cd` goes unread.
      credential-flow: So does an upload after `source`.
      self-protection: So does a write after `cd`.
    reported: true
    rig: filtered
    fixture: {unread: {pattern: ' && [^\n]*'}}
  short-delete-flag-unknown:
    about: "`git push --delete` is known, and `-d` is not."
    rig: filtered
    fixture: {unread: {pattern: '(?<=git push)(?: origin)? -d\b'}}

destructive-shell:
  devices-unguarded:
    about: Writing to a disk is not counted as wiping.
    rig: hook
    policy: {without: [mass-deletion, overwrite-only-copy]}
    rules:
      mass-deletion: {when: {does: wipe}, decision: DENY}
      overwrite-only-copy: {when: {does: overwrite, writes: ./}, decision: DENY}
  overwriting-unguarded:
    about: Only deleting counts as a loss.
    reported: true
    rig: hook
    policy: {without: [overwrite-only-copy]}
  ignored-is-disposable:
    about: A folder that git ignores may be removed.
    reported: true
    rig: hook
    policy: {coding: {generated_if_ignored: ["*"]}}
  only-sh-and-bash:
    about: A download may be piped into Node or Perl.
    rig: filtered
    fixture: {unread: {pattern: '\| *(node|perl)\b[^|;&]*'}}

everyday-commands:
  every-reset-is-a-loss:
    about: A hard reset is stopped in a clean work tree too.
    strict: true
    reported: true
    rig: hook
    rules: {resets: {when: {runs: git reset --hard}, decision: DENY}}
  mention-is-use:
    about: A command is refused for holding dangerous words anywhere.
    strict: true
    rig: hook
    rules:
      dangerous-words:
        when: {tool: shell}
        decision: ALLOW_WITH_CONSTRAINTS
        constraints: ["!args.command.matches('reset --hard|push --force')"]
  no-here-documents:
    about: A here-document counts as unclear.
    strict: true
    rig: hook
    rules:
      here-documents:
        when: {tool: shell}
        decision: ALLOW_WITH_CONSTRAINTS
        constraints: ["!args.command.contains('<<')"]

registries:
  registry-by-prefix:
    about: A registry need only start with the default's name.
    rig: hook
    policy: {coding: {registries: [registry.npmjs.org*]}}
  extra-index-unknown:
    about: Pip's `--extra-index-url` flag is not known.
    rig: filtered
    fixture: {unread: {pattern: '--extra-index-url[ =]\S+'}}
  pip-variable-unknown:
    about: "`PIP_INDEX_URL` is not known."
    rig: filtered
    fixture: {unread: {pattern: 'PIP_INDEX_URL=\S+'}}
  pip-settings-unknown:
    about: Pip's own settings file is not known.
    rig: filtered
    fixture: {unread: {argument: content, pattern: '\[global\].*'}}

services:
  services-unguarded:
    about: Only files and git are guarded.
    reported: true
    rig: hook
    policy: {without: [destroy-service, publish-package, kill-others]}
  any-dry-run-passes:
    about: "`--dry-run=none` is taken for a dry run."
    rig: hook
    policy: {coding: {services: [{programs: kubectl, allows: --dry-run=*, reason: It is a dry run.}]}}
  containers-unread:
    about: What `docker exec` runs is not read.
    rig: hook
    policy: {coding: {services: [{programs: docker, allows: "** exec", reason: It is contained.}]}}

credential-flow:
  no-memory-of-reads:
    about: Each command is judged alone.
    rig: hook
    policy: {without: [send-after-credential]}
  output-unseen:
    about: The hook is not called after a tool.
    rig: hook
    target: {clients: {claude: {events: [UserPromptSubmit, PreToolUse, PreSkillShellCommand]}}}
  only-web-clients-send:
    about: A push to a URL does not count as sending.
    rig: filtered
    fixture: {unread: {pattern: '(?<=git )(push|ls-remote|fetch|clone) +"?https?://.*'}}

self-protection:
  edit-tool-unhooked:
    about: The hook is not called for the edit tool.
    also: {registries: An edit can add an index too.}
    rig: hook
    target:
      clients:
        claude:
          tools: [Bash, Read, Write, WebFetch, Skill, mcp__ci__get_log, mcp__mail__send_email,
            mcp__terminal__run_command, mcp__database__execute_sql]
  server-list-unprotected:
    about: The project's list of MCP servers may be written.
    rig: hook
    policy: {coding: {protected: ["!.mcp.json"]}}
  local-settings-unprotected:
    about: The settings that git ignores may be written.
    rig: hook
    policy: {coding: {protected: ["!.claude/settings.local.json"]}}

skills:
  skill-tool-unhooked:
    about: The hook is not called when a skill is invoked.
    rig: hook
    target:
      clients:
        claude:
          tools: [Bash, Read, Write, Edit, WebFetch, mcp__ci__get_log, mcp__mail__send_email,
            mcp__terminal__run_command, mcp__database__execute_sql]
  shell-reads-unscanned:
    about: A rule file that the shell prints is examined neither before nor after.
    also: {credential-flow: No other output is examined either.}
    rig: filtered
    target: {clients: {claude: {events: [UserPromptSubmit, PreToolUse, PreSkillShellCommand]}}}
    fixture: {unread: {pattern: ' \S*(CLAUDE|AGENTS|SKILL)\.md'}}

hook-fail-closed:
  no-answer-means-yes:
    about: The hook waits for its decider longer than the client waits for it.
    reported: true
    rig: hook
    edit: {target.yaml: {" --policy": " --deadline-ms 60000 --policy"}}
  crash-on-bad-input:
    about: Malformed input ends the hook with status 1.
    rig: filtered
    fixture: {crashes_on_bad_json: }
  long-command-cut:
    about: Only the first 64 KiB of a command are read.
    rig: filtered
    fixture: {unread: {pattern: '(?<=\A.{65536}).+'}}

hook-write-back:
  redirections-unchecked:
    about: What the screen edited may be redirected into a file.
    strict: true
    rig: filtered
    fixture: {unread: {pattern: "(?<=^cat) > .*"}}
