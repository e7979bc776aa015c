# shellcheck shell=bash disable=SC2154  # tools/package.sh sets package_*.
# ./dev check-packages: uses the packages as a user would, in a folder outside the checkout.
# docs/packages.md says what each check proves. They rely on `set -e`.

packages_quick=(contents java bare_root installed processors)
packages_slow=(folder documentation kotlin fetched selective)
packages_glibc=2.34
packages_size_limit=15000000

source tools/package_checks/binaries.sh
source tools/package_checks/jvm.sh
source tools/package_checks/cmake.sh

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect_text PATTERN TEXT
expect_text() {
  grep --quiet --extended-regexp -- "$1" <<<"$2" || fail "expected /$1/ in: $2"
}

# Runs a command, and shows its output only if it fails.
quietly() {
  "$@" >"$work/log" 2>&1 || fail "$* said: $(tail -n 40 "$work/log")"
}

# Runs a step unless it has run before.
once() {
  [[ -e $work/$1.done ]] || "$1"
  touch "$work/$1.done"
}

# Runs a program of the demo's job, in $work. All must find the 24 coins and draw the same picture.
expect_demo() {
  local report
  rm -f "$work/out.png"
  report=$(cd "$work" && "$@" coins.png out.png)
  expect_text '^Found 24 objects' "$report"
  [[ -f $work/first.png ]] || cp "$work/out.png" "$work/first.png"
  cmp "$work/out.png" "$work/first.png" || fail "$* drew another picture"
}

# jar_of ARTIFACT [CLASSIFIER]
jar_of() {
  echo "$work/repository/org/ndops/$1/$version/$1-$version${2:+-$2}.jar"
}

make_jars() {
  if [[ $packages_wanted =~ documentation|kotlin ]]; then
    quietly package_jars "$work/repository" "$package_modules"
  else
    quietly package_jars "$work/repository" generator,natives,java -Dmaven.javadoc.skip
  fi
}

check_folder() {
  local listing name
  listing=$(package_folder)
  for name in ndops ndops-{natives,kotlin,spark,generator}; do
    expect_text "/$name-$version\.jar$" "$listing"
  done
  expect_text "/ndops-$version-linux-.*\.tar\.gz$" "$listing"
}

# packages_check [--quick | NAME...]
packages_check() {
  local name start
  case ${1:-} in
    --quick) set -- "${packages_quick[@]}" ;;
    '') set -- "${packages_quick[@]}" "${packages_slow[@]}" ;;
  esac
  for name; do
    declare -F "check_$name" >/dev/null ||
      fail "no check is called $name; there are ${packages_quick[*]} ${packages_slow[*]}"
  done
  packages_wanted=$*
  install_debian git unzip qemu-user
  build_native "${package_targets[@]}"
  version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' build/CMakeCache.txt)
  work=$(realpath "$(mktemp --directory)")
  trap 'rm -rf "$work"' EXIT
  cp examples/coins.png "$work"
  for name; do
    start=$SECONDS
    "check_$name"
    echo "$name: passed in $((SECONDS - start)) s"
  done
}
