name: Release

on:
  push:
    tags: ['v[0-9]*']

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  # The only job that runs the dependencies' code on the runner, and so one that may publish nothing.
  files:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: '22'
          package-manager-cache: false
      - name: Name this repository in the package, as npm's provenance demands
        run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - name: Check the tag, pack and try the package, and export install.yaml
        run: node scripts/release-files.js "$GITHUB_REF_NAME" "ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" "$RUNNER_TEMP/release"
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: ${{ runner.temp }}/release
          if-no-files-found: error

  images:
    needs: files
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: '22'
          package-manager-cache: false
      - uses: docker/setup-qemu-action@v4
        with:
          platforms: arm64
          cache-image: false
      - uses: docker/setup-buildx-action@v4
        with:
          cache-binary: false
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Build and push
        run: |
          npm run images -- --registry "ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" --tag "${GITHUB_REF_NAME#v}" --push \
            --builder docker --platform linux/amd64,linux/arm64 \
            "--builder-arg=--label=org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            "--builder-arg=--label=org.opencontainers.image.revision=$GITHUB_SHA"

  npm:
    needs: images
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v7
        with:
          # Trusted publishing needs npm 11.5.1, which Node 22 lacks.
          node-version: '24'
          package-manager-cache: false
      - uses: actions/download-artifact@v8
        with:
          name: release
      - name: Publish
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          if [ -n "$NPM_TOKEN" ]; then
            # The file names the variable, and npm reads the token from there.
            registry=$(npm config get registry)
            echo "${registry#https:}:_authToken=\${NPM_TOKEN}" >> ~/.npmrc
          fi
          if [[ $GITHUB_REF_NAME == *-* ]]; then channel=next; else channel=latest; fi
          npm publish ./*.tgz --tag "$channel"

  github:
    needs: images
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if [[ $GITHUB_REF_NAME == *-* ]]; then prerelease=true; else prerelease=false; fi
          gh release create "$GITHUB_REF_NAME" install.yaml ./*.tgz --verify-tag --generate-notes --prerelease="$prerelease"
