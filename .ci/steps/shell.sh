# shellcheck shell=bash
apt_install shellcheck
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
