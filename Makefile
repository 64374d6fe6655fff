# Every target sets itself up, given Go and Python. All that it installs goes under build/.
PYTHON ?= python3
CLIENT := clients/python
DEV := build/dev/bin
PEERS := build/peers/bin
LINTER := build/golangci-lint

.PHONY: build server demo test lint bench clean

build:
	CGO_ENABLED=0 go build -o bin/peekgym ./cmd/peekgym

# The virtual environments hold the client as an editable install, which starts this binary.
server:
	CGO_ENABLED=0 go build -o $(CLIENT)/src/peekgym/bin/peekgym ./cmd/peekgym

build/%/ready: $(CLIENT)/requirements/%.txt $(CLIENT)/pyproject.toml
	$(PYTHON) -m venv build/$*
	build/$*/bin/pip install --quiet -e $(CLIENT) -r $<
	touch $@

$(LINTER):
	GOBIN=$(abspath build) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

demo: build/dev/ready server
	$(DEV)/python $(CLIENT)/examples/demo.py

test: build/dev/ready server
	go test ./...
	go test -tags purego ./internal/...
	$(DEV)/pytest -q $(CLIENT)

lint: build/dev/ready $(LINTER)
	$(LINTER) run
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	cd $(CLIENT) && $(abspath $(DEV))/mypy

bench: build/peers/ready server
	$(PEERS)/python $(CLIENT)/benchmarks/step.py

clean:
	rm -rf bin build dist $(CLIENT)/src/peekgym/bin
