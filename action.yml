name: permgate
description: Fail a change that gives coding agents unreviewed permissions.
branding:
  icon: shield
  color: red

inputs:
  directory:
    description: The repository root, if it is not the workspace.
    default: ""
  manifest:
    description: The manifest's path from the repository root. By default .permgate.yml.
    default: ""
  policy:
    description: An organisation's policy file, which the manifest cannot weaken.
    default: ""
  log:
    description: Tool-use logs, one a line, in place of the manifest's sample.
    default: ""
  base:
    description: The revision to compare with, or "none". By default the event's base.
    default: ""
  rev:
    description: A revision to check in place of the work tree.
    default: ""
  manifest-from-base:
    description: Judge by the base's manifest, so that approvals must be merged first.
    default: "false"
  audit:
    description: Run only the checks that need no manifest, as permgate audit does.
    default: "false"
  fail-on:
    description: The lowest severity that fails the step (error, warning or never).
    default: error
  verbose:
    description: Also annotate notices, and warnings that the base had too.
    default: "false"
  sarif-file:
    description: Where to write SARIF. By default a file in the runner's temporary folder.
    default: ""
  cache:
    description: Has no effect. The program is never taken from the Actions cache, which another job can write.
    default: "true"

outputs:
  passed:
    description: '"true" or "false".'
    value: ${{ steps.check.outputs.passed || 'false' }}
  errors:
    description: The number of errors.
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.check.outputs.warnings }}
  notices:
    description: The number of notices.
    value: ${{ steps.check.outputs.notices }}
  sarif-file:
    description: The SARIF file's path.
    value: ${{ steps.check.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: download
      name: Download the release of this source
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
      run: bash "$ACTION_PATH/scripts/action-download.sh"

    - id: plan
      name: Look for Go
      if: steps.download.outputs.program == ''
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
      run: bash "$ACTION_PATH/scripts/action-build.sh" plan

    - name: Set up Go
      if: steps.download.outputs.program == '' && steps.plan.outputs.has-go != 'true'
      uses: actions/setup-go@7a3fe6cf4cb3a834922a1244abfce67bcef6a0c5 # v6.2.0
      with:
        go-version: ${{ steps.plan.outputs.go-version }}
        cache: false

    - id: build
      name: Build the program
      if: steps.download.outputs.program == ''
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
      run: bash "$ACTION_PATH/scripts/action-build.sh" build

    - id: check
      name: Check the agent files
      shell: bash
      env:
        PROGRAM: ${{ steps.download.outputs.program || steps.build.outputs.program }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_MANIFEST: ${{ inputs.manifest }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_LOG: ${{ inputs.log }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_REV: ${{ inputs.rev }}
        INPUT_MANIFEST_FROM_BASE: ${{ inputs.manifest-from-base }}
        INPUT_AUDIT: ${{ inputs.audit }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_VERBOSE: ${{ inputs.verbose }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: '"$PROGRAM" action'
