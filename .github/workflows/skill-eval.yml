name: Skill evaluation

on:
  workflow_call:
    inputs:
      skill_path:
        description: A skill's folder, or a folder of skills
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
      run_compare:
        description: On a pull request, do not pass a changed skill whose cases got worse, with Claude Code
        type: boolean
        default: false
      model:
        description: The model of the evals; empty for Claude Code's own choice
        type: string
        default: ""
      max_cost:
        description: The most that each kind of eval may spend, in estimated dollars; empty for no limit
        type: string
        default: ""
      timeout:
        description: The seconds that one call to the agent may take; empty for the command's default
        type: string
        default: ""
      timeout_minutes:
        description: The minutes that the whole job may take
        type: number
        default: 360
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
        description: For run_functional, run_trigger and run_compare
        required: false
    outputs:
      passed:
        description: true if the audit and every requested eval passed, else false. A skipped eval does not count
        value: ${{ jobs.evaluate.outputs.passed }}
      evals_skipped:
        description: true if the requested evals did not run, since a fork or Dependabot gets no key
        value: ${{ jobs.evaluate.outputs.evals_skipped }}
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
    timeout-minutes: ${{ inputs.timeout_minutes }}
    permissions:
      contents: read
    outputs:
      passed: ${{ steps.verdict.outputs.passed }}
      evals_skipped: ${{ steps.evals.outputs.skipped }}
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

      # Any other run that lacks the key is set up wrongly, and goes on to fail.
      - name: Choose the evals
        id: evals
        env:
          FUNCTIONAL: ${{ inputs.run_functional }}
          TRIGGER: ${{ inputs.run_trigger }}
          COMPARE: ${{ inputs.run_compare }}
          HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          outsider=false skipped=false
          if [ "$GITHUB_EVENT_NAME" = pull_request ] && [ "$HEAD_REPOSITORY" != "$GITHUB_REPOSITORY" ]; then outsider=true; fi
          if [ "$GITHUB_ACTOR" = 'dependabot[bot]' ]; then outsider=true; fi
          if [ "$outsider" = true ] && [ -z "$ANTHROPIC_API_KEY" ] && [[ "$FUNCTIONAL$TRIGGER$COMPARE" = *true* ]]; then
            FUNCTIONAL=false TRIGGER=false COMPARE=false skipped=true
            said="The evals were skipped, since GitHub gives no key to a fork or to Dependabot. Only the audit ran."
            echo "::warning::$said"
            printf '> **%s**\n\n' "$said" >> "$GITHUB_STEP_SUMMARY"
          fi
          # Empty for off, since a condition takes the text "false" for true.
          printf '%s\n' "functional=${FUNCTIONAL#false}" "trigger=${TRIGGER#false}" "compare=${COMPARE#false}" \
            "skipped=$skipped" >> "$GITHUB_OUTPUT"

      - name: Install Claude Code
        if: steps.evals.outputs.functional || steps.evals.outputs.trigger || steps.evals.outputs.compare
        working-directory: ${{ runner.temp }}
        # One exact version, the one that the runner is tested with, in place of a lock file.
        run: npm install --global @anthropic-ai/claude-code@2.1.358 # zizmor: ignore[adhoc-packages]

      - name: Check out the skills
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2 # a pull request's merge commit, and the base that is its first parent
          persist-credentials: false

      - name: Evaluate
        id: gate
        env:
          GATE_SKILL_PATH: ${{ inputs.skill_path }}
          GATE_RUN_FUNCTIONAL: ${{ steps.evals.outputs.functional }}
          GATE_RUN_TRIGGER: ${{ steps.evals.outputs.trigger }}
          GATE_MODEL: ${{ inputs.model }}
          GATE_MAX_COST: ${{ inputs.max_cost }}
          GATE_TIMEOUT: ${{ inputs.timeout }}
          GATE_FAIL_ON_WARNING: ${{ inputs.fail_on_warning }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          "$RUNNER_TEMP/skill-eval-venv/bin/python" -I "$RUNNER_TEMP/skill-eval-source/ci/github_gate.py"

      - name: Compare the changed skills with the base
        id: compare
        if: steps.evals.outputs.compare
        env:
          SKILL_PATH: ${{ inputs.skill_path }}
          MODEL: ${{ inputs.model }}
          MAX_COST: ${{ inputs.max_cost }}
          TIMEOUT: ${{ inputs.timeout }}
          RESULTS: ${{ steps.gate.outputs.results }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        # The store is outside the checkout, since a pull request could bring trials of its own making.
        run: |
          if [ "$GITHUB_EVENT_NAME" != pull_request ]; then
            echo "::notice::run_compare applies only to the pull_request event, so nothing was compared."
            exit 0
          fi
          code=0
          echo >> "$RESULTS/compare.md"
          "$RUNNER_TEMP/skill-eval-venv/bin/python" -I -m skill_eval compare --against='HEAD^1' --fail-if-worse \
            --jobs=4 --store="$RUNNER_TEMP/skill-eval-trials" \
            ${MODEL:+"--model=$MODEL"} ${MAX_COST:+"--max-cost=$MAX_COST"} ${TIMEOUT:+"--timeout=$TIMEOUT"} \
            --format=markdown --output="$RESULTS/compare_results.json" -- "$SKILL_PATH" \
            >> "$RESULTS/compare.md" || code=$?
          if [ ! -e "$RESULTS/compare_results.json" ]; then
            echo "## skill-eval compare could not run: the job's log says why" >> "$RESULTS/compare.md"
          fi
          cat "$RESULTS/compare.md" >> "$GITHUB_STEP_SUMMARY"
          if [ "$code" != 0 ]; then
            echo "::error::skill-eval compare ended with exit code $code. The job summary says why."
            echo "failed=true" >> "$GITHUB_OUTPUT"
          fi

      - name: Give the verdict
        id: verdict
        env:
          PASSED: ${{ steps.gate.outputs.passed }}
          COMPARE_FAILED: ${{ steps.compare.outputs.failed }}
          FAIL_JOB: ${{ inputs.fail_job }}
        run: |
          if [ -n "$COMPARE_FAILED" ]; then PASSED=false; fi
          echo "passed=$PASSED" >> "$GITHUB_OUTPUT"
          [ "$PASSED" = true ] || [ "$FAIL_JOB" != true ]

      - name: Keep the results
        if: ${{ !cancelled() && steps.gate.outputs.results }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ inputs.artifact_name }}
          path: ${{ steps.gate.outputs.results }}
