# shellcheck shell=bash disable=SC2034,SC2154
# Installing dependencies, for ./run and .ci/run, which set $root. A package is written as
# DEBIAN_NAME:CONDA_NAME; an empty name means that there is nothing to install.

program_packages=(
  g++:cxx-compiler cmake:cmake ninja-build:ninja zlib1g-dev:zlib libxtensor-dev:xtensor
  libprotozero-dev:protozero nlohmann-json3-dev:nlohmann_json libcli11-dev:cli11 libfmt-dev:fmt
  libfathom-dev:
)
test_packages=(catch2:catch2 python3-venv:python pkgconf:pkg-config)
bench_packages=(libbenchmark-dev:benchmark)

venv=$root/build/venv
onnx_prefix=$root/build/onnxruntime
katago_prefix=$root/build/katago
old_cuda_prefix=$root/build/old-cuda
emscripten_prefix=$root/build/emscripten
web_libraries=$root/build/web-libraries
openvino_python=$root/build/openvino/bin/python
torch_python=$root/build/pytorch/bin/python

conda_client() { command -v "${MAMBA_EXE:-micromamba}" || command -v mamba || command -v "${CONDA_EXE:-conda}"; }

# Not the base environment, which is often active only because conda is installed.
in_conda() { [[ -d ${CONDA_PREFIX:-}/conda-meta && ${CONDA_DEFAULT_ENV:-} != base ]]; }

prefix_path() { if in_conda; then echo "$CONDA_PREFIX"; else echo "$onnx_prefix"; fi; }

install_with_conda() {
  local name missing=()
  for name in "${@#*:}"; do
    [[ -z $name ]] || compgen -G "$CONDA_PREFIX/conda-meta/$name-[0-9]*.json" >/dev/null ||
      missing+=("$name")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing into $CONDA_PREFIX: ${missing[*]}" >&2
  "$(conda_client)" install --yes --quiet --prefix "$CONDA_PREFIX" --channel conda-forge "${missing[@]}" >&2
}

# A package may be installed for other architectures too, or only for them.
installed_by_apt() {
  local states
  states=$(dpkg-query --show --showformat='[${Architecture} ${db:Status-Status}]' "$1" 2>/dev/null) &&
    [[ $states == *"[all installed]"* || $states == *"[$(dpkg --print-architecture) installed]"* ]]
}

install_with_apt() {
  local name missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for name in "${@%:*}"; do installed_by_apt "$name" || missing+=("$name"); done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing with apt: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

install_missing() {
  if in_conda; then
    install_with_conda "$@"
  elif command -v apt-get >/dev/null; then
    install_with_apt "$@"
  else
    echo "With neither apt nor a conda environment, these must be installed already: ${*#*:}" >&2
  fi
}

# install_apart PREFIX PACKAGES. Fails where there is no conda.
install_apart() {
  conda_client >/dev/null || return
  echo "Installing ${*:2} into $1" >&2
  "$(conda_client)" create --yes --quiet --prefix "$1" --channel conda-forge "${@:2}" >&2
}

# ONNX Runtime is optional, and Debian 12 lacks it. Where conda is at hand, it comes from there.
install_onnx_runtime() {
  if in_conda; then
    install_with_conda :onnxruntime-cpp && return
  elif [[ -d $onnx_prefix/include/onnxruntime ]] ||
    install_apart "$onnx_prefix" 'onnxruntime-cpp=*=*cpu*'; then
    return
  fi
  echo "ONNX Runtime was not installed. Unless CMake finds one, there is no onnx back end." >&2
}

install_python_packages() {
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
}

# The engine that tests/programs/test_go_differential.py compares with. It is skipped without it.
install_katago() {
  [[ -x $katago_prefix/bin/katago ]] || install_apart "$katago_prefix" 'katago=1.16.4=cpu*' ||
    echo "KataGo was not installed. Unless there is one on the PATH, nothing is compared with it." >&2
}

# The compiler and headers of the oldest CUDA toolkit that the manual promises, without its large
# libraries.
install_old_cuda() {
  local parts=(cuda-nvcc-tools cuda-nvcc-impl cuda-nvcc-dev_linux-64 cuda-cudart-dev_linux-64
    cuda-cccl_linux-64 libcublas-dev)
  [[ -x $old_cuda_prefix/bin/nvcc ]] || install_apart "$old_cuda_prefix" --no-deps "${parts[@]/%/=12.1}"
}

# Puts Emscripten on the PATH. Debian's is too old.
install_emscripten() {
  if [[ ! -x $emscripten_prefix/bin/em++ ]] && command -v em++ >/dev/null; then return; fi
  [[ -x $emscripten_prefix/bin/em++ ]] || install_apart "$emscripten_prefix" 'emscripten=4' || {
    echo "The page needs Emscripten 4 on the PATH, or conda to install it with." >&2
    return 1
  }
  PATH=$emscripten_prefix/bin:$PATH
}

# Debian's source of zlib, built for WebAssembly. The system's own lists of packages stay as they are.
build_zlib_from_debian() (
  mkdir -p "$web_libraries/zlib/lists/partial" && cd "$web_libraries/zlib" || return
  sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >source.sources
  local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$PWD/source.sources" -o Dir::Etc::sourceparts=-
    -o "Dir::State::lists=$PWD/lists" -o "Dir::Cache=$PWD")
  "${apt[@]}" update
  "${apt[@]}" source --download-only zlib
  tar --extract --strip-components=1 --file zlib_*.orig.tar.*
  emcc -O2 -w -DHAVE_UNISTD_H -c ./*.c
  cp zlib.h zconf.h ../include
  emar rcs ../lib/libz.a ./*.o
)

# Header-only libraries suit any target, but lie among the headers of the system's C library. So
# they get a prefix of their own.
install_web_libraries() {
  local name headers=/usr/include
  if in_conda; then headers=$CONDA_PREFIX/include; fi
  mkdir -p "$web_libraries"/{include,lib}
  for name in nlohmann protozero xtensor xtl; do
    ln -sfn "$headers/$name" "$web_libraries/include/$name"
  done
  if [[ ! -f /etc/apt/sources.list.d/debian.sources ]]; then
    embuilder build zlib >&2
  elif [[ ! -f $web_libraries/lib/libz.a ]]; then
    build_zlib_from_debian >&2
  fi
}

# For tests/programs/test_go_katrain.py, without the packages that only its window and sound need.
install_katrain() {
  install_python_packages --no-deps katrain==1.20.0 kivy==2.3.2 pysgf==1.0.0 chardet==5.2.0
}

# For ./run compare. Its declared dependencies are left out, since one of them sends telemetry.
install_openvino() {
  if [[ ! -x $root/build/openvino/bin/pip ]]; then
    install_missing python3-venv:python
    python3 -m venv "$root/build/openvino"
  fi
  "$openvino_python" -m pip install --quiet --disable-pip-version-check --no-deps \
    openvino numpy packaging >&2
}

# An environment for the Python package. Conda's PyTorch for the CPU is a tenth of the size of pip's.
install_pytorch() {
  if [[ ! -x $torch_python ]] && conda_client >/dev/null; then
    "$(conda_client)" create --yes --quiet --prefix "$root/build/pytorch" --channel conda-forge \
      python=3.11 pip pytorch-cpu numpy >&2
  elif [[ ! -x $torch_python ]]; then
    install_missing python3-venv:python python3-dev:
    python3 -m venv "$root/build/pytorch"
  fi
  torch_pip install torch numpy tensorboard cloudpickle safetensors scikit-build-core nanobind "$@"
}

torch_pip() { PIP_ROOT_USER_ACTION=ignore "$torch_python" -m pip --quiet --disable-pip-version-check "$@" >&2; }
