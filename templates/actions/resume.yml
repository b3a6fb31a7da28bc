# By id, because any job could upload another artifact under the same name.
- name: Download the plan
  uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
  with:
    artifact-ids: ${{ needs.plan.outputs.state }}
    merge-multiple: true
    path: ${{ runner.temp }}/state
- name: Take it up, and run loop/setup.sh with no secret in reach
  run: maintainer-loop actions resume "$RUNNER_TEMP/state"
