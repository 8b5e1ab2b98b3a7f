version: "2"

run:
  allow-serial-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: none
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - govet
    - ineffassign
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - staticcheck
    - unconvert
    - unparam
    - unused
    - usestdlibvars
    - wastedassign

  exclusions:
    presets:
      - std-error-handling # Close, Flush, Remove and printing

  settings:
    misspell:
      locale: UK
      mode: restricted # comments only: protocols and libraries spell their names the American way
    nolintlint:
      require-explanation: true
      require-specific: true

    # The layers, lowest first. A package imports its own layer and those below it.
    # Each rule shuts the module and then opens those layers, so a new package
    # cannot be imported until it has a place here. Tests may import any layer.
    depguard:
      rules:
        base:
          list-mode: lax
          files:
            - "!$test"
            - "${config-path}/state/**"
            - "${config-path}/internal/limit/**"
            - "${config-path}/internal/proc/**"
          allow:
            - github.com/gaffer-mcp/gaffer/state
            - github.com/gaffer-mcp/gaffer/internal/limit
            - github.com/gaffer-mcp/gaffer/internal/proc
          deny:
            - pkg: github.com/gaffer-mcp/gaffer/
              desc: the base imports only the base
        parts:
          list-mode: lax
          files:
            - "!$test"
            - "${config-path}/linearql/**"
            - "${config-path}/prompts/**"
            - "${config-path}/internal/accounts/**"
            - "${config-path}/internal/browser/**"
            - "${config-path}/internal/claude/**"
            - "${config-path}/internal/config/**"
            - "${config-path}/internal/detect/**"
            - "${config-path}/internal/testreport/**"
            - "${config-path}/internal/git/**"
            - "${config-path}/internal/plugin/**"
            - "${config-path}/internal/scan/**"
            - "${config-path}/internal/sandbox/**"
            - "${config-path}/internal/session/**"
            - "${config-path}/internal/shell/**"
            - "${config-path}/internal/shellpolicy/**"
            - "${config-path}/internal/workspace/**"
          allow:
            - github.com/gaffer-mcp/gaffer/state
            - github.com/gaffer-mcp/gaffer/internal/limit
            - github.com/gaffer-mcp/gaffer/internal/proc
            - github.com/gaffer-mcp/gaffer/linearql
            - github.com/gaffer-mcp/gaffer/prompts
            - github.com/gaffer-mcp/gaffer/internal/accounts
            - github.com/gaffer-mcp/gaffer/internal/browser
            - github.com/gaffer-mcp/gaffer/internal/claude
            - github.com/gaffer-mcp/gaffer/internal/config
            - github.com/gaffer-mcp/gaffer/internal/detect
            - github.com/gaffer-mcp/gaffer/internal/testreport
            - github.com/gaffer-mcp/gaffer/internal/git
            - github.com/gaffer-mcp/gaffer/internal/plugin
            - github.com/gaffer-mcp/gaffer/internal/scan
            - github.com/gaffer-mcp/gaffer/internal/sandbox
            - github.com/gaffer-mcp/gaffer/internal/session
            - github.com/gaffer-mcp/gaffer/internal/shell
            - github.com/gaffer-mcp/gaffer/internal/shellpolicy
            - github.com/gaffer-mcp/gaffer/internal/workspace
          deny:
            - pkg: github.com/gaffer-mcp/gaffer/
              desc: a part imports only parts and the base
        use-cases:
          list-mode: lax
          files:
            - "!$test"
            - "${config-path}/internal/gate/**"
            - "${config-path}/internal/importer/**"
            - "${config-path}/internal/queue/**"
            - "${config-path}/internal/job/**"
            - "${config-path}/internal/outbox/**"
            - "${config-path}/internal/report/**"
            - "${config-path}/internal/records/**"
            - "${config-path}/internal/ship/**"
            - "${config-path}/internal/studio/**"
          allow:
            - github.com/gaffer-mcp/gaffer/state
            - github.com/gaffer-mcp/gaffer/internal/limit
            - github.com/gaffer-mcp/gaffer/internal/proc
            - github.com/gaffer-mcp/gaffer/linearql
            - github.com/gaffer-mcp/gaffer/prompts
            - github.com/gaffer-mcp/gaffer/internal/accounts
            - github.com/gaffer-mcp/gaffer/internal/browser
            - github.com/gaffer-mcp/gaffer/internal/claude
            - github.com/gaffer-mcp/gaffer/internal/config
            - github.com/gaffer-mcp/gaffer/internal/detect
            - github.com/gaffer-mcp/gaffer/internal/testreport
            - github.com/gaffer-mcp/gaffer/internal/git
            - github.com/gaffer-mcp/gaffer/internal/plugin
            - github.com/gaffer-mcp/gaffer/internal/scan
            - github.com/gaffer-mcp/gaffer/internal/sandbox
            - github.com/gaffer-mcp/gaffer/internal/session
            - github.com/gaffer-mcp/gaffer/internal/shell
            - github.com/gaffer-mcp/gaffer/internal/shellpolicy
            - github.com/gaffer-mcp/gaffer/internal/workspace
            - github.com/gaffer-mcp/gaffer/internal/gate
            - github.com/gaffer-mcp/gaffer/internal/importer
            - github.com/gaffer-mcp/gaffer/internal/queue
            - github.com/gaffer-mcp/gaffer/internal/job
            - github.com/gaffer-mcp/gaffer/internal/outbox
            - github.com/gaffer-mcp/gaffer/internal/report
            - github.com/gaffer-mcp/gaffer/internal/records
            - github.com/gaffer-mcp/gaffer/internal/ship
            - github.com/gaffer-mcp/gaffer/internal/studio
          deny:
            - pkg: github.com/gaffer-mcp/gaffer/
              desc: a use case imports only use cases, parts and the base
        doors:
          list-mode: lax
          files:
            - "!$test"
            - "${config-path}/mcpserver/**"
            - "${config-path}/tools/**"
            - "${config-path}/internal/demo/**"
            - "${config-path}/internal/github/**"
            - "${config-path}/internal/hook/**"
            - "${config-path}/internal/linear/**"
            - "${config-path}/internal/runner/**"
            - "${config-path}/internal/dashboard/**"
            - "${config-path}/internal/setup/**"
            - "${config-path}/internal/connect/**"
            - "${config-path}/internal/slack/**"
            - "${config-path}/internal/web/**"
          allow: &product
            - github.com/gaffer-mcp/gaffer/state
            - github.com/gaffer-mcp/gaffer/internal/limit
            - github.com/gaffer-mcp/gaffer/internal/proc
            - github.com/gaffer-mcp/gaffer/linearql
            - github.com/gaffer-mcp/gaffer/prompts
            - github.com/gaffer-mcp/gaffer/internal/accounts
            - github.com/gaffer-mcp/gaffer/internal/browser
            - github.com/gaffer-mcp/gaffer/internal/claude
            - github.com/gaffer-mcp/gaffer/internal/config
            - github.com/gaffer-mcp/gaffer/internal/detect
            - github.com/gaffer-mcp/gaffer/internal/testreport
            - github.com/gaffer-mcp/gaffer/internal/git
            - github.com/gaffer-mcp/gaffer/internal/plugin
            - github.com/gaffer-mcp/gaffer/internal/scan
            - github.com/gaffer-mcp/gaffer/internal/sandbox
            - github.com/gaffer-mcp/gaffer/internal/session
            - github.com/gaffer-mcp/gaffer/internal/shell
            - github.com/gaffer-mcp/gaffer/internal/shellpolicy
            - github.com/gaffer-mcp/gaffer/internal/workspace
            - github.com/gaffer-mcp/gaffer/internal/gate
            - github.com/gaffer-mcp/gaffer/internal/importer
            - github.com/gaffer-mcp/gaffer/internal/queue
            - github.com/gaffer-mcp/gaffer/internal/job
            - github.com/gaffer-mcp/gaffer/internal/outbox
            - github.com/gaffer-mcp/gaffer/internal/report
            - github.com/gaffer-mcp/gaffer/internal/records
            - github.com/gaffer-mcp/gaffer/internal/ship
            - github.com/gaffer-mcp/gaffer/internal/studio
            - github.com/gaffer-mcp/gaffer/mcpserver
            - github.com/gaffer-mcp/gaffer/tools
            - github.com/gaffer-mcp/gaffer/internal/demo
            - github.com/gaffer-mcp/gaffer/internal/github
            - github.com/gaffer-mcp/gaffer/internal/hook
            - github.com/gaffer-mcp/gaffer/internal/linear
            - github.com/gaffer-mcp/gaffer/internal/runner
            - github.com/gaffer-mcp/gaffer/internal/dashboard
            - github.com/gaffer-mcp/gaffer/internal/setup
            - github.com/gaffer-mcp/gaffer/internal/connect
            - github.com/gaffer-mcp/gaffer/internal/slack
            - github.com/gaffer-mcp/gaffer/internal/web
          deny:
            - pkg: github.com/gaffer-mcp/gaffer/
              desc: a door imports neither the wiring nor a test aid
        wiring:
          list-mode: lax
          files:
            - "!$test"
            - "${config-path}/cmd/**"
          allow: *product
          deny:
            - pkg: github.com/gaffer-mcp/gaffer/
              desc: the program never imports a test aid
