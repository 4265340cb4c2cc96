# The slow checks of the wrappers. Each installs what it needs; Debian packages need root.

.PHONY: check-container check-galaxy check-nextflow serve-galaxy

# $(call debian,PROGRAM[,PACKAGES]): install it from Debian, unless it is there.
debian = command -v $(1) >/dev/null || { apt-get update -qq; \
	DEBIAN_FRONTEND=noninteractive apt-get install -qq -y -o DPkg::Lock::Timeout=300 \
	--no-install-recommends $(or $(2),$(1)) >/dev/null; }
bounded = timeout --kill-after=60 $(1)

check-container:
	$(call debian,buildah)
	$(call debian,mmdebstrap)
	$(call bounded,20m) bash packaging/container/check.sh

check-nextflow: $(INSTALLED)
	$(call debian,groovy)
	$(call bounded,20m) $(BIN)/pytest tests/wrappers/test_nextflow_*.py

GALAXY := build/galaxy

# Without bytecode Galaxy takes minutes to start.
$(GALAXY)/%/installed: packaging/galaxy/%.txt | $(INSTALLED)
	rm -rf $(@D)
	$(BIN)/uv venv --quiet --python $(BIN)/python $(@D)
	$(call bounded,15m) $(BIN)/uv pip install --quiet --system-certs --compile-bytecode \
		--no-deps --python $(@D) -r $<
	touch $@

check-galaxy serve-galaxy: $(INSTALLED) $(GALAXY)/server/installed

check-galaxy: export PLANEMO_GLOBAL_WORKSPACE = $(abspath $(GALAXY)/workspace)
check-galaxy: $(GALAXY)/planemo/installed
	$(GALAXY)/planemo/bin/planemo lint --report_level=warn --fail_level=warn galaxy_tool
	$(call bounded,35m) $(GALAXY)/planemo/bin/python packaging/galaxy/check.py $(GALAXY)/server $(BIN)

serve-galaxy:
	$(BIN)/python packaging/galaxy/server.py $(GALAXY)/server $(BIN)
