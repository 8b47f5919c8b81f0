# A tag such as v1.2.3 makes a release. Run by hand, this builds and tries everything, and publishes nothing.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST: '1.95'

jobs:
  test:
    runs-on: ubuntu-24.04
    # Debian has the browsers and servers that the tests use, and xtask installs them there.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./sdk/package.json").version')"
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # AlmaLinux 8 has glibc 2.28, so the binary runs wherever Node 20 does.
          - { platform: linux-x64, runner: ubuntu-24.04, container: 'almalinux:8' }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: 'almalinux:8' }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          # With the C runtime inside, it needs no redistributable.
          - { platform: win32-x64, runner: windows-2025, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      CARGO_PROFILE_RELEASE_STRIP: 'true'
      MACOSX_DEPLOYMENT_TARGET: '11.0'
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - if: matrix.container
        run: dnf install --assumeyes gcc git-core
      # The binary embeds files of the checkout, which must be the same on every platform.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@v1
        with:
          toolchain: ${{ env.RUST }}
          targets: wasm32-unknown-unknown
      - run: cargo build --release --locked --package tickroom
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: |
            target/release/tickroom
            target/release/tickroom.exe
          if-no-files-found: error

  package:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - uses: actions/download-artifact@v5
        with: { pattern: '*-*64', path: binaries }
      - run: node packaging/main.mjs --binaries binaries --out release
      - uses: actions/upload-artifact@v4
        with: { name: release, path: release }

  try:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - uses: actions/download-artifact@v5
        with: { name: release, path: release }
      - name: Install the packages, and play a new game with simulated players
        run: |
          echo '{}' > package.json
          npm install --offline ./release/tickroom-*.tgz ./release/npm-platforms/tickroom-"$PLATFORM"-*.tgz
          npx --no -- tickroom new my-game
          npx --no -- tickroom load my-game --players 4 --seconds 5

  image:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: docker build --tag tickroom .
      - name: Serve a game from the image
        run: |
          docker run --detach --publish 127.0.0.1:7420:7420 --volume "$PWD/examples/coins:/games/coins:ro" tickroom
          curl --fail --retry 30 --retry-all-errors --retry-delay 1 http://127.0.0.1:7420/coins/

  publish:
    if: github.event_name == 'push'
    needs: [test, try, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - uses: actions/download-artifact@v5
        with: { name: release, path: release }
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes release/*.tar.gz release/*.zip release/SHA256SUMS
      - name: Publish to npm, the binaries first
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for tarball in ./release/npm-platforms/*.tgz ./release/tickroom-*.tgz; do
            npm publish "$tarball" --access public
          done
