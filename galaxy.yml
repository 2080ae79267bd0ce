---
namespace: benchlab
name: poc
version: 0.8.0
readme: README.md
authors:
  - The benchlab.poc maintainers
description: Provision the same lab on any vendor's servers, benchmark it, and prove what each number came from.
license:
  - GPL-3.0-or-later
tags: [infrastructure, linux, storage, benchmark, performance, nginx, mysql]
repository: https://example.org/benchlab/poc
dependencies:
  ansible.posix: ">=2.1.0"
  community.general: ">=11.0.0"
build_ignore:
  - ".*"
  - "*.tar.gz"
  - "*/__pycache__"
  - Makefile
  - ansible.cfg
  - bench
  - bundle
  - inventories/lab
  - inventories/vm
  - lab
  - molecule
  - portraits
  - pyproject.toml
  - rehearsal
  - requirements-dev.txt
  - results
  - site.yml
  - testlab
  - tools
  - tests
