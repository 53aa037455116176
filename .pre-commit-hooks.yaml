- id: skill-eval
  name: skill-eval audit
  description: Audit each Agent Skill, plugin and set of agent settings that a commit touches
  entry: ci/pre_commit_hook.py
  language: script
  types: []
  types_or: [file, symlink]
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
