# The package as users get it, run away from the checkout.

.PHONY: check-package check-lowest

check-package: $(BIN)/uv
	packaging/check-package.sh $(abspath $(BIN))

check-lowest: $(BIN)/uv
	packaging/check-lowest.sh $(abspath $(BIN))
