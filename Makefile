PYTHON ?= python3
WORKERS ?= 4
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: setup demo test test-unit test-upstream test-exhaustive test-hosts test-host-failures test-kubespray test-rotation test-year benchmark benchmark-kubespray docs site changelog lint

setup: .venv/ready

.venv/ready: requirements.txt requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv -r requirements-dev.txt
	touch $@

demo: setup
	$(BIN)/python -m tests.demo

# One file to a worker, since the tests of a file share a lab. The short files come last, and fill the gaps.
test: setup
	$(BIN)/pytest -n $(WORKERS) --dist loadfile --no-loadscope-reorder

# Needs no server and no download.
test-unit: setup
	$(BIN)/pytest -n 2 --dist worksteal tests/unit

# Needs KUBESPRAY_DIR, OPENSHIFT_ANSIBLE_DIR and CSR_APPROVER_DIR to name clones with their tags, and fails otherwise.
test-upstream: setup
	$(BIN)/pytest -n 2 --dist worksteal --require-clones -m 'upstream and not exhaustive'

test-exhaustive: setup
	$(BIN)/pytest -n $(WORKERS) --dist loadfile -m exhaustive

test-hosts: setup
	$(BIN)/python -m tests.hostlab scenario upgrade

test-host-failures: setup
	$(BIN)/pytest tests/hosts

test-kubespray: setup
	$(BIN)/python -m tests.hostlab scenario kubespray

test-rotation: setup
	$(BIN)/python -m tests.hostlab scenario rotation

test-year: setup
	$(BIN)/python -m tests.hostlab scenario year

benchmark: setup
	$(BIN)/python -m tests.benchmarks.preflight
	$(BIN)/python -m tests.benchmarks.advisories
	$(BIN)/python -m tests.benchmarks.rewrite
	$(BIN)/python -m tests.benchmarks.rewrite --large
	$(BIN)/python -m tests.benchmarks.kms
	$(BIN)/python -m tests.benchmarks.backup
	$(BIN)/python -m tests.benchmarks.rotation
	$(BIN)/python -m tests.benchmarks.webhooks
	$(BIN)/python -m tests.benchmarks.hosts
	$(BIN)/python -m tests.benchmarks.cluster

# Needs KUBESPRAY_DIR, and root for the last.
benchmark-kubespray: setup
	$(BIN)/python -m tests.benchmarks.rehearsal
	$(BIN)/python -m tests.benchmarks.mutations
	$(BIN)/python -m tests.benchmarks.programs

docs: setup
	$(BIN)/python -m tests.catalogue

# The reference of the roles and modules, in build/site/html.
site: setup
	$(BIN)/python -m tests.site

# Puts the fragments into the release that galaxy.yml names. It can be run again after more are added or edited.
changelog: setup
	$(BIN)/antsibull-changelog release --refresh --reload-plugins

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python -m tests.lint
