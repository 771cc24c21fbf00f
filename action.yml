name: fairvec
description: Checks a provably fair verifier with fairvec, and writes the report to the job summary
branding:
  icon: check-circle
  color: green

inputs:
  args:
    description: >-
      The arguments of `fairvec run`, split at spaces and line ends. Quotes group words, and nothing is
      expanded. With none, it checks all that fairvec.toml lists.
    default: ""
  working-directory:
    description: The folder to run in
    default: .
  binary:
    description: >-
      A fairvec to use: a path from the working directory, or a name on PATH. With none, cargo builds one
      from this action's own source.
    default: ""

outputs:
  verdict:
    description: "`conforms`, `passes`, `diverges` or `untested`; `error` if the run gave no report"
    value: ${{ steps.run.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so that none becomes part of a script.
      env:
        FAIRVEC_ARGS: ${{ inputs.args }}
        FAIRVEC_BINARY: ${{ inputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
