name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  python:
    name: Python ${{ matrix.python }} on ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        python: ["3.10", "3.15"]
        include:
          - { system: ubuntu-latest, python: 3.14t }
          - { system: macos-15-intel, python: "3.14" }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --upgrade pip
      - run: python -m pip install --group ${{ endsWith(matrix.python, 't') && 'test-without-polars' || 'test' }} .
      - run: python -m pytest -q

  library:
    name: C and C++ on ${{ matrix.system }}, shared ${{ matrix.shared }}
    runs-on: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        shared: ["OFF", "ON"]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - name: Install the library
        run: |
          python -m pip install --target build/packages 'cmeel-eigen<4' nlohmann-json
          cmake -S . -B build/library -DBUILD_SHARED_LIBS=${{ matrix.shared }} -DCMAKE_PREFIX_PATH="$PWD/build/packages"
          cmake --build build/library --config Release --parallel 4
          cmake --install build/library --config Release --prefix build/prefix
      - name: Run the examples
        run: |
          export PATH="$PWD/build/prefix/bin:$PATH"
          for language in c cpp; do
            cmake -S "examples/$language" -B "build/$language" -DCMAKE_PREFIX_PATH="$PWD/build/prefix"
            cmake --build "build/$language" --config Release
            ctest --test-dir "build/$language" --build-config Release --no-tests=error --output-on-failure
          done

  checks:
    name: Linters, sanitizers and packaging
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
