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
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          # The upgrade test builds an earlier commit.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          # The oldest that the project supports.
          node-version: '20.19'
          cache: npm
      - uses: actions/cache@v5
        with:
          path: ~/.cache/beachhead
          # The files that name what is kept there: the programs, the images' Node, Helm 3 and the earlier build. Each
          # has a folder of its version, so an older cache is still of use.
          key: programs-${{ hashFiles('deploy/Dockerfile', 'packages/local-fleet/src/programs/catalog.ts', 'e2e/conformance/adoption.test.ts', 'e2e/suites/upgrade/upgrade.slow.test.ts') }}
          restore-keys: programs-
      - name: Install the packages for which .ci/run would need root
        run: |
          sudo apt-get update
          sudo DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
            docker-registry fish git openssh-client openssh-server prometheus prometheus-alertmanager zsh
      - name: Put micromamba on PATH, with which the tests get their programs
        uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: .ci/run
        env:
          # Ubuntu's chromium package is a snap.
          BEACHHEAD_CHROMIUM: /usr/bin/google-chrome

  kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: '22'
          cache: npm
      - name: Install the packages that the slow suites need
        run: |
          sudo apt-get update
          sudo DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
            docker-registry fish git openssh-client openssh-server prometheus prometheus-alertmanager zsh
      - name: Put micromamba on PATH, with which the tests get their programs
        uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - uses: helm/kind-action@v1
        with:
          install_only: true
          version: v0.30.0
          kubectl_version: v1.34.3
          # There is no cluster of its own for it to delete.
          ignore_failed_clean: true
      - name: Allow the inotify instances and watches of two kind clusters
        run: sudo sysctl fs.inotify.max_user_instances=512 fs.inotify.max_user_watches=524288
      - run: npm run e2e:kind
        env:
          BEACHHEAD_CHROMIUM: /usr/bin/google-chrome
          BEACHHEAD_KIND_LOGS: ${{ runner.temp }}/kind-logs
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: kind-logs
          path: ${{ runner.temp }}/kind-logs
