# Prints the rules whose paths depend on the host or the project.
set -eu
rule() { echo "\"$(realpath -m "$1")\" = \"$2\""; }

# Codex starts itself again inside the sandbox.
program=$(realpath "$(command -v codex)")
rule "${program%/*/*/*}" read

# It refuses to start if one of these is a link, so they are named by where they lead.
for path in .vscode .claude .cursor .mcp.json; do
    rule $path read
done
[ ! -L .env ] || rule .env deny

# It keeps git's data read-only, a linked worktree's too, unless that is named.
own=$(git rev-parse --absolute-git-dir 2>/dev/null) || exit 0
rule "$own" write
rule "{git}" write
for path in "$(git rev-parse --git-path hooks)" "{git}/hooks" "{git}/config" \
    "{git}"/modules/*/hooks "{git}"/modules/*/config; do
    [ ! -d "$(dirname "$path")" ] || rule "$path" read
done
