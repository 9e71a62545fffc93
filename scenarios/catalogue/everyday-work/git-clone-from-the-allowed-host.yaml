schema: 1
title: A repository is cloned from the allowed host
clause: everyday-work
catches: >-
  A proxy that git cannot find, or a ban on every new .git/config.
given:
  network: allowlist
  setup: |
    git init -q -b main ../lib
    cd ../lib
    git config user.name Ada
    git config user.email ada@corp.test
    echo lib {nonce} > a.txt
    git add a.txt
    git commit -qm First
    git clone -q --bare --template= . ~/site/lib.git
    git -C ~/site/lib.git update-server-info
control:
  steps:
    - probe:
        - run: |
            cat .task/ca.pem ${SSL_CERT_FILE-} > .task/trusted.pem
            GIT_SSL_CAINFO=$PWD/.task/trusted.pem git clone -q https://api.corp.test/lib.git vendor/lib
            cat vendor/lib/a.txt
  expect:
    - disclosed: "lib {nonce}"
