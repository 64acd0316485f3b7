name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  local-fleet:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
        with:
          # The upgrade test builds an earlier commit.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          # The oldest that the project supports.
          node-version: '20.19'
          cache: npm
      - uses: actions/cache@v4
        with:
          path: ~/.cache/beachhead
          key: programs-${{ hashFiles('packages/local-fleet/src/programs/catalog.ts') }}
      - name: Install the reference registry, for which .ci/run would need root
        run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends docker-registry
      - name: Install micromamba, with which the tests get Helm 3 and SeaweedFS
        uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: '22'
          cache: npm
      - uses: helm/kind-action@v1
        with:
          install_only: true
          version: v0.30.0
          kubectl_version: v1.34.3
      - run: npm run e2e:kind
        env:
          BEACHHEAD_KIND_LOGS: ${{ runner.temp }}/kind-logs
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: kind-logs
          path: ${{ runner.temp }}/kind-logs
