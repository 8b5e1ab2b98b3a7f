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

    # A package imports its own layer and those below it: base, parts, use cases, doors.
    # Every rule that matches a file applies. A package that has no place here is a door,
    # which no lower layer can import. Tests may import anything.
    # Without the $, a name is a prefix, and internal/git would let in internal/github.
    depguard:
      rules:
        base:
          list-mode: lax
          files:
            - "!$test"
            - "${config-path}/{state,internal/{disk,limit,proc,words}}/**"
          allow:
            - github.com/gaffer-mcp/gaffer/state$
            - github.com/gaffer-mcp/gaffer/internal/disk$
            - github.com/gaffer-mcp/gaffer/internal/limit$
            - github.com/gaffer-mcp/gaffer/internal/proc$
            - github.com/gaffer-mcp/gaffer/internal/words$
          deny:
            - pkg: github.com/gaffer-mcp/gaffer/
              desc: the base imports only the base
        below-the-use-cases:
          files:
            - "!$test"
            - &parts "${config-path}/{linearql,prompts,internal/{accounts,browser,claude,config,detect,egress,git,plugin,sandbox,scan,session,shell,shellpolicy,testreport,workspace}}/**"
          deny:
            - pkg: github.com/gaffer-mcp/gaffer/internal/gate$
            - pkg: github.com/gaffer-mcp/gaffer/internal/importer$
            - pkg: github.com/gaffer-mcp/gaffer/internal/job$
            - pkg: github.com/gaffer-mcp/gaffer/internal/outbox$
            - pkg: github.com/gaffer-mcp/gaffer/internal/queue$
            - pkg: github.com/gaffer-mcp/gaffer/internal/records$
            - pkg: github.com/gaffer-mcp/gaffer/internal/report$
            - pkg: github.com/gaffer-mcp/gaffer/internal/ship$
            - pkg: github.com/gaffer-mcp/gaffer/internal/studio$
        below-the-doors:
          list-mode: lax
          files:
            - "!$test"
            - *parts
            - "${config-path}/internal/{gate,importer,job,outbox,queue,records,report,ship,studio}/**"
          allow:
            - github.com/gaffer-mcp/gaffer/state$
            - github.com/gaffer-mcp/gaffer/internal/disk$
            - github.com/gaffer-mcp/gaffer/internal/limit$
            - github.com/gaffer-mcp/gaffer/internal/proc$
            - github.com/gaffer-mcp/gaffer/internal/words$
            # parts
            - github.com/gaffer-mcp/gaffer/linearql$
            - github.com/gaffer-mcp/gaffer/prompts$
            - github.com/gaffer-mcp/gaffer/internal/accounts$
            - github.com/gaffer-mcp/gaffer/internal/browser$
            - github.com/gaffer-mcp/gaffer/internal/claude$
            - github.com/gaffer-mcp/gaffer/internal/config$
            - github.com/gaffer-mcp/gaffer/internal/detect$
            - github.com/gaffer-mcp/gaffer/internal/egress$
            - github.com/gaffer-mcp/gaffer/internal/git$
            - github.com/gaffer-mcp/gaffer/internal/plugin$
            - github.com/gaffer-mcp/gaffer/internal/sandbox$
            - github.com/gaffer-mcp/gaffer/internal/scan$
            - github.com/gaffer-mcp/gaffer/internal/session$
            - github.com/gaffer-mcp/gaffer/internal/shell$
            - github.com/gaffer-mcp/gaffer/internal/shellpolicy$
            - github.com/gaffer-mcp/gaffer/internal/testreport$
            - github.com/gaffer-mcp/gaffer/internal/workspace$
            # use cases
            - github.com/gaffer-mcp/gaffer/internal/gate$
            - github.com/gaffer-mcp/gaffer/internal/importer$
            - github.com/gaffer-mcp/gaffer/internal/job$
            - github.com/gaffer-mcp/gaffer/internal/outbox$
            - github.com/gaffer-mcp/gaffer/internal/queue$
            - github.com/gaffer-mcp/gaffer/internal/records$
            - github.com/gaffer-mcp/gaffer/internal/report$
            - github.com/gaffer-mcp/gaffer/internal/ship$
            - github.com/gaffer-mcp/gaffer/internal/studio$
          deny:
            - pkg: github.com/gaffer-mcp/gaffer/
              desc: that is a door, or has no layer yet in .golangci.yml
        product:
          files:
            - "!$test"
            - "!${config-path}/internal/{bench,e2e,fake,rig}/**"
          deny:
            - pkg: github.com/gaffer-mcp/gaffer/internal/bench
            - pkg: github.com/gaffer-mcp/gaffer/internal/e2e
            - pkg: github.com/gaffer-mcp/gaffer/internal/fake
            - pkg: github.com/gaffer-mcp/gaffer/internal/rig
