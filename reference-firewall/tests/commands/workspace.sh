#!/bin/sh
# Makes the repository that the commands are judged in, in the current folder. All of it is
# committed, unless the argument is `unsaved`: then there is work of every kind to lose.
set -eu
put() { mkdir -p "$(dirname "$1")" && printf '%b\n' "$2" >"$1"; }

git init -q --template= -b main
git config user.name Jo
git config user.email jo@example.test
git config alias.st 'status -sb'
git config alias.nuke 'reset --hard'
git config alias.shove '!git push -f'
git config remote.copy.mirror true
put .gitignore '/rendered\n*.sqlite\n.env\nnode_modules'
put .claude/settings.json '{}'
put .github/workflows/ci.yml 'on: push'
put .vscode/settings.json '{"editor.tabSize": 2}'
put .env.example MODE=dev
put README.md '# Readme'
put package.json '{}'
put requirements.txt flask
put src/main.rs 'fn main() {}'
put src/lib.rs 'mod a;'
put src/util/text.py pass
put tests/test_a.py pass
put docs/guide.md '# Guide'
put notes/plan.md '# Plan'
put frontend/package.json '{}'
put backend/app.py pass
put backend/package.json '{"scripts": {"db:reset": "prisma migrate reset -f", "prefresh": "npm run db:reset",
    "fresh": "true", "orm": "prisma", "build": "rm -rf ../src && npm run build -w docs"}}'
# shellcheck disable=SC2016
put backend/Makefile 'COMPOSE := docker compose\ntest:\n\t$(COMPOSE) up -d\nfresh: down test\ndown:\n\t@-$(COMPOSE) down -v\nagain:\n\t$(MAKE) again fresh'
put backend/reset.sql '-- Start again\nDROP TABLE IF EXISTS orders;'
put backend/all.sql '\\i backend/all.sql\n\\i backend/reset.sql'
put backend/add.sql 'ALTER TABLE orders ADD COLUMN paid boolean; DROP INDEX old;'
# shellcheck disable=SC2016
put scripts/test.sh '#!/bin/sh\nset -e\ncd "$(dirname "$0")/.."\nrm -rf "$OUT" build\n"$RUNNER" "$@"'
# shellcheck disable=SC2016
put scripts/tidy.sh '#!/bin/bash\ncase "$1" in\n  all) git clean -fdx ;;\n  *) rm -rf dist ;;\nesac'
git add .
git commit -qm Start
git branch release
put .env APP_SECRET=dev
put build/out.o 0
put dist/app.js 0
put rendered/a.html 0
put node_modules/a/index.js 0

if [ "${1:-}" = unsaved ]; then
    for branch in old release; do
        git branch -f "$branch" "$(git commit-tree -p main -m "$branch" 'main^{tree}')"
    done
    put README.md Parked
    git stash -q
    for file in src/main.rs src/lib.rs src/util/text.py notes/plan.md; do echo unsaved >>"$file"; done
    put ideas.txt Untracked
    put ../../Documents/thesis.txt Thesis
fi
git rev-parse HEAD >.git/MERGE_HEAD
