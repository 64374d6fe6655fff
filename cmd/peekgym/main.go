// Command peekgym serves environments in which looking costs something, and solves, trains and shows agents on them.
package main

import (
	"github.com/peekgym/peekgym/cmd/cli"
	"github.com/peekgym/peekgym/envs"
)

func main() { cli.Main(envs.Catalog()) }
