# maintainer-loop's settings. Every key is optional; the commented ones show their defaults.

agent:
  kind: claude # claude | codex | gemini | opencode | command

tracker:
  kind: files # github | files (issues in .loop/issues/)
  write: false # with false, labels and questions for GitHub stay drafts
  # labels: [] # take only issues with one of these labels

  # What the sandbox lets through, besides the checkout and the toolchains:
  # sandbox:
  #   read: [] # read-only paths
  #   env: [] # names of variables
  #   gate: { allowHosts: [], ports: [] } # for tests that need a host, or a local database

  # jobs: 4 # agent processes at once
  # limits: { issues: 25, attempts: 3, agent: 45m, gate: 30m, costUsd: 50 }
  # protect: [] # more globs whose changes wait for you
