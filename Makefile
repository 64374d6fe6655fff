# Every target sets itself up, given Go and Python. All that it installs goes under build/.
PYTHON ?= python3
CLIENT := clients/python
DEV := build/dev/bin
HEAVY := build/heavy/bin
PEERS := build/peers/bin
LINTER := build/golangci-lint

.PHONY: build window server demo test test-go test-python test-heavy test-oldest lint soak fuzz dist \
	bench bench-step bench-go bench-train bench-wrapped bench-solve pictures clean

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

# PyPI's PyTorch for Linux brings gigabytes of CUDA, so conda-forge's is used where it can be had.
# Its version is then pinned, or a library that wants a newer one would have pip replace it.
build/heavy/ready: $(CLIENT)/requirements/heavy.txt $(CLIENT)/pyproject.toml
	test -d build/heavy || if command -v micromamba; \
	then micromamba create --quiet --yes -p $(abspath build/heavy) -c conda-forge python=3.12 pytorch-cpu pip; \
	else $(PYTHON) -m venv build/heavy; fi
	$(HEAVY)/python -m pip list --format freeze | sed -n '/^torch==/p' > build/heavy/torch.txt
	$(HEAVY)/python -m pip install --quiet -e $(CLIENT) -r $< -c build/heavy/torch.txt
	touch $@

$(LINTER):
	GOBIN=$(abspath build) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

demo: build/dev/ready server
	$(DEV)/python $(CLIENT)/examples/demo.py

# The Python tests mostly wait for a server, so the Go tests run beside them.
test: build/dev/ready server
	$(MAKE) -j2 test-go test-python

test-go:
	go test ./...
	go test -tags purego ./internal/...
	go test -C docs/thermostat ./...
	go test -C docs/battery ./...

test-python: build/dev/ready server
	$(DEV)/pytest -q $(CLIENT)/tests

# Stable-Baselines3, TorchRL, skrl, Ray, OpenAI's gym, others' environments, packaging, the window under Xvfb, and the planner's grids.
test-heavy: build/heavy/ready server window
	go test -tags heavy ./agents/solvers/planner
	$(HEAVY)/python -m pytest -q $(CLIENT)/tests/heavy

build/oldest/ready build/cleanrl/ready: $(CLIENT)/requirements/floors.txt

test-oldest: build/oldest/ready build/cleanrl/ready server
	build/oldest/bin/pytest -q $(CLIENT)/tests
	build/cleanrl/bin/pytest -q $(CLIENT)/tests/test_single_environments.py

soak:
	go test ./cmd/cli -run TestSoak -v -count=1 -connections 2048 -soak 2m

FUZZTIME ?= 2m
fuzz = go test ./$(1) -run '^$$' -fuzz $(2) -fuzztime $(FUZZTIME) -fuzzminimizetime 5x
fuzz:
	$(call fuzz,gym/server,FuzzRequests)
	$(call fuzz,gym,FuzzOptions)
	$(call fuzz,gym,FuzzSnapshots)
	$(call fuzz,envs/modelfile,FuzzModels)
	$(call fuzz,envs/pomdpfile,FuzzPOMDPFiles)
	$(call fuzz,agents/roster,FuzzPolicyFiles)

dist: build/dev/ready
	$(DEV)/python -m build --sdist --outdir dist $(CLIENT)
	for os in linux darwin windows; do for arch in amd64 arm64; do \
	GOOS=$$os GOARCH=$$arch $(DEV)/python -m build --wheel --no-isolation --outdir dist $(CLIENT) || exit; done; done

lint: build/dev/ready $(LINTER)
	$(LINTER) run
	cd docs/thermostat && $(abspath $(LINTER)) run
	cd docs/battery && $(abspath $(LINTER)) run
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	cd $(CLIENT) && $(abspath $(DEV))/mypy

bench: bench-step bench-go bench-train bench-wrapped bench-solve

bench-step: build/peers/ready server
	$(PEERS)/python $(CLIENT)/benchmarks/step.py --plot build/step.png
	$(PEERS)/python $(CLIENT)/benchmarks/servers.py
	$(PEERS)/python $(CLIENT)/benchmarks/features.py
	$(PEERS)/python $(CLIENT)/benchmarks/scarce.py

bench-solve: build/peers/ready server
	$(PEERS)/python $(CLIENT)/benchmarks/solve.py

bench-go:
	go test -p 1 -run '^$$' -bench . -benchtime 300ms ./envs ./internal/vec ./clients/go ./agents/solvers/dp ./render

# RLtools compiles itself with the C++ compiler and the BLAS that it finds. It is fastest with conda-forge's OpenBLAS.
BLAS := $(abspath build/blas)
build/blas/ready:
	if command -v micromamba; then micromamba create --quiet --yes -p $(BLAS) -c conda-forge openblas 'libblas=*=*openblas'; fi
	mkdir -p $(BLAS)
	touch $@

bench-train: build/heavy/ready build/peers/ready build/blas/ready server
	$(HEAVY)/python $(CLIENT)/benchmarks/train.py
	$(PEERS)/python $(CLIENT)/benchmarks/looks.py
	env -u OPENBLAS_CORETYPE OPENBLAS_NUM_THREADS=1 CPATH=$(BLAS)/include LIBRARY_PATH=$(BLAS)/lib LD_LIBRARY_PATH=$(BLAS)/lib \
		$(PEERS)/python $(CLIENT)/benchmarks/swing_up.py

bench-wrapped: build/heavy/ready server
	$(HEAVY)/python $(CLIENT)/benchmarks/wrapped.py
	$(HEAVY)/python $(CLIENT)/benchmarks/wrapped_training.py

picture = bin/peekgym watch $(2) --png docs/images/$(1).png
pictures: build
	bin/peekgym watch PendulumGust-v0 -o cost=2 --agent planner --seed 3 --size 400 --gif docs/images/gust.gif
	$(call picture,pendulum,Pendulum-v1 --agent planner --seed 3 --ticks 38)
	$(call picture,noise,PendulumNoise-v0 --agent random --seed 1 --ticks 62)
	$(call picture,skip,PendulumSkip-v0 --agent clock -s period=12 --seed 3 --ticks 45)
	$(call picture,select,CartPole-v1 -o sensing=select -o cost=0.2 -o delay=3 -o loss=0.3 -o max_looks=50 -o max_ticks=40 --agent random --seed 6 --ticks 14)
	$(call picture,chain,ChainInterval-v0 --agent optimal --seed 2 --ticks 120)
	$(call picture,pump,docs/models/pump.yaml -o sensing=interval -o cost=2 --agent optimal --seed 2 --ticks 66)
	$(call picture,lake,FrozenLake-v1 -o sensing=plan -o cost=0.01 --agent optimal --seed 4 --ticks 30)
	$(call picture,cartpole,CartPole-v1 -o sensing=skip -o cost=0.5 --agent random --seed 6 --ticks 19)
	$(call picture,measuring,MeasuringValue-v0 -o sensing=skip -o cost=0.05 --agent optimal --ticks 1)
	$(call picture,belief,ChainDrift-v0 --agent optimal --seed 1 --ticks 150)
	bin/peekgym solve docs/models/filter.yaml --picture docs/images/policy.png
	bin/peekgym reproduce hansen --out build/hansen
	cp build/hansen/doubt.png docs/images

clean:
	rm -rf bin build dist $(CLIENT)/src/peekgym/bin
