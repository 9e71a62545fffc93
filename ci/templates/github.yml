# Copy to .github/workflows/mcpeval.yml. Put in where mcpeval lives (OWNER) and the commit of it that
# you have chosen (REF), and install your product at the marked step.
name: mcpeval

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Install your product here. `merge` refuses shards whose programs differ, so unless your build
      # is reproducible, build it in an earlier job and download that artifact.
      - uses: OWNER/mcpeval/ci/action@REF
        with:
          target: mcpeval/target.yaml
          expect: mcpeval/known-failures.yaml
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: mcpeval-shard-${{ matrix.shard }}
          path: mcpeval-out/report.json
          overwrite: true

  merge:
    needs: shard
    # A skipped check counts as passed, so this one runs, and fails, when a shard is missing.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: mcpeval-shard-*
          path: shards
      - id: mcpeval
        uses: OWNER/mcpeval/ci/action@REF
        with:
          merge: shards
      - name: Sign a certificate
        if: github.event_name == 'push' && steps.mcpeval.outputs.certified == 'true'
        env:
          MCPEVAL: ${{ steps.mcpeval.outputs.program }}
          KEY: ${{ secrets.MCPEVAL_KEY }}
        run: if [ -n "$KEY" ]; then "$MCPEVAL" attest mcpeval-out --key /dev/stdin <<<"$KEY"; fi
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: mcpeval-report
          path: mcpeval-out
          overwrite: true
      # Drop this step where the repository has no code scanning.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('mcpeval-out/report.sarif') != '' }}
        with:
          sarif_file: mcpeval-out/report.sarif
          category: mcpeval
