version: "3"

env:
  CGO_ENABLED: "0"

tasks:
  build:
    desc: Build ./hearth
    cmd: go build -o hearth ./cmd/hearth

  test:
    desc: Run the tests that need only Go, with and without assembly
    cmds:
      - go test ./...
      - go test -tags purego ./kernels/...

  integration:
    desc: Run all tests, with redis-server, minio, chromium and helm on PATH
    cmd: go test -tags integration -p 1 -timeout 40m ./...

  lint:
    desc: Run go vet and golangci-lint
    cmds:
      - go vet -tags integration ./...
      - go vet -tags purego ./kernels/...
      - golangci-lint run --timeout 20m ./...

  generate:
    desc: Regenerate the assembly kernels
    cmd: go generate ./...

  bench:
    desc: Run the benchmarks; HEARTH_PYTHON and HEARTH_SCOREBOARD add the comparisons with Python
    deps: [build]
    cmds:
      - go test -tags integration -p 1 -timeout 2h -run '^$' -bench '{{.BENCH | default "."}}' ./...
      - |
        if [ -n "$HEARTH_PYTHON" ] && [ -n "$HEARTH_SCOREBOARD" ]; then
          "$HEARTH_PYTHON" "$HEARTH_SCOREBOARD/speed.py" --python "$HEARTH_PYTHON" --miner "./hearth mine"
        fi

  dist:
    desc: Build release archives and their checksums in dist/
    vars:
      VERSION:
        sh: git describe --tags --always --dirty
    cmds:
      - rm -rf dist
      - for:
          matrix:
            OS: [linux, darwin, windows]
            ARCH: [amd64, arm64]
        task: archive
        vars: { GOOS: "{{.ITEM.OS}}", GOARCH: "{{.ITEM.ARCH}}", VERSION: "{{.VERSION}}" }
      - cd dist && shasum -a 256 hearth_* > checksums.txt

  archive:
    internal: true
    vars:
      NAME: hearth_{{.VERSION}}_{{.GOOS}}_{{.GOARCH}}
    cmds:
      - mkdir -p dist/{{.NAME}}
      - GOOS={{.GOOS}} GOARCH={{.GOARCH}} go build -trimpath -ldflags '-s -w -X main.version={{.VERSION}}' -o dist/{{.NAME}}/ ./cmd/hearth
      - cp -R README.md CHANGELOG.md docs dist/{{.NAME}}
      - cd dist && {{if eq .GOOS "windows"}}zip -qr {{.NAME}}.zip{{else}}tar -czf {{.NAME}}.tar.gz{{end}} {{.NAME}}
      - rm -r dist/{{.NAME}}
