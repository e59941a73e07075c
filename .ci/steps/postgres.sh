# shellcheck shell=bash
# Starts a scratch PostgreSQL on loopback, and names it in RIGPLAN_TEST_POSTGRES for the tests that need one.
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || apt_install postgresql
postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
postgres_dir=$(mktemp -d)

# PostgreSQL refuses to run as root.
as_postgres() {
  if ((EUID == 0)); then
    (cd "$postgres_dir" && runuser -u postgres -- "$@")
  else
    "$@"
  fi
}

stop_postgres() {
  as_postgres "$postgres_bin/pg_ctl" --pgdata "$postgres_dir/data" --mode immediate --silent stop || true
  rm -rf "$postgres_dir"
}

# Takes the first port that the server can bind.
start_postgres() {
  local password port
  password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')
  echo "$password" >"$postgres_dir/password"
  ((EUID != 0)) || chown -R postgres "$postgres_dir"
  as_postgres "$postgres_bin/initdb" --pgdata "$postgres_dir/data" --username rigplan --pwfile "$postgres_dir/password" \
    --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync >/dev/null
  for port in {25432..25441}; do
    if as_postgres "$postgres_bin/pg_ctl" --pgdata "$postgres_dir/data" --log "$postgres_dir/log" --silent \
      --options "-c listen_addresses=127.0.0.1 -c port=$port -c unix_socket_directories= -c fsync=off" start; then
      export RIGPLAN_TEST_POSTGRES="postgres://rigplan:$password@127.0.0.1:$port/postgres"
      return
    fi
  done
  cat "$postgres_dir/log" >&2
  return 1
}

cleanups+=(stop_postgres)
start_postgres
