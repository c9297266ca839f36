# Tests and packs wma on every platform. For a tag, it puts the packages in a draft release.
# It publishes to no package registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  platform:
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, image: "buildpack-deps:bookworm" }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, image: "buildpack-deps:bookworm" }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
          - { target: aarch64-pc-windows-msvc, runner: windows-11-arm }
    uses: ./.github/workflows/platform.yml
    with:
      target: ${{ matrix.target }}
      runner: ${{ matrix.runner }}
      image: ${{ matrix.image || '' }}

  draft:
    if: github.ref_type == 'tag'
    needs: platform
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          path: platforms
      - name: Gather the packages
        # Every platform makes the same npm launcher and registry entry. The last copy stays.
        run: |
          mkdir dist
          for platform in platforms/*; do cp "$platform"/* dist; done
          cd dist
          if [ ! -f "wma-${GITHUB_REF_NAME#v}.tgz" ]; then
            echo "::error::The tag $GITHUB_REF_NAME is not the version in Cargo.toml."
            exit 1
          fi
          sha256sum -- * >../SHA256SUMS
      - name: Make the draft
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." dist/* SHA256SUMS
