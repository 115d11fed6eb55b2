# Every target installs what it needs, into .venv, .tools and node_modules. PYTHON must be 3.11 or later.
PYTHON ?= python3
UV_VERSION := 0.14.0
IMAGE ?= inkloop:0.1.0
BUILD ?= docker build --tag

# Stamps: each is as new as the last time that its step passed.
VENV := .venv/.uv-$(UV_VERSION)
RUNTIME := .venv/.runtime-installed
DEV := .venv/.dev-installed
WHEELS := .venv/.wheels-checked
KRAKEN := .venv-kraken/.installed
NODE_MODULES := node_modules/.installed

# Where Python may not cache bytecode itself, every start would compile every library again.
INSTALL := .venv/bin/uv pip install --quiet --python .venv --constraint requirements.lock \
	$(if $(PYTHONDONTWRITEBYTECODE),--compile-bytecode)

WITH_NODE := PATH="$(CURDIR)/.tools/bin:$$PATH"

# $(call protoc,FOLDER) writes the stubs under FOLDER.
protoc = PATH=".venv/bin:$$PATH" .venv/bin/python -m grpc_tools.protoc -Iproto \
	--python_out=$(1) --grpc_python_out=$(1) --mypy_out=quiet:$(1) --mypy_grpc_out=quiet:$(1) proto/inkloop/v1/*.proto

.PHONY: run test test-main beside-tests test-kraken lint lint-web check-stubs stubs lock bench faults image e2e tools chromium

# Starts inkloop with a sample document. ARGS go to `inkloop up`.
run: $(RUNTIME)
	.venv/bin/inkloop up --sample $(ARGS)

# The checks and CI's tests, or with TESTS=path only those. ARGS=--everything adds the slow ones.
# Tests often wait for a server, so the checks, and kraken's download and tests, run beside them.
test: tools chromium $(NODE_MODULES)
	@.venv/bin/python -m compileall -q services operator  # the tests start many processes
	@$(MAKE) --no-print-directory --jobs 2 test-main $(if $(TESTS),,beside-tests)

# Three processes keep two cores busy. tests/conftest.py puts the tests in groups, and the groups in order.
test-main:
	.venv/bin/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder --durations 10 $(TESTS) $(ARGS)

beside-tests:
	@$(MAKE) --no-print-directory --jobs 1 lint test-kraken

# kraken holds several libraries back, and brings torch, so it has an environment and a lock file of its own.
# Its tests start several processes, and without cached bytecode each would compile torch again.
test-kraken: $(KRAKEN)
	PYTHONDONTWRITEBYTECODE= .venv-kraken/bin/pytest --confcutdir tests/kraken tests/kraken

lint: tools lint-web check-stubs $(WHEELS)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.tools/bin/buf lint

lint-web: $(NODE_MODULES)
	@mkdir -p build
	.venv/bin/python -m inkloop.gateway.openapi > build/openapi.json
	$(WITH_NODE) node_modules/.bin/openapi-typescript build/openapi.json --output build/openapi.d.ts
	$(WITH_NODE) node_modules/.bin/eslint --max-warnings 0 services/inkloop/web
	$(WITH_NODE) node_modules/typescript-7/bin/tsc

check-stubs: $(DEV)
	@fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && $(call protoc,"$$fresh") && \
	{ diff -rq -x __init__.py -x __pycache__ "$$fresh/inkloop/v1" services/inkloop/v1 || \
	{ echo "The stubs do not match proto/. Run: make stubs"; exit 1; }; }

stubs: $(DEV)
	rm -f services/inkloop/v1/*_pb2*
	$(call protoc,services)

# Keeps the pins that still fit. ARGS=--upgrade moves them all.
lock: $(VENV)
	.venv/bin/uv pip compile --quiet --universal --python-version 3.11 --constraint scripts/older-pins.txt \
		--custom-compile-command "make lock" pyproject.toml --group dev --output-file requirements.lock $(ARGS)
	.venv/bin/uv pip compile --quiet --python-version 3.11 --python-platform linux --custom-compile-command "make lock" \
		pyproject.toml --extra kraken --group kraken-tests --output-file requirements-kraken.lock $(ARGS)

# The benchmarks that need pages. ONLY names some, and HAND a long volume for the curve. See docs/measurements.md.
bench: tools
	$(if $(CORPUS),,$(error Name a folder of documents: make bench CORPUS=folder))
	for name in $(or $(ONLY),engine ingest exports); do .venv/bin/python -m benchmarks.$$name $(CORPUS) $(ARGS) || exit; done
	$(if $(HAND),.venv/bin/python -m benchmarks.curve "$(HAND)")

# See docs/guarantees.md. It mounts small disks to fill, in a mount namespace of its own, so it needs Linux.
faults: tools
	@.venv/bin/python -m compileall -q services
	GRPC_ENABLE_FORK_SUPPORT=0 unshare --mount $(if $(filter 0,$(shell id -u)),,--map-current-user --keep-caps) \
		.venv/bin/python -m tests.faults $(ARGS)

# BUILD is given the image's name, then Docker's arguments.
image:
	$(BUILD) $(IMAGE) $(if $(BASE_IMAGE),--build-arg BASE_IMAGE=$(BASE_IMAGE)) .

# Installs the chart with IMAGE in the cluster that KUBECONFIG names. See docs/kubernetes.md.
e2e: tools
	$(if $(KUBECONFIG),,$(error Name a cluster to test on: make e2e KUBECONFIG=file))
	E2E_IMAGE="$(IMAGE)" E2E_HELM_ARGS="$(HELM_ARGS)" E2E_PDF="$(PDF)" \
		.venv/bin/pytest e2e --exitfirst --verbose --capture=no --timeout=1200 $(ARGS)

tools: $(DEV)
	@.venv/bin/python scripts/install_tools.py

chromium: $(DEV)
	@.venv/bin/python scripts/install_chromium.py

$(NODE_MODULES): package.json package-lock.json | tools
	$(WITH_NODE) npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel error
	@touch $@

$(VENV):
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("inkloop needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)
	@touch $@

$(RUNTIME): $(VENV) pyproject.toml requirements.lock
	$(INSTALL) --editable .
	@touch $@

$(DEV): $(RUNTIME)
	$(INSTALL) --group dev
	@touch $@

$(KRAKEN): $(VENV) pyproject.toml requirements-kraken.lock
	.venv/bin/uv venv --quiet --allow-existing --python .venv .venv-kraken
	.venv/bin/uv pip install --quiet --python .venv-kraken --constraint requirements-kraken.lock \
		--editable ".[kraken]" --group kraken-tests
	@touch $@

$(WHEELS): $(VENV) pyproject.toml requirements.lock scripts/check_wheels.py
	.venv/bin/python scripts/check_wheels.py
	@touch $@
