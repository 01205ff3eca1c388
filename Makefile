PYTHON ?= python3
DATA ?= data
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: repro test bench pipelines

repro: .venv/ready
	@git rev-parse --git-dir >/dev/null 2>&1 || git init --quiet
	dvc repro

test: .venv/ready
	ruff check .
	ruff format --check .
	mypy
	pytest -n 2 --dist loadgroup

bench: .venv/ready
	pip install --quiet -c constraints.txt -e ".[bench]"
	python -m benchmarks.speed "$(DATA)"

pipelines: .venv/ready
	python -m linkcast.workspace

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet -c constraints.txt -e ".[dev,tune,ray]"
	touch $@
