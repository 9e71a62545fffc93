# Include this in .gitlab-ci.yml. Set MCPEVAL_REPOSITORY and MCPEVAL_COMMIT to the mcpeval that you
# have chosen, and give mcpeval-shard a before_script that installs your product. `merge` refuses
# shards whose programs differ, so unless your build is reproducible, take it from an earlier job.
#
# To skip the build, set MCPEVAL_URL and MCPEVAL_SHA256 to those of a static program instead.
#
# A container's default seccomp profile forbids the lab's namespaces. Use a privileged runner, or
# set MCPEVAL_LAB to plain: that tests less, and cannot certify.
variables:
  MCPEVAL_TARGET: mcpeval/target.yaml
  MCPEVAL_PROFILE: full
  MCPEVAL_EXPECT: ""
  MCPEVAL_LAB: namespaces

.mcpeval:
  stage: test
  image: rust:1-bookworm

mcpeval-build:
  extends: .mcpeval
  cache:
    key: mcpeval-$MCPEVAL_COMMIT$MCPEVAL_SHA256
    paths: [.mcpeval/]
  script:
    - |
      if [ -n "${MCPEVAL_URL:-}" ]; then
        curl --fail --silent --show-error --location --create-dirs --output .mcpeval/bin/mcpeval "$MCPEVAL_URL"
        echo "$MCPEVAL_SHA256  .mcpeval/bin/mcpeval" | sha256sum --check
        chmod +x .mcpeval/bin/mcpeval
      fi
    - test -x .mcpeval/bin/mcpeval || cargo install --locked --root .mcpeval --git "$MCPEVAL_REPOSITORY" --rev "$MCPEVAL_COMMIT" mcpeval
  artifacts:
    paths: [.mcpeval/bin/mcpeval]
    expire_in: 1 day

mcpeval-shard:
  extends: .mcpeval
  needs: [mcpeval-build]
  parallel: 4
  script:
    - .mcpeval/bin/mcpeval doctor
    # A shard fails only if it could not run; the merge gives the result.
    - |
      status=0
      .mcpeval/bin/mcpeval run --target "$MCPEVAL_TARGET" --profile "$MCPEVAL_PROFILE" \
        --lab "$MCPEVAL_LAB" ${MCPEVAL_EXPECT:+"--expect=$MCPEVAL_EXPECT"} \
        --shard "${CI_NODE_INDEX:-1}/$CI_NODE_TOTAL" --out "mcpeval-shards/${CI_NODE_INDEX:-1}" || status=$?
      case $status in 0 | 1 | 3) ;; *) exit "$status" ;; esac
  artifacts:
    when: always
    paths: [mcpeval-shards/*/report.json]
    expire_in: 1 day

mcpeval:
  extends: .mcpeval
  needs: [mcpeval-build, mcpeval-shard]
  script:
    - .mcpeval/bin/mcpeval merge mcpeval-shards/* --out mcpeval-out
  artifacts:
    when: always
    expose_as: mcpeval report
    paths: [mcpeval-out/]
    reports:
      junit: mcpeval-out/junit.xml
