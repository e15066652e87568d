name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # Debian, for its Chromium, with the oldest Rust that Cargo.toml allows.
    container: rust:1.95-trixie
    steps:
      - uses: actions/checkout@v4
        with:
          # The public API is compared with that of earlier commits.
          fetch-depth: 0
      - run: git config --global --add safe.directory '*'
      - run: rustup component add clippy rustfmt
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
