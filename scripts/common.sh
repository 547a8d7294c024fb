# shellcheck shell=bash
# What the project's scripts share. Set `root` to the project's folder, then source this file.
: "${root:?}"

# shellcheck source=scripts/jdk.sh
source "$root/scripts/jdk.sh"

require_maven() {
  command -v mvn >/dev/null || die "Building verbena needs Maven, and 'mvn' is not on the PATH." \
    "Install it with 'sudo apt install maven', 'sudo dnf install maven' or 'brew install maven'."
}

# Waits until no other script is building. The lock is a link that names its owner's process,
# because macOS has no flock.
lock_build() {
  local lock=$root/target/build.lock owner
  { mkdir -p "$root/target" && [[ -w $root/target ]]; } ||
    die "verbena must be built, but $root is not writable. Build it as its owner first."
  until ln -s $$ "$lock" 2>/dev/null; do
    if owner=$(readlink "$lock") && ! kill -0 "$owner" 2>/dev/null; then
      [[ $(readlink "$lock") != "$owner" ]] || rm -f "$lock"
    else
      sleep 0.2
    fi
  done
}

unlock_build() {
  rm -f "$root/target/build.lock"
}

# Folders count as well as files, so that deleting a source makes the build stale.
is_built() {
  local stamp=$root/$1/target/lib/.built
  [[ -e $stamp &&
    -z $(find "$root/pom.xml" "$root"/{*,*/*}/pom.xml "$root"/{*,*/*}/src/main -newer "$stamp" -print -quit) ]]
}

# Leaves a module's jar, and all that it needs to run, in MODULE/target/lib.
build() {
  local target=$root/$1/target
  is_built "$1" && return
  require_maven
  lock_build
  if ! is_built "$1"; then
    echo "Building verbena's $1 module..." >&2
    rm -rf "${target:?}/lib"
    mkdir -p "$target"
    touch "$target/build.started"
    if ! (cd "$root" && mvn -B -q -pl "$1" -am -Dmaven.test.skip package) \
      </dev/null >"$target/build.log" 2>&1; then
      unlock_build
      cat "$target/build.log" >&2
      die "The build failed, for the reason above. A first build needs to reach Maven Central."
    fi
    mv "$target/build.started" "$target/lib/.built"
  fi
  unlock_build
}

# launch MODULE CLASS ARGUMENTS...: builds if need be, then becomes the program.
launch() {
  local module=$1
  shift
  require_jdk
  build "$module"
  run_java "$root/$module/target/lib" "$@"
}
