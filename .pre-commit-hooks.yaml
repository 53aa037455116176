- id: skill-eval
  name: skill-eval audit
  description: Audit each Agent Skill, plugin and set of agent settings that a commit touches
  # -I keeps the modules of the repository that is being checked off the path.
  entry: python -I -X utf8 -m skill_eval._commit_hook
  language: python
  types: []
  types_or: [file, symlink]
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: skill-eval-verify
  name: skill-eval verify
  description: Check that each Agent Skill, plugin and set of agent settings is as skill-eval.lock has it
  entry: skill-eval verify
  language: python
  args: [.]
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
