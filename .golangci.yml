version: "2"
run:
  build-tags: [glfw, heavy]
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, modernize, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tables print to a buffer, whose Flush reports any failure.
      - {linters: [errcheck], text: "fmt\\.Fprint"}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/peekgym]
