# shellcheck shell=bash disable=SC2034  # ./dev uses these variables.
# Installs what ./dev needs. The package names are those of Debian 12.

clang_format=clang-format-19
clang_tidy=clang-tidy-22  # Earlier ones search the system headers too, and take five times as long.
clang_compiler=clang-22
python=.venv/bin/python

install_debian() {
  local package missing=() root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so install the equivalents of these yourself: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || root=(sudo)
  "${root[@]}" apt-get update -qq &&
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

install_native_packages() {
  local packages=(
    g++ cmake ninja-build ccache
    libfmt-dev libhwy-dev libcli11-dev libflatbuffers-dev flatbuffers-compiler
    libjpeg62-turbo-dev libpng-dev zlib1g-dev libopenblas-serial-dev libprotozero-dev
    liblapack3  # For the licence of the LAPACK that is inside OpenBLAS.
    libgtest-dev libgmock-dev libbenchmark-dev
  )
  command -v javac >/dev/null || packages+=(openjdk-17-jdk-headless)
  command -v mvn >/dev/null || packages+=(maven)
  install_debian "${packages[@]}"
}

install_lint_packages() {
  install_debian "$clang_format" "$clang_tidy" "$clang_compiler" shellcheck
}

# Python serves only the checks, never the product. The linters are pinned, so that a new release
# of one cannot fail unchanged code.
install_python() {
  if [[ ! -x $python ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || install_debian python3-venv
    python3 -m venv .venv
  fi
  "$python" -m pip install --quiet --disable-pip-version-check \
    --constraint tools/python-constraints.txt "$@"
}
