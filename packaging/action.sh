#!/usr/bin/env bash
# The step of action.yml. It keeps to bash 3.2, which macOS has.
set -euo pipefail

work=$(mktemp -d "$RUNNER_TEMP/fairvec.XXXXXX")

# give_up MESSAGE
give_up() {
  echo "::error title=fairvec::$1"
  printf '### fairvec gave no report\n\n%s\n' "$1" >>"$GITHUB_STEP_SUMMARY"
  echo "verdict=error" >>"$GITHUB_OUTPUT"
  exit 2
}

# xargs splits words as a shell does, and expands nothing. The first word is there for when there is no other.
printf 'run %s\n' "$FAIRVEC_ARGS" | xargs printf '%s\0' >"$work/args" ||
  give_up "The input \`args\` cannot be split into words: close each quote on the line that opens it."
args=()
while IFS= read -r -d '' word; do args+=("$word"); done <"$work/args"

fairvec=$FAIRVEC_BINARY
if [ -z "$fairvec" ]; then
  echo "::group::Build fairvec"
  # rustup looks for a rust-toolchain.toml in the working folder and above it. The Action's source may be
  # inside the user's project, so cargo starts outside both.
  (cd "$work" && cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$work") ||
    give_up "cargo could not build fairvec. Install the Rust that docs/install.md names, or set \`binary\`."
  echo "::endgroup::"
  fairvec=$work/bin/fairvec
fi

# The log quotes the verifier, whose text the runner must not take for workflow commands.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
status=0
"$fairvec" run --markdown "$work/summary.md" "${args[@]:1}" 2>&1 || status=$?
printf '\n::%s::\n' "$token"

# Exit code 0 stands for two verdicts, so the word comes from the summary's heading.
verdict=$(sed -nE '1s/^## .* fairvec: ([a-z]+).*/\1/p' "$work/summary.md" 2>/dev/null) || true
case $status:$verdict in
0:conforms | 0:passes | 1:diverges | 3:untested) ;;
*) give_up "It ended with exit code $status and no verdict. The step's log says why." ;;
esac
cat "$work/summary.md" >>"$GITHUB_STEP_SUMMARY"
echo "verdict=$verdict" >>"$GITHUB_OUTPUT"
exit "$status"
