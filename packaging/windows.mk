# The tests on a Windows Python under Wine. It needs micromamba, and root for Debian's packages.

.PHONY: check-windows

WINDOWS_TESTS ?= tests/storage tests/kernels tests/gls tests/api tests/cli

check-windows: $(BIN)/uv
	@command -v micromamba >/dev/null || { echo "Install micromamba first."; exit 1; }
	$(call debian,wine,wine wine64)
	$(call debian,x86_64-w64-mingw32-ld,binutils-mingw-w64-x86-64)
	packaging/windows-python.sh $(abspath $(BIN) build/windows) -m pytest $(WINDOWS_TESTS)
