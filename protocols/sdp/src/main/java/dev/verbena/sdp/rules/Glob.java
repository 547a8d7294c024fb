package dev.verbena.sdp.rules;

/** Matches a name against the shell's {@code *}, {@code ?} and {@code [...]}, as fnmatch does. */
final class Glob {
  private Glob() {}

  static boolean matches(String glob, String name) {
    int at = 0;
    int afterStar = -1;
    int starEnd = 0;
    for (int i = 0; i < name.length(); ) {
      if (at < glob.length() && glob.charAt(at) == '*') {
        afterStar = ++at;
        starEnd = i;
      } else if (at < glob.length() && takes(glob, at, name.charAt(i))) {
        at = end(glob, at);
        i++;
      } else if (afterStar >= 0) {
        at = afterStar;
        i = ++starEnd;
      } else {
        return false;
      }
    }
    while (at < glob.length() && glob.charAt(at) == '*') {
      at++;
    }
    return at == glob.length();
  }

  /** Returns where the part that starts here ends. A bracket that nothing closes is a character. */
  private static int end(String glob, int at) {
    int close = glob.charAt(at) == '[' ? glob.indexOf(']', at + 2) : -1;
    return Math.max(at, close) + 1;
  }

  private static boolean takes(String glob, int at, char c) {
    int close = end(glob, at) - 1;
    if (close == at) {
      return glob.charAt(at) == '?' || glob.charAt(at) == c;
    }
    boolean negated = glob.charAt(at + 1) == '!';
    for (int i = at + (negated ? 2 : 1); i < close; i++) {
      char low = glob.charAt(i);
      if (i + 2 < close && glob.charAt(i + 1) == '-') {
        i += 2;
      }
      if (c >= low && c <= glob.charAt(i)) {
        return !negated;
      }
    }
    return negated;
  }
}
