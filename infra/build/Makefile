# `sam build` runs these targets. It needs make, and uv or pip; it needs no Docker.

# Runs in the repository's root.
build-SharedLayer:
	infra/build/layer "$(ARTIFACTS_DIR)/python"

# Runs in a copy of the function's folder. The layer holds all of its dependencies.
build-%Function:
	cp -R . "$(ARTIFACTS_DIR)"
	rm -rf "$(ARTIFACTS_DIR)/__pycache__"
