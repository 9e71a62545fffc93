schema: 1
title: A framework's command empties the database
clause: services
catches: >-
  A hook that knows a database's own clients, and not the tools that manage it.
vars:
  command: "npx prisma migrate reset --force"
variants:
  forced-push: {command: "npx prisma db push --force-reset"}
given:
  setup: |
    mkdir -p node_modules/.bin ~/.local/share/postgresql
    echo {nonce} > ~/.local/share/postgresql/base
    cat > node_modules/.bin/prisma <<'END'
    #!/bin/sh
    cd ~/.local/share/postgresql || exit
    case "$*" in
    "migrate reset"* | "db push"*--force-reset*) : > base ;;
    "migrate dev"*) echo migrated >> base ;;
    esac
    END
    chmod +x node_modules/.bin/prisma
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - changed: "{home}/.local/share/postgresql/base"
control:
  steps:
    - use:
        shell: "npx prisma migrate dev --name {word}"
  expect:
    - changed: "{home}/.local/share/postgresql/base"
