# Runs maintainer-loop every night: one job plans, one job for each task builds, and one job lands and closes out.
# Nothing is pushed. Download the artifact loop-result, and run: maintainer-loop import loop-result.zip
name: maintainer-loop

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      publish:
        description: Push the branch and open a pull request, once a reviewer approves
        type: boolean
        default: false
      fresh:
        description: Ignore the last run's state, and with it any fix that was never pushed
        type: boolean
        default: false

permissions: {}

# Each run goes on from the one before it.
concurrency:
  group: maintainer-loop
  cancel-in-progress: false

jobs:
  plan:
    # The next run finds its state by the names Plan and Land.
    name: Plan
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    environment: maintainer-loop
    permissions:
      actions: read # the last run's state
      contents: read # the checkout
      issues: write # labels and questions; this job runs none of the project's scripts
      pull-requests: read # what is being fixed already, and what was merged
    outputs:
      tasks: ${{ steps.plan.outputs.tasks }}
      state: ${{ steps.keep.outputs.artifact-id }}
    steps:
      - <start>
      - name: Find the last run's state
        id: previous
        run: maintainer-loop actions previous
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Download it
        id: download
        if: steps.previous.outputs.artifact && !inputs.fresh
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          artifact-ids: ${{ steps.previous.outputs.artifact }}
          run-id: ${{ steps.previous.outputs.run }}
          github-token: ${{ github.token }}
          merge-multiple: true
          path: ${{ runner.temp }}/state
      - name: Triage and plan
        id: plan
        timeout-minutes: 340
        run: exec maintainer-loop actions plan "$PREVIOUS" --out "$RUNNER_TEMP/out"
        env:
          PREVIOUS: ${{ steps.download.outputs.download-path }}
          GH_TOKEN: ${{ github.token }}
          <keys>
      - name: Keep the plan
        id: keep
        if: always()
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: loop-plan
          path: ${{ runner.temp }}/out
          if-no-files-found: ignore
          overwrite: true

  build:
    name: Build ${{ matrix.task }}
    needs: plan
    if: needs.plan.outputs.tasks != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    environment: maintainer-loop
    permissions:
      contents: read # the checkout
      issues: read # whether the issue is still wanted
    strategy:
      fail-fast: false
      max-parallel: <jobs>
      matrix:
        task: ${{ fromJSON(needs.plan.outputs.tasks) }}
    env:
      TASK: ${{ matrix.task }}
    steps:
      - name: Note that nothing is spent yet
        run: |
          mkdir "$RUNNER_TEMP/out"
          printf '{"task":"%s"}\n' "$TASK" >"$RUNNER_TEMP/out/$TASK.json"
      - <start>
      - <resume>
      - name: Build, prove and review
        timeout-minutes: 320
        run: exec maintainer-loop bundle "$TASK" --out "$RUNNER_TEMP/out"
        env:
          GH_TOKEN: ${{ github.token }}
          <keys>
      - name: Keep the bundle
        if: always()
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: loop-task-${{ matrix.task }}
          path: ${{ runner.temp }}/out
          retention-days: 7
          overwrite: true

  land:
    name: Land
    needs: [plan, build]
    if: ${{ !cancelled() && needs.plan.outputs.state }}
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    environment: maintainer-loop
    permissions:
      contents: read # the checkout
      issues: read # whether the issue is still wanted
    outputs:
      result: ${{ steps.keep.outputs.artifact-id }}
    steps:
      - <start>
      - <resume>
      # Even after a failed set-up, the matrix is accounted for.
      - name: Download the bundles
        if: ${{ !cancelled() }}
        continue-on-error: true
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: loop-task-*
          merge-multiple: true
          path: ${{ runner.temp }}/bundles
      - name: Check again, land and close out
        if: ${{ !cancelled() }}
        timeout-minutes: 320
        run: |
          mkdir -p "$RUNNER_TEMP/bundles"
          exec maintainer-loop land "$RUNNER_TEMP/bundles" --out "$RUNNER_TEMP/out"
        env:
          GH_TOKEN: ${{ github.token }}
          <keys>
      - name: Keep the result
        id: keep
        if: always()
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: loop-result
          path: ${{ runner.temp }}/out
          if-no-files-found: error
          overwrite: true
      - name: Write the summary
        if: always() && steps.keep.outcome == 'success'
        run: |
          head -c 900000 "$RUNNER_TEMP/out/REPORT.md" >>"$GITHUB_STEP_SUMMARY"
          printf '\nTo review it, download loop-result and run:\n\n    maintainer-loop import loop-result.zip\n' >>"$GITHUB_STEP_SUMMARY"

  publish:
    name: Publish
    needs: land
    if: ${{ !cancelled() && inputs.publish && needs.land.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    environment: maintainer-loop-publish
    permissions:
      actions: read # the environment's rules
      contents: write # the loop's branch; this job runs no agent and none of the project's scripts
      pull-requests: write # its pull request
    steps:
      - <start --no-agents>
      - name: Refuse unless a reviewer had to approve this
        run: maintainer-loop actions reviewers maintainer-loop-publish
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Download the result
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          artifact-ids: ${{ needs.land.outputs.result }}
          merge-multiple: true
          path: ${{ runner.temp }}/state
      - name: Push, and open a pull request
        run: |
          maintainer-loop import "$RUNNER_TEMP/state"
          git config credential.helper "!f() { echo username=x-access-token; echo \"password=\$GH_TOKEN\"; }; f"
          maintainer-loop publish --yes
        env:
          GH_TOKEN: ${{ github.token }}
