# A starting policy for a repository of your own skills. Save it at the top as .skilleval.yaml.
audit:
  # Skills that exist to be tested are counted, and not audited.
  exclude: [tests/fixtures]

  # Fail below a B.
  min_score: 80

  # Whoever installs your skill gets the versions that you tested.
  require_pinned: true

  capabilities:
    programs:
      deny: [sudo, doas]
    sensitive_paths:
      deny: [~/.ssh, ~/.aws]
    # Once you know which hosts your skills call, list them, and any other will fail.
    # hosts:
    #   allow: [api.github.com, "*.corp.example"]

  # Accept one finding, with a reason and a last day.
  # suppress:
  #   - code: SEC-003
  #     path: scripts/build.py
  #     reason: The command is a constant.
  #     expires: 2030-06-30
