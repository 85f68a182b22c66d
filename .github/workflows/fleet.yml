# One report on many repositories, for an organisation's own workflow to call. docs/rollout.md shows how.
name: Fleet report

on:
  workflow_call:
    inputs:
      repositories:
        description: The repositories, as OWNER/NAME, parted by white space.
        type: string
        required: true
      version:
        description: The release or commit of permgate to run.
        type: string
        required: true
      policy:
        description: A policy file in the calling repository.
        type: string
        default: ""
      shards:
        description: How many jobs share the work.
        type: number
        default: 4
    secrets:
      token:
        description: A token that can read the repositories.
        required: true

permissions:
  contents: read

env:
  VERSION: ${{ inputs.version }}
  SHARDS: ${{ inputs.shards }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - id: plan
        run: echo "shards=[$(seq -s, 0 $((SHARDS - 1)))]" >>"$GITHUB_OUTPUT"

  shard:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: GOTOOLCHAIN=auto GOBIN=$RUNNER_TEMP go install "github.com/permgate/permgate/cmd/permgate@$VERSION"
      - name: Clone and check this shard's repositories
        env:
          GH_TOKEN: ${{ secrets.token }}
          POLICY: ${{ inputs.policy }}
          REPOSITORIES: ${{ inputs.repositories }}
          SHARD: ${{ matrix.shard }}
        run: |
          policy=${POLICY:+$PWD/$POLICY}
          mkdir "$RUNNER_TEMP/checkouts" && cd "$RUNNER_TEMP/checkouts"
          mapfile -t names < <(xargs -n1 <<<"$REPOSITORIES" | awk -v shards="$SHARDS" -v shard="$SHARD" 'NF && NR % shards == shard')
          if ((${#names[@]} == 0)); then
            echo '{"version": 1, "repositories": []}' >"../shard-$SHARD.json"
            exit
          fi
          for name in "${names[@]}"; do
            # One that cannot be cloned becomes a row of the report.
            gh repo clone "$name" "$name" -- --quiet --depth 1 || true
          done
          "$RUNNER_TEMP/permgate" fleet --format json --policy "$policy" -- "${names[@]}" >"../shard-$SHARD.json"
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: permgate-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-*.json
          retention-days: 1

  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          pattern: permgate-shard-*
          merge-multiple: true
      - run: GOTOOLCHAIN=auto GOBIN=$RUNNER_TEMP go install "github.com/permgate/permgate/cmd/permgate@$VERSION"
      - run: |
          for format in json csv html; do
            "$RUNNER_TEMP/permgate" fleet --format "$format" shard-*.json >"fleet.$format"
          done
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: permgate-fleet
          path: fleet.*
