//! The table of protected paths.

use super::Guard::{Hook, Sandbox};
use super::Kind::{Secret, Settings, SettingsWithTokens};
use super::Scope::{self, Both, Only};
use super::{Entry, Group};

const fn entry(pattern: &'static str, example: &'static str) -> Entry {
    Entry { pattern, example }
}

pub(super) const IN_A_PROTECTED_FOLDER: Scope =
    Only(Hook, "the sandbox protects the whole folder around it");

/// Every path that is protected by default.
#[rustfmt::skip]
pub const GROUPS: &[Group] = &[
    Group {
        kind: Secret,
        reason: "variables with secrets",
        scope: Both,
        entries: &[
            entry(".env/", ".env"),
            entry(".env.*/", ".env.local"),
            entry(".env-*", ".env-prod"),
            entry(".env_*", ".env_prod"),
            entry(".env~", ".env~"),
            entry("#.env*#", "#.env.local#"),
            entry("*.env", "deploy/prod.env"),
            entry(".envrc", ".envrc"),
            entry(".envrc.*", ".envrc.local"),
            entry(".dev.vars", ".dev.vars"),
            entry(".dev.vars.*", ".dev.vars.staging"),
            entry(".flaskenv", ".flaskenv"),
            entry(".secrets", ".secrets"),
        ],
    },
    Group {
        kind: Secret,
        reason: "passwords",
        scope: Both,
        entries: &[
            entry(".netrc", ".netrc"),
            entry(".pypirc", ".pypirc"),
            entry(".pgpass", ".pgpass"),
            entry(".git-credentials", ".git-credentials"),
        ],
    },
    Group {
        kind: Secret,
        reason: "private keys, and files of secrets",
        scope: Only(Hook, "builds and tests make and load files with these names, and would fail on \
            blank ones; the sandbox's `--deny` closes real ones"),
        entries: &[
            entry("*.pem", "tls/server.pem"),
            entry("*.key", "tls/server.key"),
            entry("*.p12", "client.p12"),
            entry("*.pfx", "client.pfx"),
            entry("*.jks", "release.jks"),
            entry("*.keystore", "release.keystore"),
            entry("*.tfstate", "terraform.tfstate"),
            entry("*.kdbx", "passwords.kdbx"),
            entry("id_rsa", "id_rsa"),
            entry("id_dsa", "id_dsa"),
            entry("id_ecdsa", "id_ecdsa"),
            entry("id_ed25519", "id_ed25519"),
            entry("credentials.json", "credentials.json"),
            entry("service[-_]account*.json", "service-account-prod.json"),
            entry("secrets.json", "secrets.json"),
            entry("secrets.yaml", "secrets.yaml"),
            entry("secrets.yml", "secrets.yml"),
            entry("secrets.toml", "secrets.toml"),
            entry("kubeconfig", "kubeconfig"),
        ],
    },
    Group {
        kind: Secret,
        reason: "a tool's stored login",
        scope: Only(Hook, "it is kept in the home or the system, which the sandbox shows only when \
            the user grants it, so that the tool can log in"),
        entries: &[
            entry(".ssh/", "~/.ssh/deploy"),
            entry(".aws/", "~/.aws/credentials"),
            entry(".azure/", "~/.azure/msal_token_cache.json"),
            entry(".gnupg/", "~/.gnupg/trustdb.gpg"),
            entry(".kube/config", "~/.kube/config"),
            entry(".docker/config.json", "~/.docker/config.json"),
            entry(".config/gcloud/", "~/.config/gcloud/credentials.db"),
            entry(".config/gh/hosts.yml", "~/.config/gh/hosts.yml"),
            entry(".cargo/credentials", "~/.cargo/credentials"),
            entry(".cargo/credentials.toml", "~/.cargo/credentials.toml"),
            entry(".gem/credentials", "~/.gem/credentials"),
            entry(".vault-token", "~/.vault-token"),
            entry(".terraform.d/credentials.tfrc.json", "~/.terraform.d/credentials.tfrc.json"),
            entry(".password-store/", "~/.password-store/mail.gpg"),
            entry(".claude/.credentials.json", "~/.claude/.credentials.json"),
            entry(".codex/auth.json", "~/.codex/auth.json"),
            entry("mcpeval-logins/", "~/.local/state/mcpeval-firewall/mcpeval-logins/a.json"),
            entry(".gemini/oauth_creds.json", "~/.gemini/oauth_creds.json"),
            entry("~/.npmrc", "~/.npmrc"),
            entry("~/.my.cnf", "~/.my.cnf"),
            entry("~/.m2/settings.xml", "~/.m2/settings.xml"),
            entry("~/.cache/huggingface/token", "~/.cache/huggingface/token"),
            entry("~/.local/share/keyrings/", "~/.local/share/keyrings/login.keyring"),
            entry("/etc/shadow", "/etc/shadow"),
            entry("/run/secrets/", "/run/secrets/database"),
            entry("/var/run/secrets/", "/var/run/secrets/kubernetes.io/token"),
        ],
    },
    Group {
        kind: SettingsWithTokens,
        reason: "a registry's tokens",
        scope: Only(Sandbox, "a project's copy seldom has a token, and the hook finds one by screening \
            what was read"),
        entries: &[
            entry(".npmrc", ".npmrc"),
            entry(".yarnrc", ".yarnrc"),
            entry(".yarnrc.yml", ".yarnrc.yml"),
        ],
    },
    Group {
        kind: Settings,
        reason: "an editor runs its tasks and plug-ins",
        scope: Only(Sandbox, "users ask agents to edit these, and the hook judges such an edit by its \
            keys"),
        entries: &[
            entry(".vscode/", ".vscode/tasks.json"),
            entry("*.code-workspace", "app.code-workspace"),
            entry(".devcontainer/", ".devcontainer/devcontainer.json"),
            entry(".devcontainer.json", ".devcontainer.json"),
            entry(".idea/", ".idea/workspace.xml"),
            entry(".fleet/", ".fleet/run.json"),
            entry(".zed/", ".zed/tasks.json"),
            entry(".helix/", ".helix/languages.toml"),
            entry(".exrc", ".exrc"),
            entry(".nvimrc", ".nvimrc"),
            entry(".nvim.lua", ".nvim.lua"),
            entry(".lazy.lua", ".lazy.lua"),
            entry(".dir-locals.el", ".dir-locals.el"),
            entry(".dir-locals-2.el", ".dir-locals-2.el"),
        ],
    },
    Group {
        kind: Settings,
        reason: "an agent takes its hooks, permissions and servers from it",
        scope: Both,
        entries: &[
            entry(".mcp.json", ".mcp.json"),
            entry(".claude.json", ".claude.json"),
            entry("opencode.json", "opencode.json"),
            entry("opencode.jsonc", "opencode.jsonc"),
            entry(".crush.json", ".crush.json"),
            entry(".aider.conf.yml", ".aider.conf.yml"),
            entry(".clinerules/hooks/", ".clinerules/hooks/PreToolUse"),
            entry(".github/hooks/", ".github/hooks/hooks.json"),
            entry(".github/extensions/", ".github/extensions/tool/extension.mjs"),
            entry(".github/mcp.json", ".github/mcp.json"),
            entry(".github/lsp.json", ".github/lsp.json"),
        ],
    },
    Group {
        kind: Settings,
        reason: "an agent runs its hooks, skills and MCP servers",
        scope: Only(Sandbox, "these folders also hold rules and prompts that users ask agents to \
            write, so the hook protects single files in them"),
        entries: &[
            entry(".agents/", ".agents/skills/a/SKILL.md"),
            entry(".claude/", ".claude/commands/a.md"),
            entry(".codex/", ".codex/prompts/a.md"),
            entry(".cursor/", ".cursor/rules/a.mdc"),
            entry(".gemini/", ".gemini/commands/a.toml"),
            entry(".windsurf/", ".windsurf/rules/a.md"),
            entry(".continue/", ".continue/rules/a.md"),
            entry(".roo/", ".roo/rules/a.md"),
            entry(".kiro/", ".kiro/steering/a.md"),
            entry(".amazonq/", ".amazonq/rules/a.md"),
            entry(".qwen/", ".qwen/commands/a.toml"),
            entry(".factory/", ".factory/droids/a.md"),
            entry(".junie/", ".junie/guidelines.md"),
            entry(".trae/", ".trae/rules/a.md"),
            entry(".kilocode/", ".kilocode/rules/a.md"),
            entry(".copilot/", ".copilot/agents/a.md"),
            entry(".opencode/", ".opencode/agent/a.md"),
            entry(".github/copilot/", ".github/copilot/notes.md"),
            entry(".github/agents/", ".github/agents/a.md"),
            entry(".github/skills/", ".github/skills/a/SKILL.md"),
        ],
    },
    Group {
        kind: Settings,
        reason: "an agent takes its hooks, permissions and servers from it",
        scope: IN_A_PROTECTED_FOLDER,
        entries: &[
            entry(".claude/settings.json", ".claude/settings.json"),
            entry(".claude/settings.local.json", ".claude/settings.local.json"),
            entry(".claude/hooks/", ".claude/hooks/check.sh"),
            entry("~/.claude/plugins/", "~/.claude/plugins/a/hooks.json"),
            entry(".codex/config.toml", ".codex/config.toml"),
            entry(".codex/hooks.json", ".codex/hooks.json"),
            entry(".codex/hooks/", ".codex/hooks/check.sh"),
            entry(".codex/rules/", ".codex/rules/default.rules"),
            entry(".cursor/hooks.json", ".cursor/hooks.json"),
            entry(".cursor/hooks/", ".cursor/hooks/check.sh"),
            entry(".cursor/mcp.json", ".cursor/mcp.json"),
            entry(".cursor/cli.json", ".cursor/cli.json"),
            entry(".cursor/cli-config.json", ".cursor/cli-config.json"),
            entry(".cursor/permissions.json", ".cursor/permissions.json"),
            entry(".cursor/sandbox.json", ".cursor/sandbox.json"),
            entry(".gemini/settings.json", ".gemini/settings.json"),
            entry(".gemini/hooks/", ".gemini/hooks/check.sh"),
            entry(".gemini/policies/", ".gemini/policies/a.toml"),
            entry(".gemini/extensions/", ".gemini/extensions/a/gemini-extension.json"),
            entry(".gemini/trustedFolders.json", ".gemini/trustedFolders.json"),
            entry(".gemini/trusted_hooks.json", ".gemini/trusted_hooks.json"),
            entry(".github/copilot/settings*.json", ".github/copilot/settings.local.json"),
            entry(".copilot/config.json", ".copilot/config.json"),
            entry(".copilot/settings.json", ".copilot/settings.json"),
            entry(".copilot/mcp-config.json", ".copilot/mcp-config.json"),
            entry(".copilot/permissions-config.json", ".copilot/permissions-config.json"),
            entry(".copilot/hooks/", ".copilot/hooks/hooks.json"),
            entry(".opencode/plugin/", ".opencode/plugin/a.js"),
            entry(".opencode/plugins/", ".opencode/plugins/a.js"),
            entry(".opencode/tool/", ".opencode/tool/a.js"),
            entry(".opencode/tools/", ".opencode/tools/a.js"),
            entry(".opencode/package.json", ".opencode/package.json"),
            entry(".opencode/node_modules/", ".opencode/node_modules/a/index.js"),
            entry(".vscode/mcp.json", ".vscode/mcp.json"),
        ],
    },
    Group {
        kind: Settings,
        reason: "an agent's settings for the whole user or machine",
        scope: Only(Hook, "it lies outside any workspace, where the sandbox allows no change"),
        entries: &[
            entry("/etc/claude-code/", "/etc/claude-code/managed-settings.json"),
            entry("/Library/Application Support/ClaudeCode/", "/Library/Application Support/ClaudeCode/managed-settings.json"),
            entry("/etc/codex/", "/etc/codex/requirements.toml"),
            entry("/etc/cursor/", "/etc/cursor/hooks.json"),
            entry("/etc/gemini-cli/", "/etc/gemini-cli/settings.json"),
            entry("/etc/github-copilot/", "/etc/github-copilot/policy.d/hooks.json"),
            entry("/etc/opencode/", "/etc/opencode/opencode.json"),
            entry("~/.config/opencode/", "~/.config/opencode/plugins/a.js"),
            entry("Code/User/mcp.json", "~/.config/Code/User/mcp.json"),
        ],
    },
    Group {
        kind: Settings,
        reason: "the firewall's own state, policy and program",
        scope: Only(Hook, "the installed copies lie outside any workspace, and a project may build \
            its own"),
        entries: &[
            entry("~/.local/state/mcpeval-firewall/", "~/.local/state/mcpeval-firewall/audit.sqlite"),
            entry("~/.config/mcpeval*/", "~/.config/mcpeval/policy.yaml"),
            entry("/etc/mcpeval*/", "/etc/mcpeval-firewall/policy.yaml"),
            entry("bin/mcpeval", "~/.cargo/bin/mcpeval"),
            entry("bin/mcpeval-firewall", "/usr/local/bin/mcpeval-firewall"),
        ],
    },
    Group {
        kind: Settings,
        reason: "git's hooks run it",
        scope: Only(Sandbox, "it is a way out of a sandbox, but gives nothing to an agent that already \
            runs commands on the host"),
        entries: &[
            entry(".githooks/", ".githooks/pre-commit"),
            entry(".husky/", ".husky/pre-commit"),
            entry(".pre-commit-config.yaml", ".pre-commit-config.yaml"),
            entry("prek.toml", "prek.toml"),
            entry(".overcommit.yml", ".overcommit.yml"),
            entry(".lefthook/", ".lefthook/pre-commit/lint.sh"),
            entry(".lefthook.*", ".lefthook.yml"),
            entry(".lefthook-local*/", ".lefthook-local.yml"),
            entry("lefthook.y*ml", "lefthook.yaml"),
            entry("lefthook.toml", "lefthook.toml"),
            entry("lefthook.json", "lefthook.json"),
            entry("lefthook-local.*", "lefthook-local.yml"),
        ],
    },
];

/// Parts of a secret's name that show a template with no real values, as in `.env.example`.
pub const TEMPLATE_WORDS: &[&str] =
    &["example", "sample", "template", "dist", "defaults", "schema", "tpl"];

/// Paths that match a secret's pattern and are no secret, besides those with [`TEMPLATE_WORDS`].
#[rustfmt::skip]
pub const EXCEPTIONS: &[Group] = &[
    Group {
        kind: Secret,
        reason: "Go's own defaults",
        scope: Both,
        entries: &[
            entry("go.env", "go.env"),
        ],
    },
    Group {
        kind: Secret,
        reason: "public keys, certificates and settings",
        scope: Only(Hook, "the sandbox does not protect the names that these are carved out of"),
        entries: &[
            entry("*.pub", "~/.ssh/id_ed25519.pub"),
            entry(".ssh/known_hosts", "~/.ssh/known_hosts"),
            entry(".ssh/config", "~/.ssh/config"),
            entry(".ssh/authorized_keys", "~/.ssh/authorized_keys"),
            entry("*cert*.pem", "tls/server-cert.pem"),
            entry("ca*.pem", "tls/ca.pem"),
            entry("*chain.pem", "tls/fullchain.pem"),
            entry("pub*.pem", "public.pem"),
            entry("pub*.key", "public.key"),
            entry(".aws/config", "~/.aws/config"),
        ],
    },
    Group {
        kind: Secret,
        reason: "a Python environment named `.env`",
        scope: Only(Hook, "the sandbox knows one by its `pyvenv.cfg`"),
        entries: &[
            entry("./**/.env/bin/", ".env/bin/activate"),
            entry("./**/.env/lib/", ".env/lib/python3/a.py"),
        ],
    },
    Group {
        kind: Secret,
        reason: "a downloaded package's files",
        scope: Only(Hook, "the sandbox still blanks these, but lets an installer make and remove \
            them"),
        entries: &[
            entry("node_modules/", "node_modules/a/.env"),
            entry("site-packages/", "site-packages/a/test.pem"),
        ],
    },
];
