# shellcheck shell=bash disable=SC2154  # tools/install.sh sets $python.
# ./dev check-models, which sources this from the repository root. See docs/model-checks.md.

checks_source=tools/model_checks
checks_cache=build/model_checks
checks_all=(
  minilm resnet18 detr
  keras-mobilenet-v2 twin-mobilenet-v2 keras-resnet50 twin-resnet50 keras-lstm keras-transformer
  samediff nd4j
)

# checks_with_python FOLDER SCRIPT PACKAGE...
checks_with_python() {
  install_python numpy "${@:3}"
  "$python" "$checks_source/$2" "$1"
}

checks_with_nd4j() {
  local work=$PWD/$checks_cache/nd4j-writer
  mvn --batch-mode --no-transfer-progress --quiet --file "$checks_source/nd4j/pom.xml" \
    dependency:build-classpath -Dmdep.outputFile="$work/classpath"
  javac -proc:none -cp "$(<"$work/classpath")" -d "$work" "$checks_source"/nd4j/*.java
  java -cp "$work:$(<"$work/classpath")" WriteGraphs "$1"
}

# Makes the files of the check $1, unless an earlier call finished them.
checks_make() {
  local folder=$checks_cache/$1 onnx=(onnx_models.py onnxruntime pillow)
  local exporter=("${onnx[@]}" onnxscript torch torchvision)
  [[ ! -f $folder/made ]] || return 0
  echo "Making $folder" >&2
  rm -rf "$folder"
  case $1 in
    minilm) checks_with_python "$folder" "${onnx[@]}" huggingface_hub tokenizers ;;
    resnet18 | detr) checks_with_python "$folder" "${exporter[@]}" timm transformers ;;
    twin-*) checks_with_python "$folder" "${exporter[@]}" ;;
    keras-*) checks_with_python "$folder" keras_models.py pillow tensorflow-cpu ;;
    samediff) checks_with_python "$folder" samediff_models.py ;;
    nd4j) checks_with_nd4j "$folder" ;;
  esac
  touch "$folder/made"
}

# Takes the names of checks, or none for all.
checks_run() {
  local name
  (($# > 0)) || set -- "${checks_all[@]}"
  for name; do
    if [[ " ${checks_all[*]} " != *" $name "* ]]; then
      echo "No check is called '$name'. They are: ${checks_all[*]}" >&2
      return 2
    fi
  done
  for name; do
    checks_make "$name"
  done
  local classes=$checks_cache/runner
  local jars=jvm/java/target/ndops.jar:jvm/natives/target/ndops-natives.jar
  jvm_package java,natives
  javac -Xlint:all -Werror -cp "$jars" -d "$classes" "$checks_source"/runner/*.java
  java -cp "$classes:$jars" CheckModels "${@/#/$checks_cache/}"
}

# ./dev check-jobs. Any arguments go to jobs.py.
checks_jobs() {
  local target=jvm/examples/target classes=build/job_checks/classes path
  install_python numpy onnxruntime onnxscript opencv-python-headless pillow scikit-image \
    timm torch torchvision transformers
  command -v npm >/dev/null || install_debian npm
  jvm_package examples
  path=$target/classes:$(<"$target/classpath")
  javac -Xlint:all -Werror -cp "$path" -d "$classes" "$checks_source/TimeDetection.java"
  "$python" "$checks_source/jobs.py" --class-path "$classes:$path" "$@"
}
