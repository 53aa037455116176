name: skill-eval
description: Audit Agent Skills, or show what got worse in them, with annotations and a job summary
branding:
  icon: shield
  color: green

inputs:
  skill_path:
    description: A skill, a plugin, or a folder that holds skills, plugins or agent settings
    default: .
  against:
    description: A git revision that has been fetched. With it, only what got worse since then fails.
    default: ""
  config:
    description: A policy file to use in place of the skills' own
    default: ""
  lock:
    description: A lock file. With it, a subject that is not as approved fails too.
    default: ""
  policy_from:
    description: A git revision that has been fetched, whose configs and lock are used in place of the change's own
    default: ""
  omit_suppressed:
    description: Leave accepted findings out of audit.sarif
    default: "false"
  fail_on_warning:
    description: Without `against`, fail on a warning
    default: "false"
  fail_on_new_capability:
    description: With `against`, fail if a skill can do something new
    default: "false"
  fail_on_new_suppression:
    description: With `against`, fail if a finding is newly suppressed or the policy got weaker
    default: "false"
  fail_job:
    description: Fail the step when `passed` is false
    default: "true"
  python_version:
    description: The Python that runs skill-eval. The job's own is left as it is.
    default: "3.12"

outputs:
  passed:
    description: true or false
    value: ${{ steps.gate.outputs.passed }}
  score:
    description: The audit's lowest score, from 0 to 100; empty if a skill was not audited
    value: ${{ steps.gate.outputs.score }}
  grade:
    description: The letter of that score
    value: ${{ steps.gate.outputs.grade }}
  results:
    description: A folder with audit_results.json, audit.sarif, summary.md, report.html and junit.xml
    value: ${{ steps.gate.outputs.results }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: ${{ inputs.python_version }}
        update-environment: false

    # -I keeps the modules of the repository under audit from being imported.
    # Away from GitHub's own runners, that Python finds its library only through LD_LIBRARY_PATH.
    - name: Install skill-eval
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        venv="$RUNNER_TEMP/skill-eval-venv"
        "$PYTHON" -I -m venv "$venv"
        python="$venv/bin/python"
        if [ -d "$venv/Scripts" ]; then python="$venv/Scripts/python.exe"; fi
        "$python" -I -m pip install --quiet --no-compile "$GITHUB_ACTION_PATH"
        printf 'python=%s\nlibraries=%s\n' "$python" "$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"

    - name: Evaluate
      id: gate
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        GATE_SKILL_PATH: ${{ inputs.skill_path }}
        GATE_AGAINST: ${{ inputs.against }}
        GATE_CONFIG: ${{ inputs.config }}
        GATE_LOCK: ${{ inputs.lock }}
        GATE_POLICY_FROM: ${{ inputs.policy_from }}
        GATE_OMIT_SUPPRESSED: ${{ inputs.omit_suppressed }}
        GATE_FAIL_ON_WARNING: ${{ inputs.fail_on_warning }}
        GATE_FAIL_ON_NEW_CAPABILITY: ${{ inputs.fail_on_new_capability }}
        GATE_FAIL_ON_NEW_SUPPRESSION: ${{ inputs.fail_on_new_suppression }}
        GATE_FAIL_JOB: ${{ inputs.fail_job }}
      run: |
        "$PYTHON" -I "$GITHUB_ACTION_PATH/ci/github_gate.py"
