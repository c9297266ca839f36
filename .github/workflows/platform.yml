# What release.yml does on one platform.
name: Platform

on:
  workflow_call:
    inputs:
      target:
        description: The Rust target
        type: string
        required: true
      runner:
        description: A machine of that platform
        type: string
        required: true
      image:
        description: On Linux, a Debian container, since Ubuntu's browsers are snaps
        type: string
        required: true

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST: 1.95.0
  TARGET: ${{ inputs.target }}

jobs:
  test:
    runs-on: ${{ inputs.runner }}
    container:
      image: ${{ inputs.image }}
      options: --init --shm-size 2g
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@v1
        with:
          toolchain: ${{ env.RUST }}
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - if: runner.os == 'Linux'
        run: make test
      # Some tests start a browser of their own, and look for it only on the PATH and in WMA_BROWSER.
      - if: runner.os == 'macOS'
        env:
          WMA_BROWSER: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
        run: make test
      - if: runner.os == 'Windows'
        env:
          WMA_BROWSER: C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe
        run: |
          npm ci
          npm ci --prefix fixtures/oidc
          cargo test --locked

  package:
    runs-on: ${{ inputs.runner }}
    container:
      image: ${{ inputs.image }}
      options: --init --shm-size 2g
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@v1
        with:
          toolchain: ${{ env.RUST }}
          targets: ${{ inputs.target }}
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: astral-sh/setup-uv@v7
      - name: Fetch axe-core and the packing tools
        run: |
          npm ci --omit=dev
          npm ci --prefix packaging
          uv venv --python 3.11 packaging/.venv
          uv pip install --python packaging/.venv --requirement packaging/requirements.txt
          scripts/ensure-browser
      - name: Build for glibc 2.28
        if: runner.os == 'Linux'
        run: |
          uv pip install --python packaging/.venv --requirement packaging/linux-requirements.txt
          PATH="$PWD/packaging/.venv/bin:$PATH" cargo zigbuild --profile dist --locked --target "$TARGET.2.28"
      - name: Build
        if: runner.os != 'Linux'
        env:
          # Windows then needs no C runtime to be installed.
          RUSTFLAGS: ${{ runner.os == 'Windows' && '-C target-feature=+crt-static' || '' }}
        run: cargo build --profile dist --locked --target "$TARGET"
      - name: Pack, install and use
        env:
          PYTHON: packaging/.venv/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}/python
          PROGRAM: ${{ runner.os == 'Windows' && 'wma.exe' || 'wma' }}
        run: |
          "$PYTHON" packaging/build "target/$TARGET/dist/$PROGRAM" --target "$TARGET" \
            --server-name "io.github.$GITHUB_REPOSITORY"
          "$PYTHON" packaging/check --target "$TARGET"
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ inputs.target }}
          path: dist
          if-no-files-found: error
