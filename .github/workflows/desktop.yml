name: Desktop app

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          # A bundle needs a C library at least as new as the one that it was built with.
          - name: linux-x86_64
            runner: ubuntu-24.04
            program: dist/kairoseq/kairoseq
          - name: macos-arm64
            runner: macos-latest
            program: dist/kairoseq.app/Contents/MacOS/kairoseq
          - name: windows-x86_64
            runner: windows-latest
            program: dist/kairoseq/kairoseq.exe
    defaults:
      run:
        shell: bash
    env:
      ARCHIVE: kairoseq-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the libraries that Qt needs, so that they are bundled
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes libegl1 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 \
            libxcb-shape0 libxkbcommon-x11-0
      - name: Install
        run: |
          python -m pip install -r requirements/dev.txt
          python -m pip install --no-deps .
      - name: Build
        run: pyinstaller --noconfirm packaging/desktop/kairoseq.spec
      - name: Run the example in the bundle
        env:
          QT_QPA_PLATFORM: offscreen
          PROGRAM: ${{ matrix.program }}
        run: '"$PROGRAM" --self-test'
      # An artifact alone would lose links and the right to execute.
      - name: Pack
        run: |
          case "$RUNNER_OS" in
            Linux) tar -C dist -czf "$ARCHIVE.tar.gz" kairoseq ;;
            macOS) ditto -c -k --keepParent dist/kairoseq.app "$ARCHIVE.zip" ;;
            Windows) (cd dist && 7z a "../$ARCHIVE.zip" kairoseq) ;;
          esac
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.ARCHIVE }}
          path: ${{ env.ARCHIVE }}.*
          if-no-files-found: error
          compression-level: 0
