# shellcheck shell=bash
# The report's browser, and the type checker and linter of its scripts.
apt_install chromium
npm ci --prefix tests/pipelines/node --no-audit --no-fund --silent
npm run --prefix tests/pipelines/node --silent check
