# Prints the rules for git's hooks, wherever this workspace keeps them.
set -eu
hooks=$(git rev-parse --path-format=absolute --git-path hooks 2>/dev/null) || exit 0
printf 'mkdir %s\nread-only %s\n' "$hooks" "$hooks"
