package main

import (
	"testing"

	"github.com/peekgym/peekgym/gym/gymtest"
)

func TestThermostat(t *testing.T) {
	gymtest.Task(t, catalog, "Thermostat-v0")
}
