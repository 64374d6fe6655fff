# Every target sets itself up, given Go and Python. All that it installs goes under build/.
PYTHON ?= python3
CLIENT := clients/python
DEV := build/dev/bin
PEERS := build/peers/bin
LINTER := build/golangci-lint

.PHONY: window pictures build server demo test lint bench clean

build:
	CGO_ENABLED=0 go build -o bin/peekgym ./cmd/peekgym

# This one needs a C compiler and the headers of X11 and OpenGL: see docs/watching.md.
window:
	go build -tags glfw -o bin/peekgym ./cmd/peekgym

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

picture = bin/peekgym watch $(2) --png docs/images/$(1).png
pictures: build
	bin/peekgym watch PendulumGust-v0 -o cost=2 --agent planner --seed 3 --size 400 --gif docs/images/gust.gif
	$(call picture,pendulum,Pendulum-v1 --agent planner --seed 3 --ticks 38)
	$(call picture,noise,PendulumNoise-v0 --agent random --seed 1 --ticks 62)
	$(call picture,skip,PendulumSkip-v0 --agent clock -s period=12 --seed 3 --ticks 45)
	$(call picture,chain,ChainInterval-v0 --agent optimal --seed 2 --ticks 120)
	$(call picture,pump,docs/models/pump.yaml -o sensing=interval -o cost=2 --agent optimal --seed 2 --ticks 66)
	$(call picture,lake,FrozenLake-v1 -o sensing=plan -o cost=0.01 --agent optimal --seed 4 --ticks 30)
	$(call picture,measuring,MeasuringValue-v0 -o sensing=skip -o cost=0.05 --agent optimal --ticks 1)

clean:
	rm -rf bin build dist $(CLIENT)/src/peekgym/bin
