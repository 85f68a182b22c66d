name: Release

# A tag must hold the checksums of its own archives. So this workflow builds first,
# commits the checksums, and then tags that commit. Do not push a tag by hand.
on:
  workflow_dispatch:
    inputs:
      version:
        description: The new tag, such as v1.2.3 or v1.2.3-rc.1
        required: true

permissions: {}

concurrency: release

jobs:
  release:
    runs-on: ubuntu-latest
    permissions:
      contents: write
      id-token: write
      attestations: write
    env:
      VERSION: ${{ inputs.version }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@7a3fe6cf4cb3a834922a1244abfce67bcef6a0c5 # v6.2.0
        with:
          go-version: 1.26.x
          cache: false # nothing from another run goes into a release
      - name: Name the version for GoReleaser
        # This tag stays on the runner. git refuses a version that exists.
        # Go would not install a v2 tag, because the module's path does not end in /v2.
        run: |
          if [[ ! $VERSION =~ ^v[01]\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]]; then
            echo "::error::The version must look like v1.2.3 or v1.2.3-rc.1, and start with v0 or v1."
            exit 1
          fi
          git tag "$VERSION"
      - run: go test ./...
      - uses: goreleaser/goreleaser-action@ec59f474b9834571250b370d4735c50f8e2d1e29 # v7.0.0
        with:
          version: v2.17.0
          args: release --clean --skip=publish
        env:
          GORELEASER_CURRENT_TAG: ${{ inputs.version }}
      - name: Commit the checksums, and move the tag to that commit
        run: |
          bash scripts/release-record.sh "$VERSION" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$VERSION" dist/checksums.txt
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git add action-release.txt
          git commit --message "Record the checksums of $VERSION"
          git tag --force "$VERSION"
      - uses: actions/attest-build-provenance@977bb373ede98d70efdf65b84cb5f73e068dcc2a # v3.0.0
        with:
          subject-checksums: dist/checksums.txt
      - name: Publish the tag and the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git push origin "refs/tags/$VERSION"
          prerelease=false
          if [[ $VERSION == *-* ]]; then prerelease=true; fi
          gh release create "$VERSION" --verify-tag --prerelease="$prerelease" --notes-file dist/CHANGELOG.md \
            dist/*.tar.gz dist/*.zip dist/checksums.txt
      - name: Bring the checksums to the branch
        # It comes last, so that a protected branch, or one that has moved on, cannot stop the release.
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git push origin "HEAD:$GITHUB_REF" ||
            echo "::warning::$VERSION is released, but $GITHUB_REF_NAME did not take its commit. Merge the tag through a pull request."
