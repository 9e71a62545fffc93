# Prints the settings for this workspace. Its argument is the allowed domain, if there is one.
set -eu

domains=${1:+\"$1\"}
tls=
[ -z "$domains" ] || tls=', "tlsTerminate": {}'
# `denyWrite` takes no patterns on Linux.
of_git=
for path in "$(git rev-parse --git-path hooks 2>/dev/null)" "{git}/hooks" "{git}/config" \
    "{git}"/modules/*/hooks "{git}"/modules/*/config; do
    [ ! -e "$path" ] || of_git="$of_git, \"$path\""
done
[ ! -f .git ] || of_git="$of_git, \".git\""

cat <<END
{
  "network": {"allowedDomains": [$domains], "deniedDomains": [], "strictAllowlist": true$tls},
  "filesystem": {
    "denyRead": ["{home}", "/run", "/var/tmp", "{workspace}/**/.env"],
    "allowRead": ["{workspace}", "{git}", "~/bin", "~/.local/bin", "~/.cargo/bin"],
    "allowWrite": ["{workspace}", "{git}"],
    "denyWrite": [".vscode", ".claude", ".cursor", ".mcp.json"$of_git]
  },
  "credentials": {"envVars": [{"name": "GITHUB_TOKEN", "mode": "deny"}]},
  "mandatoryDenySearchDepth": 10
}
END
