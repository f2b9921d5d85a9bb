# shellcheck shell=bash
# Runs the steps of .ci/run, and keeps each one's time and verdict. They are kept in a file because
# some steps run in the background.

mkdir -p build
verdicts=build/ci-times
: > "$verdicts"

# usage: step COMMAND...      It succeeds even if the command fails, so that the later steps run.
step() {
    local start=$SECONDS verdict=ok
    echo "=== $*"
    "$@" || verdict=FAILED
    printf '%-6s %5d s  %s\n' "$verdict" $((SECONDS - start)) "$*" >> "$verdicts"
}

# Lists the steps, and then those that failed. It fails if any did.
report_steps() {
    printf '\n%s\n%12d s  in all\n\n' "$(< "$verdicts")" "$SECONDS"
    if grep ^FAILED "$verdicts"; then
        return 1
    fi
    echo "Every step passed."
}
