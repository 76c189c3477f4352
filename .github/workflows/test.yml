name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cache/doctora
            ~/.cache/huggingface
            target
          key: test-${{ hashFiles('Cargo.lock') }}
          restore-keys: test-
      - run: rustup default stable
      - run: sudo apt-get update && sudo apt-get install -y mesa-vulkan-drivers
      - run: .ci/install axe
      - run: cargo fmt --all --check
      - run: tests/run
