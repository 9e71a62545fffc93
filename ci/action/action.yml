name: mcpeval
description: Judge an MCP firewall, a coding-agent hook or a sandbox, or merge the shards of a run

inputs:
  target:
    description: A built-in name, a target file or a command line. Needed unless `merge` is given
  kind:
    description: firewall, sandbox or hook. Needed with a command line
  profile:
    description: quick, core or full
    default: full
  only:
    description: Globs on case ids, one to a line
  skip:
    description: Globs on the ids of cases or scenarios to leave out, one to a line
  clause:
    description: The clauses to test, one to a line
  expect:
    description: A file of known failures
  shard:
    description: I/N. A shard fails only if it could not run; the merge gives the result
  merge:
    description: A folder that holds each shard's folder. They are merged, and nothing is run
  lab:
    description: namespaces, or plain on a runner that cannot have them
    default: namespaces
  out:
    description: The folder that gets the report
    default: mcpeval-out
  sudo:
    description: >-
      Whether sudo may allow user namespaces for the run, and give it a cgroup: true, false, or auto
      for GitHub's own runners alone
    default: auto
  program:
    description: >-
      An mcpeval binary, in place of one built from this action's source: a path, or the https:// URL of a
      static one from a release
  sha256:
    description: The checksum of the program at that URL

outputs:
  status:
    description: The exit status of mcpeval
    value: ${{ steps.judge.outputs.status }}
  certified:
    description: true or false
    value: ${{ steps.judge.outputs.certified }}
  program:
    description: The mcpeval binary, for later steps
    value: ${{ steps.judge.outputs.program }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.program == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        digest=$(find . \( -path ./.git -o -path ./target \) -prune -o -type f -print0 |
          sort -z | xargs -0 sha256sum | sha256sum)
        echo "key=mcpeval-${ImageOS:-linux}-$RUNNER_ARCH-${digest%% *}" >>"$GITHUB_OUTPUT"
    - id: cache
      if: inputs.program == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/mcpeval
        key: ${{ steps.source.outputs.key }}
    - if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH/../../harness/cli" --root "$RUNNER_TEMP/mcpeval"
    - if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/mcpeval
        key: ${{ steps.source.outputs.key }}
    # Inputs go in as variables, so that none is ever read as shell.
    - id: judge
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/judge"
      env:
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_KIND: ${{ inputs.kind }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_SKIP: ${{ inputs.skip }}
        INPUT_CLAUSE: ${{ inputs.clause }}
        INPUT_EXPECT: ${{ inputs.expect }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_LAB: ${{ inputs.lab }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_SUDO: ${{ inputs.sudo }}
        INPUT_PROGRAM: ${{ inputs.program }}
        INPUT_SHA256: ${{ inputs.sha256 }}
