# Fails a pull request that adds draws, triangles, dispatches, memory, a leak or a WebGPU error.
# Those do not depend on the GPU, so GitHub's own runners, which have none, can judge them.
#
# 1. Copy this file to .github/workflows/.
# 2. Set the repository variable GPULENS_SOURCE to where pip finds GPU Lens: git+URL, or a wheel's URL.
# 3. Change the build step and PAGE, if `npm run build` does not write your page to dist/.
name: GPU gate

on: pull_request

permissions:
  contents: read

env:
  PAGE: dist
  # On a runner with a GPU, add passes,total to gate on times too.
  GATE: draws,triangles,dispatches,memory,memory-growth,errors
  # Room for counts that follow the clock, as under a moving camera.
  FAIL_ABOVE: 2%

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          path: change
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: Build both sides
        run: |
          for side in base change; do
            (cd "$side" && npm ci && npm run build)
          done

      - name: Install GPU Lens
        env:
          SOURCE: ${{ vars.GPULENS_SOURCE }}
        run: pipx install "${SOURCE:?Set the repository variable GPULENS_SOURCE}"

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
