# shellcheck shell=bash
# Finds a JDK that is new enough. The release archive has this file too.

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

# run_java DIRECTORY ARGUMENTS...: becomes a JVM that has the directory's jars on its class path.
run_java() {
  local jars=$1 options
  shift
  # The data path makes no garbage, so the collector with no threads of its own suits it best.
  read -ra options <<<"${VERBENA_JAVA_OPTS:--XX:+UseSerialGC}"
  exec "$JAVA_HOME/bin/java" --enable-native-access=ALL-UNNAMED "${options[@]}" -cp "$jars/*" "$@"
}
