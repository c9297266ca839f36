# `demo` and `test` need Rust and Chromium, and `test` also Firefox, chromedriver and Node.js, and on Linux Xvfb and xdotool.
# `lint` also needs Node.js, for the page scripts. `dist` needs Node.js and Python 3.11.

PYTHON_FILES := $(shell git grep -l -e '^.!.*python' 2>/dev/null; git ls-files '*.py' 2>/dev/null)
# mypy takes one folder at a time, since modules in different folders share names.
mypy = .venv/bin/mypy --strict --scripts-are-modules \
	$(foreach file,$(sort $(PYTHON_FILES)),$(if $(filter $(1),$(dir $(file))),$(file)))

.PHONY: demo test fuzz score corpus lint lint-rust lint-js lint-python browser firefox display driver node dist check-dist check-source check-windows bench interop conformance

demo: browser
	cargo run --locked -- demo

# Tests often wait for a browser, so two for each core, and one more, keep the cores busy.
RUST_TEST_THREADS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) '*' 2 + 1)
test: browser firefox display driver node_modules fixtures/oidc/node_modules
	RUST_TEST_THREADS=$(RUST_TEST_THREADS) cargo test --locked

# Writes this platform's packages to dist; see docs/installing.md.
dist: node_modules packaging/.venv packaging/node_modules
	cargo build --profile dist --locked
	packaging/.venv/bin/python packaging/build "$${CARGO_TARGET_DIR:-target}/dist/wma" $(ARGS)

# Installs and uses what `dist` wrote.
check-dist: browser packaging/.venv packaging/node_modules
	packaging/.venv/bin/python packaging/check $(ARGS)

# Not part of CI, since it builds wma twice more.
check-source: browser
	scripts/check-source $(ARGS)

# Type-checks wma and its tests. It needs `rustup target add x86_64-pc-windows-msvc`.
check-windows:
	cargo check --locked --all-targets --target x86_64-pc-windows-msvc --config scripts/without-c.toml $(ARGS)

# Installs and compiles real applications; see score/README.md.
score: browser
	cargo build --release --locked
	score/score --wma "$${CARGO_TARGET_DIR:-target}/release/wma" $(ARGS)

# Records the applications that the corpus lacks, and compiles them all again; see score/README.md.
corpus: browser
	cargo build --release --locked
	score/corpus --wma "$${CARGO_TARGET_DIR:-target}/release/wma" $(ARGS)

# Not part of CI. It also needs a C++ compiler, for libFuzzer.
FUZZ_SECONDS ?= 300
fuzz:
	fuzz/run $(FUZZ_SECONDS)

# Not part of CI; see docs/measurements.md.
bench: browser bench/.venv bench/node_modules
	cargo build --profile dist --locked --features internal-bench
	bench/.venv/bin/python bench/run "$${CARGO_TARGET_DIR:-target}/dist/wma" $(ARGS)

interop: interop/.venv interop/node_modules
	cargo build --locked
	interop/.venv/bin/python interop/run "$${CARGO_TARGET_DIR:-target}/debug/wma" $(ARGS)

# Not part of CI, since the suite needs Node.js 22.
conformance:
	$(MAKE) interop ARGS=--conformance

lint: lint-rust lint-js lint-python

lint-rust:
	cargo fmt --check
	cargo clippy --locked --all-targets --all-features -- -D warnings

lint-js: node_modules
	npm run --silent lint

lint-python: $(if $(PYTHON_FILES),.venv)
ifneq ($(PYTHON_FILES),)
	.venv/bin/ruff format --check $(sort $(PYTHON_FILES))
	.venv/bin/ruff check $(sort $(PYTHON_FILES))
	@$(foreach folder,$(sort $(dir $(PYTHON_FILES))),$(call mypy,$(folder)) &&) true
endif

browser:
	@scripts/ensure-browser

firefox:
	@scripts/ensure-firefox

driver:
	@scripts/ensure-driver

display:
	@scripts/ensure-display

node:
	@scripts/ensure-node

# The linters, and axe-core.
node_modules: package.json package-lock.json | node
	npm ci --no-audit --no-fund
	@touch $@

.venv: scripts/lint-requirements.txt
	python3 -m venv $@
	$@/bin/pip install --quiet --requirement $<
	@touch $@

%/node_modules: %/package.json %/package-lock.json | node
	cd $* && npm ci --no-audit --no-fund
	@touch $@

%/.venv: %/requirements.txt
	python3 -m venv $@
	$@/bin/pip install --quiet --requirement $<
	@touch $@
