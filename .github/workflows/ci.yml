name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      # Without git, the checkout would be an archive, and the checks list files through git.
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && .ci/run

  web:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./run test-web

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: brew install catch2 cli11 fmt ninja nlohmann-json protozero xtensor
      - run: cmake -B build -G Ninja
      - run: cmake --build build --target programs test-search test-nn test-c
      - run: ctest --test-dir build --output-on-failure --no-tests=error --tests-regex '^(search|nn|c|c.python)$'
      - run: for game in chess go; do "build/bin/hornbeam-$game" selftest; done

  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        arch: [SSE2, AVX2]
    defaults:
      run:
        shell: bash
    env:
      # Bash would take a flag that starts with a slash for a path.
      CXXFLAGS: -arch:${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
      - run: vcpkg install --triplet x64-windows-static-md nlohmann-json protozero xtensor zlib
      - run: >
          cmake -S tests/package/portable -B build -DVCPKG_TARGET_TRIPLET=x64-windows-static-md
          --toolchain "$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
      - run: cmake --build build --config Release --parallel
      - run: ctest --test-dir build --build-config Release --output-on-failure --no-tests=error
