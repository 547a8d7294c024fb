# shellcheck shell=bash
# What the project's scripts share. Set `root` to the project's folder, then source this file.
: "${root:?}"

readonly LEAST_JAVA=25

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Reads the release file, which is far quicker than starting each candidate.
is_jdk() {
  local key value
  [[ -x $1/bin/javac && -r $1/release ]] || return 1
  while IFS='=' read -r key value; do
    if [[ $key == JAVA_VERSION && $value =~ ^\"([0-9]+) ]]; then
      ((BASH_REMATCH[1] >= LEAST_JAVA))
      return
    fi
  done <"$1/release"
  return 1
}

# Exports JAVA_HOME, or returns 1 if no JDK is new enough.
find_jdk() {
  local candidate on_path='' home=${HOME:-/nonexistent}
  if candidate=$(command -v javac) && candidate=$(readlink -f "$candidate"); then
    on_path=${candidate%/bin/javac}
  fi
  for candidate in "${JAVA_HOME:-}" "$on_path" \
    /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    {,"$home"}/Library/Java/JavaVirtualMachines/*/Contents/Home \
    {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    "${SDKMAN_DIR:-$home/.sdkman}"/candidates/java/* "$home"/.jdks/*; do
    if [[ -n $candidate ]] && is_jdk "$candidate"; then
      export JAVA_HOME=$candidate
      return 0
    fi
  done
  return 1
}

require_jdk() {
  find_jdk || die "verbena needs a JDK $LEAST_JAVA or later, and found none. Install one:" \
    "  Debian 13, Ubuntu   sudo apt install openjdk-25-jdk-headless" \
    "  Fedora              sudo dnf install java-25-openjdk-devel" \
    "  macOS               brew install --cask temurin@25" \
    "  anywhere            https://adoptium.net, or SDKMAN's 'sdk install java 25-tem'" \
    "If you have one in an unusual place, set JAVA_HOME to it."
}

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
    -z $(find "$root/pom.xml" "$root"/*/pom.xml "$root"/*/src/main -newer "$stamp" -print -quit) ]]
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
  local module=$1 options
  shift
  require_jdk
  build "$module"
  # The data path makes no garbage, so the collector with no threads of its own suits it best.
  read -ra options <<<"${VERBENA_JAVA_OPTS:--XX:+UseSerialGC}"
  exec "$JAVA_HOME/bin/java" --enable-native-access=ALL-UNNAMED "${options[@]}" \
    -cp "$root/$module/target/lib/*" "$@"
}
