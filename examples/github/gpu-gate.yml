# Fails a pull request that adds draws, triangles, dispatches, memory, a leak or a WebGPU error.
# Those do not depend on the GPU, so GitHub's own runners, which have none, can judge them.
#
# 1. Copy this file to .github/workflows/.
# 2. Set GPULENS_SOURCE below to where pip finds GPU Lens: git+URL, or a wheel's URL.
# 3. Change the build step and PAGE, if `npm run build` does not write your page to dist/.
name: GPU gate

on: pull_request

permissions:
  contents: read

env:
  # Written here, since a pull request from a fork gets no repository variables or secrets.
  GPULENS_SOURCE: ""
  PAGE: dist
  # On a runner with a GPU, add passes,total,slowdown to gate on times too.
  GATE: draws,triangles,dispatches,memory,memory-growth,errors
  # Room for counts that follow the clock, as under a moving camera.
  FAIL_ABOVE: 2%

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      # This is the pull request merged into its target branch, with both parents of that merge.
      - uses: actions/checkout@v5
        with:
          path: change
          fetch-depth: 2
          persist-credentials: false
      # The first parent is the target branch as it is now, so others' commits are on both sides.
      - name: Check out the base
        run: git -C change worktree add --detach ../base HEAD^1
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: Build both sides
        run: |
          for side in base change; do
            (cd "$side" && npm ci && npm run build)
          done

      - name: Install GPU Lens
        run: pipx install "${GPULENS_SOURCE:?Set it under env, at the top of this workflow}"

      - name: Compare
        run: |
          status=0
          gpulens compare "base/$PAGE" "change/$PAGE" --gate "$GATE" --fail-above "$FAIL_ABOVE" \
            --markdown -o report.html >> "$GITHUB_STEP_SUMMARY" || status=$?
          if [ "$status" = 4 ]; then
            echo "::warning::The GPU gate could not decide. The summary says why."
          else
            exit "$status"
          fi

      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gpu-report
          path: report.html
