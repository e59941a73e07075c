# shellcheck shell=bash
# Programs that run or lint the generated pipelines. Needs micromamba, unless actionlint is installed.
apt_install groovy rsync
# Debian's launcher of Groovy looks for a JDK that may not be there.
JAVA_HOME=$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")
export JAVA_HOME

export PATH="$PATH:$PWD/target/actionlint/bin"
command -v actionlint >/dev/null || micromamba create -qy -p "$PWD/target/actionlint" -c conda-forge actionlint

[[ -d tests/pipelines/node/node_modules ]] || npm ci --prefix tests/pipelines/node --no-audit --no-fund --silent
