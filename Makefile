# Every target works from a fresh clone. docs/testing.md describes them.
PYTHON ?= python3
JOBS ?= 2
BIN := $(CURDIR)/.venv/bin
TESTLAB := .venv/bin/python -m testlab
MOLECULE := .venv/bin/molecule --base-config .config/molecule/config.yml test --no-command-borders
PARALLEL := --numprocesses=$(JOBS) --dist=loadgroup
COLLECTION := .venv/collections/ansible_collections/benchlab/poc
BENCHES := $(or $(ONLY),$(sort $(basename $(notdir $(wildcard bench/[!_]*.py)))))

export PATH := $(BIN):$(PATH)
export LC_ALL := C.UTF-8
export MOLECULE_GLOB := molecule/*/molecule.yml

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help setup lab lab-vm demo demo-vm lint unit test test-vm test-vm-long test-wide test-vendor test-arm test-experiments test-workloads test-manual test-access test-build sanity docs fixtures bench down

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-17s %s\n", $$1, $$2}' Makefile

setup: .venv/installed ## Create .venv with the pinned packages, and make the checkout resolve as benchlab.poc
	@mkdir -p $(dir $(COLLECTION))
	@test -e $(COLLECTION) || ln -sfn ../../../.. $(COLLECTION)
	@test -e .venv/ansible_mitogen || (cd .venv && ln -sfn lib/python3*/site-packages/ansible_mitogen .)

.venv/installed: requirements.txt requirements-dev.txt
	@test -x .venv/bin/pip || sh testlab/hooks/venv.sh $(PYTHON)
	.venv/bin/python -m pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	@touch $@

lab: setup ## Start the Docker lab of two unequal servers, for `ansible-playbook site.yml -i lab`
	$(TESTLAB) up docker --servers 2 --limit sut1 quota 1 --limit sut2 quota 0.5

lab-vm: setup ## Start the QEMU guest, for `ansible-playbook site.yml -i inventories/vm`
	$(TESTLAB) up vm

demo: lab ## Provision and benchmark the Docker lab, and report which server to buy
	$(TESTLAB) play docker site.yml -i lab

demo-vm: lab-vm ## The same on the guest, with md, LVM, GRUB and a reboot
	$(TESTLAB) play vm site.yml -i inventories/vm

lint: setup ## Run the linters and the type checker, and check the layers
	.venv/bin/ansible-lint
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy plugins testlab tools $(wildcard bench)
	.venv/bin/lint-imports --no-cache --no-logo

unit: setup ## Run the unit tests
	.venv/bin/pytest $(PARALLEL) tests/unit

test: lint unit ## Run lint, unit, the playbooks that need no host, and the Docker scenario
	.venv/bin/pytest --numprocesses=$(JOBS) --dist=loadfile tests/integration
	PYTEST_ADDOPTS="$(PARALLEL)" $(MOLECULE) --scenario-name default

test-vm: setup ## Run the VM scenario
	$(MOLECULE) --scenario-name vm

test-vm-long: setup ## Run the guest's tests that do not fit CI: every tunable, NUMA and the upgrade
	$(TESTLAB) down vm
	.venv/bin/pytest molecule/vm/long

test-wide: setup ## Capture, rehearse, provision and measure a guest of 16 CPUs, 8 nodes and 24 drives
	.venv/bin/pytest molecule/wide

test-vendor: setup ## Go through a loan, and its mishaps, on a guest as vendors deliver servers
	$(TESTLAB) down vm
	.venv/bin/pytest molecule/vendor

test-arm: setup ## Go through a loan on an aarch64 guest
	$(TESTLAB) down vm
	.venv/bin/pytest molecule/arm

test-experiments: setup ## Run every shipped experiment at its quick length
	.venv/bin/pytest molecule/experiments

test-workloads: setup ## Run the tests of users' own workloads that do not fit CI
	.venv/bin/pytest $(PARALLEL) molecule/workloads

test-manual: setup ## Run the commands of the README and the three-vendor guide, and try tags, Ctrl-C and secrets
	.venv/bin/pytest molecule/manual

test-access: setup ## Put the services behind real firewalls, AppArmor and an SELinux policy store
	.venv/bin/pytest molecule/access

test-build: setup ## Build fio and wrk from source on Debian 12 and 13, and benchmark with them
	.venv/bin/pytest molecule/build

sanity: setup ## Run ansible-test sanity on the collection as it is installed
	sh tools/sanity.sh $(ONLY)

docs: setup ## Write the roles' READMEs and the generated reference pages
	.venv/bin/python -m tools.reference

fixtures: setup ## Capture the unit tests' observations of nginx and MySQL again, from a Docker host
	.venv/bin/python -m tools.capture

bench: setup ## Measure the collection's own overhead and scaling; ONLY=name runs one script of bench/
	@set -e; for name in $(BENCHES); do echo "== bench.$$name"; .venv/bin/python -m bench.$$name; done

down: ## Remove every container, guest and daemon that these targets started
	@if test -x .venv/bin/ansible; then $(TESTLAB) down all; fi
