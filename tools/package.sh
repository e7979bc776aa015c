# shellcheck shell=bash
# The packaging part of ./dev, which sources this from the repository root.

package_modules=generator,natives,java,kotlin,spark
# What the jars and `cmake --install` take.
package_targets=(ndops_cli ndops_jni ndops_write_catalog)

# package_jars FOLDER MODULES [MAVEN_ARG]...
#
# Fills a new Maven repository. The CUDA add-on is among the jars if its plug-in has been built.
package_jars() {
  local repository=$1 modules=$2 profiles=release
  if [[ -f build/missing-licenses.txt ]]; then
    echo "The binaries may not be passed on without these licences:" >&2
    cat build/missing-licenses.txt >&2
    return 1
  fi
  if [[ -f build/lib/libndops_cuda.so ]]; then
    profiles+=,cuda modules+=,natives-cuda
  fi
  # Maven never removes a resource that an earlier build copied.
  rm -rf "$repository" jvm/natives*/target
  jvm_maven --projects "$modules" --also-make --activate-profiles "$profiles" -Dmaven.test.skip \
    -DaltDeploymentRepository="package::file://$repository" "${@:3}" deploy
}

# Leaves the archive for C and C++ in the folder $1.
package_archive() {
  cpack --config build/CPackConfig.cmake -B "$1" >/dev/null
  rm -rf "$1/_CPack_Packages"
}

# Fills build/package with every artifact, and lists them.
package_folder() {
  local folder=$PWD/build/package
  build_native "${package_targets[@]}"
  rm -rf "$folder"
  package_jars "$folder/repository" "$package_modules"
  package_archive "$folder"
  find "$folder" \( -name '*.jar' -o -name '*.tar.gz' \) -printf '%9s  build/package/%P\n' | sort -k2
}

# package_all [--no-cuda | ARCH...]
package_all() {
  install_native_packages
  if [[ ${1:-} == --no-cuda ]]; then
    cmake --preset release --log-level=WARNING -DNDOPS_NVCC=
  else
    cuda_build "$@"
  fi
  package_folder
}
