name: Skill evaluation

on:
  workflow_call:
    inputs:
      skill_path:
        description: A skill's folder or, for the audit alone, a folder of skills
        required: true
        type: string
      python_version:
        description: The Python that runs skill-eval
        type: string
        default: "3.12"
      run_functional:
        description: Also run evals/evals.json with Claude Code
        type: boolean
        default: false
      run_trigger:
        description: Also run evals/eval_queries.json with Claude Code
        type: boolean
        default: false
      fail_on_warning:
        description: Do not pass a skill that has a warning
        type: boolean
        default: false
      fail_job:
        description: Fail the job when `passed` is false
        type: boolean
        default: false
      artifact_name:
        description: The name of the artifact, which has to differ between calls in one run
        type: string
        default: skill-eval-results
    secrets:
      ANTHROPIC_API_KEY:
        description: For run_functional and run_trigger
        required: false
    outputs:
      passed:
        description: true if the audit and every requested eval passed, else false
        value: ${{ jobs.evaluate.outputs.passed }}
      score:
        description: The audit's lowest score, from 0 to 100; empty if a skill was not audited
        value: ${{ jobs.evaluate.outputs.score }}
      grade:
        description: The letter of that score
        value: ${{ jobs.evaluate.outputs.grade }}

permissions: {}

jobs:
  evaluate:
    name: evaluate
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      passed: ${{ steps.gate.outputs.passed }}
      score: ${{ steps.gate.outputs.score }}
      grade: ${{ steps.gate.outputs.grade }}
    steps:
      # Given no repository, the checkout below would take the caller's.
      - name: Require this workflow's own revision
        if: ${{ !job.workflow_repository || !job.workflow_sha }}
        run: |
          echo "::error::This server does not tell a workflow where it is from. Use the skill-eval action."
          exit 1

      - name: Check out skill-eval
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: skill-eval-source
          persist-credentials: false

      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ inputs.python_version }}

      - name: Install skill-eval
        working-directory: ${{ runner.temp }}
        run: |
          mv "$GITHUB_WORKSPACE/skill-eval-source" .
          python -m venv skill-eval-venv
          skill-eval-venv/bin/python -m pip install --quiet --no-compile ./skill-eval-source

      - name: Install Claude Code
        if: inputs.run_functional || inputs.run_trigger
        working-directory: ${{ runner.temp }}
        # One exact version, the one that the runner is tested with, in place of a lock file.
        run: npm install --global @anthropic-ai/claude-code@2.1.358 # zizmor: ignore[adhoc-packages]

      - name: Check out the skills
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Evaluate
        id: gate
        env:
          GATE_SKILL_PATH: ${{ inputs.skill_path }}
          GATE_RUN_FUNCTIONAL: ${{ inputs.run_functional }}
          GATE_RUN_TRIGGER: ${{ inputs.run_trigger }}
          GATE_FAIL_ON_WARNING: ${{ inputs.fail_on_warning }}
          GATE_FAIL_JOB: ${{ inputs.fail_job }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          "$RUNNER_TEMP/skill-eval-venv/bin/python" -I "$RUNNER_TEMP/skill-eval-source/ci/github_gate.py"

      - name: Keep the results
        if: ${{ !cancelled() && steps.gate.outputs.results }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ inputs.artifact_name }}
          path: ${{ steps.gate.outputs.results }}
