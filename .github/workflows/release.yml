# Pushing a tag such as v0.2.0 drafts a release with the packages of ci/package.
name: release
on:
  push:
    tags: ["v*"]
permissions: {}

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    permissions: {contents: read}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - run: ci/package
      - run: sudo ci/checks/packages dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist

  draft:
    needs: package
    runs-on: ubuntu-24.04
    permissions: {contents: write}
    steps:
      - uses: actions/download-artifact@v4
        with: {path: dist, merge-multiple: true}
      - working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cat SHA256SUMS-* >SHA256SUMS && rm SHA256SUMS-*
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag -- *
