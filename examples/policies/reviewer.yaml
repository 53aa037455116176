# A starting policy for other people's skills. Pass it with --config, so that their own configs do not count.
audit:
  # Also block on wording, on installers and on unpinned package runners.
  strict: true

  # A comment in the skill excuses nothing.
  inline_suppressions: false

  # What you reviewed is what will run.
  require_pinned: true

  # An allow list also fails what cannot be told, such as a host that is chosen at run time.
  capabilities:
    hosts:
      # An entry with a path allows only that prefix: raw.githubusercontent.com/your-org/
      allow: [api.github.com]
    programs:
      deny: [sudo, doas, ssh, scp, nc, ncat, socat, crontab]
    # An empty list allows none.
    sensitive_paths:
      allow: []
    # Hooks and servers run without anyone asking. Add each one that you have read.
    hooks:
      allow: []
    mcp_servers:
      allow: []
