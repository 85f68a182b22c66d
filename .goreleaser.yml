version: 2
project_name: permgate

before:
  hooks:
    - sh -c 'mkdir -p completions && for shell in bash zsh fish powershell; do go run ./cmd/permgate completion $shell >completions/permgate.$shell; done'

builds:
  - main: ./cmd/permgate
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # The tag goes on a later commit than the one that is built, so the program names no commit.
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X github.com/permgate/permgate/pkg/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  # scripts/action-download.sh asks for these names.
  - name_template: "permgate_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, SECURITY.md, CONTRIBUTING.md, docs, completions/*, policies/manifest.schema.json]

checksum:
  name_template: checksums.txt

changelog:
  sort: asc
